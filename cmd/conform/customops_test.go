package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec/pb"
)

func TestLowerKeepsCustomOps(t *testing.T) {
	g := graphtext.Parse(`
		x = Placeholder
		c = Custom x ^x
		y = If c c:2 Tcond=bool Tin=[int32] Tout=[int32] then_branch=plain else_branch=custom
		z = custom c:1
		after = Custom y z
		def plain a:int32 -> r:int32=n:y:0
		n = Neg a
		def custom a:int32 -> r:int32=n:second:0
		n = Inner a`)
	out := filepath.Join(t.TempDir(), "lowered.pb")
	mustContain(t, conform(t, cli.Holds, "lower", saveGraph(t, g), "-o", out).stderr, "taken for custom ones: Custom, Inner")
	lowered, err := load.Graph(out)
	if err != nil {
		t.Fatal(err)
	}
	count := map[string]int{}
	for _, n := range lowered.Node {
		count[n.Op]++
	}
	if count["If"]+count["plain"]+count["Inner"] != 0 || count["Neg"] != 1 || count["custom"] != 2 {
		t.Errorf("the lowered graph has the ops %v", count)
	}
	for _, kept := range []*pb.NodeDef{g.Node[1], g.Node[3], g.Node[4]} {
		if !slices.ContainsFunc(lowered.Node, func(n *pb.NodeDef) bool { return proto.Equal(n, kept) }) {
			t.Errorf("node %q is changed", kept.Name)
		}
	}
	mustContain(t, conform(t, cli.Holds, "deadness", out).stdout, "0 of ")
}

func TestDeadnessGoesThroughCustomOps(t *testing.T) {
	file := saveGraph(t, graphtext.Parse(`
		c = Custom
		s = Switch c c:1
		r = Switch c c:1
		fine = Custom s r
		other = Switch c c:2
		mixed = Custom s:1 other:1
		later = Sub fine:3 c`))
	s := conform(t, cli.Holds, "deadness", "--json", file)
	if got := decode[struct{ Mismatching []string }](t, s.stdout).Mismatching; !slices.Equal(got, []string{"mixed", "later"}) {
		t.Errorf("it flags %v", got)
	}
	mustContain(t, s.stderr, "taken for custom ones: Custom")
}

func TestCustomOpsExcuseNothingElse(t *testing.T) {
	for text, says := range map[string]string{
		"y = lowerCase":                       `"lowerCase" is neither`,
		"y = __inference_f_1":                 `"__inference_f_1" is neither`,
		"y = Custom nothing":                  `node "y": input "nothing" names nothing`,
		"c = Custom\ny = Custom c:2000000000": `names nothing`,
		"c = Custom\ny = Custom ^c c":         `node "y": too many inputs`,
		"a = Custom b\nb = Custom a":          "cycle",
	} {
		file := saveGraph(t, graphtext.Parse(text))
		mustContain(t, conform(t, cli.BadInput, "deadness", file).stderr, says)
		mustContain(t, conform(t, cli.BadInput, "lower", file, "-o", "-").stderr, says)
	}
}

func TestAnUnknownOpMayBeLeftForTheLoweredRunToRefuse(t *testing.T) {
	for _, text := range []string{"y = Missing x", "y = f x\ndef f a:int32 -> r:int32=n:y:0\nn = Missing a"} {
		dir := filepath.Dir(saveGraph(t, graphtext.Parse("x = Const value=1\n"+text)))
		if err := os.WriteFile(filepath.Join(dir, "case.json"), []byte(`{"fetches": ["y"], "error": "NOT_FOUND"}`), 0o666); err != nil {
			t.Fatal(err)
		}
		conform(t, cli.Holds, "replay", "--lower", dir)
	}
}
