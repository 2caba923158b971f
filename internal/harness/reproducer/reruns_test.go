package reproducer

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// addingSeries adds a vector of two to feeds of three shapes, of which the second does not fit.
func addingSeries(firstWant spec.Tensor) *corpus.Case {
	dtype := pb.TypeAttr(spec.Float32)
	run := func(x spec.Tensor) spec.Run {
		return spec.Run{Feeds: map[string]spec.Tensor{"x:0": x}, Fetches: []string{"y:0"}}
	}
	c := &corpus.Case{
		Prior: []*corpus.Case{
			{Run: run(spec.Vector[float32](10)), Want: []spec.Tensor{firstWant}},
			{Run: run(spec.Vector[float32](1, 2, 3)), Error: spec.InvalidArgument},
		},
		Run: run(spec.Vector[float32](3, 4)), Want: []spec.Tensor{spec.Vector[float32](4, 6)}, Exact: true,
	}
	two := pb.TensorAttr(spec.Vector[float32](1, 2).Proto())
	c.Graph = &pb.GraphDef{Versions: &pb.VersionDef{Producer: 2129}, Node: []*pb.NodeDef{
		{Name: "x", Op: "Placeholder", Attr: pb.Attrs{"dtype": dtype, "shape": pb.ShapeAttr(pb.NewShape(-1))}},
		{Name: "two", Op: "Const", Attr: pb.Attrs{"dtype": dtype, "value": two}},
		{Name: "y", Op: "AddV2", Input: []string{"x", "two"}, Attr: pb.Attrs{"T": dtype}},
	}}
	return c
}

func TestTheScriptOfASeriesChecksEveryRun(t *testing.T) {
	right, wrong := spec.Vector[float32](11, 12), spec.Vector[float32](11, 13)
	for _, test := range []struct {
		bundled   string
		firstWant spec.Tensor
		want      Verdict
	}{
		{tensorFlow, right, passes},
		{"grappler", wrong, shows},
		{"xla", right, passes},
		{"tflite", right, passes},
	} {
		t.Run(test.bundled, func(t *testing.T) {
			t.Parallel()
			fault := faultOf(t, test.bundled, "execution.reruns", addingSeries(test.firstWant))
			expectVerdict(t, test.bundled, script(t, fault), test.want)
		})
	}
}

func TestTheIssueOfASeriesListsEveryRun(t *testing.T) {
	files, err := faultOf(t, "", "execution.reruns", addingSeries(spec.Vector[float32](11, 12))).Files()
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"# run 1\n", "[11 12]", "# run 2\n", "INVALID_ARGUMENT", "# the last run\n"} {
		if issue := string(files["issue.md"]); !strings.Contains(issue, part) {
			t.Errorf("the issue lacks %q:\n%s", part, issue)
		}
	}
}
