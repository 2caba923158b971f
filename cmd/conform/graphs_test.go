package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec/pb"
)

func saveGraph(t testing.TB, g *pb.GraphDef) string {
	path := filepath.Join(t.TempDir(), "graph.pb")
	if err := load.WriteMessage(path, g); err != nil {
		t.Fatal(err)
	}
	return path
}

const twoCalls = `
	x = Placeholder
	marked = f x _lower_as_multi_device_function=true
	plain = f marked
	def f a:int32 -> r:int32=n:y:0
	n = Neg a`

func TestLowerObeysMarksOnlyIfAsked(t *testing.T) {
	in := saveGraph(t, graphtext.Parse(twoCalls))
	for name, want := range map[string][]string{"all.pbtxt": nil, "all.pb": nil, "marked.pb": {"plain"}} {
		out := filepath.Join(t.TempDir(), name)
		conform(t, cli.Holds, "lower", in, "-o", out, "--marked-only="+map[bool]string{true: "true", false: "false"}[want != nil])
		lowered, err := load.Graph(out)
		if err != nil {
			t.Fatal(err)
		}
		var calls []string
		for _, n := range lowered.Node {
			if n.Op == "f" {
				calls = append(calls, n.Name)
			}
		}
		if !slices.Equal(calls, want) || len(lowered.Node) < 5 {
			t.Errorf("%s: %v of %d nodes are calls, want %v", name, calls, len(lowered.Node), want)
		}
	}
}

func TestReplayObeysMarksOnlyIfAsked(t *testing.T) {
	dir := filepath.Dir(saveGraph(t, graphtext.Parse(twoCalls)))
	const file = `{"feeds": {"x": {"dtype": "int32", "shape": [], "values": [2]}}, "fetches": ["plain"]}`
	if err := os.WriteFile(filepath.Join(dir, "case.json"), []byte(file), 0o666); err != nil {
		t.Fatal(err)
	}
	mustContain(t, conform(t, cli.Holds, "replay", "--lower", "--marked-only", dir).stdout, "plain = int32 2")
	conform(t, cli.BadInput, "replay", "--marked-only", dir)
}

func TestFilesThatAreNoGraphs(t *testing.T) {
	dir := writeFiles(t, "empty.pb", "", "graph.txt", negation, "GRAPH.PBTXT", negation)
	mustContain(t, conform(t, cli.BadInput, "deadness", filepath.Join(dir, "empty.pb")).stderr, "empty.pb: it holds no node")
	conform(t, cli.Holds, "show", filepath.Join(dir, "graph.txt"))
	conform(t, cli.Holds, "show", filepath.Join(dir, "GRAPH.PBTXT"))
}

func TestAFailedLowerKeepsTheOldFile(t *testing.T) {
	newer := graphtext.Parse(twoCalls)
	newer.Node[0].ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1})
	for says, g := range map[string]*pb.GraphDef{`node "y"`: graphtext.Parse("y = Neg x"), "text cannot hold": newer} {
		dir := writeFiles(t, "out.pbtxt", "precious")
		mustContain(t, conform(t, cli.BadInput, "lower", saveGraph(t, g), "-o", filepath.Join(dir, "out.pbtxt")).stderr, says)
		if entries, _ := os.ReadDir(dir); readFile(t, dir, "out.pbtxt") != "precious" || len(entries) != 1 {
			t.Errorf("the folder now holds %v", entries)
		}
	}
}

func TestDeadnessSaysWhy(t *testing.T) {
	file := saveGraph(t, graphtext.Parse("x = Placeholder\np = Placeholder dtype=bool\ns = Switch x p\ny = Sub x s:1\nm = Merge s y"))
	mustContain(t, conform(t, cli.Holds, "deadness", "--predicates", file).stdout, "s:0: !p\n", "y: x is live and s:1 is dead when p = false\n", "1 of 5 nodes")
	got := decode[map[string]any](t, conform(t, cli.Holds, "deadness", "--json", file).stdout)
	mustContain(t, strings.Join(strings.Fields(asJSON(t, got)), ""), `{"mismatching":["y"],"why":{"y":{"dead":"s:1","live":"x","when":{"p":false}}}}`)
	mustContain(t, conform(t, cli.Holds, "deadness", "--json", saveGraph(t, graphtext.Parse("x = NoOp"))).stdout, `"mismatching": []`)
}

func TestShowWithoutGraphvizGivesText(t *testing.T) {
	file := saveGraph(t, graphtext.Parse(twoCalls))
	mustContain(t, conform(t, cli.Holds, "show", file).stdout, "n = Neg[T=int32](a)", "plain = f(marked)")
	t.Setenv("PATH", "")
	s := conform(t, cli.NotChecked, "show", file, "-o", filepath.Join(t.TempDir(), "graph.svg"))
	mustContain(t, s.stdout+s.stderr, "plain = f(marked)", "dot is not on PATH")
}

func TestNamesStayTextInAPicture(t *testing.T) {
	testenv.Program(t, "dot")
	const name = `"]; a -> b [URL="<script>&lt;\N\`
	g := graphtext.Parse(twoCalls)
	g.Node[2].Name = name
	out := filepath.Join(t.TempDir(), "graph.svg")
	conform(t, cli.Holds, "show", saveGraph(t, g), "-o", out)
	var picture struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal([]byte(readFile(t, out)), &picture); err != nil || !slices.Contains(picture.Texts, name) {
		t.Errorf("the picture's texts are %q, %v", picture.Texts, err)
	}
}

func TestLowerKeepsTheAnnotationsOfAnInlinedNode(t *testing.T) {
	g := graphtext.Parse(twoCalls)
	original := g.Library.Function[0].NodeDef[0]
	original.ExperimentalDebugInfo = &pb.NodeDef_ExperimentalDebugInfo{OriginalNodeNames: []string{"first"}}
	original.ExperimentalType = &pb.FullTypeDef{TypeId: pb.FullTypeId_TFT_PRODUCT}
	original.ProtoReflect().SetUnknown([]byte{0xf8, 0x07, 1})
	file, err := load.Parse([]byte(conform(t, cli.Holds, "lower", saveGraph(t, g), "-o", "-").stdout), load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	inlined := file.Graph.Node[slices.IndexFunc(file.Graph.Node, func(n *pb.NodeDef) bool { return n.Op == "Neg" })]
	if inlined.Name, inlined.Input = original.Name, original.Input; !proto.Equal(inlined, original) {
		t.Errorf("got %v, want %v", inlined, original)
	}
}

func TestLowerDoesNotReplaceAModelByItsGraph(t *testing.T) {
	const model = "meta_graphs { graph_def { " + negation + " } }"
	dir := writeFiles(t, "saved_model.pbtxt", model, "graph.pbtxt", negation)
	mustContain(t, conform(t, cli.BadInput, "lower", dir, "-o", filepath.Join(dir, "saved_model.pbtxt")).stderr, "would lose the rest")
	if readFile(t, dir, "saved_model.pbtxt") != model {
		t.Error("the model is changed")
	}
	conform(t, cli.Holds, "lower", filepath.Join(dir, "graph.pbtxt"), "-o", filepath.Join(dir, "graph.pbtxt"))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsNoSuccess(t *testing.T) {
	file := saveGraph(t, graphtext.Parse(twoCalls))
	for _, args := range [][]string{{"show", file}, {"deadness", file}, {"lower", file, "-o", "-"}} {
		if status := execute(t.Context(), args, fullDisk{}, io.Discard); status != cli.NotChecked {
			t.Errorf("%v gives status %d", args, status)
		}
	}
}

func TestLowerKeepsTheSignOfANaN(t *testing.T) {
	const text = `node { name: "-nan" op: "NoOp" attr { key: "_a" value { f: -nan } }
		attr { key: "_b" value { tensor { float_val: [nan, -NaN, -inf] double_val: [inf, -nan, nan] } } } }`
	dir := writeFiles(t, "0.pbtxt", text)
	files := []string{"0.pbtxt", "1.pb", "2.pbtxt", "3.pb"}
	for i, out := range files[1:] {
		conform(t, cli.Holds, "lower", filepath.Join(dir, files[i]), "-o", filepath.Join(dir, out))
	}
	g, err := load.Graph(filepath.Join(dir, "3.pb"))
	if err != nil {
		t.Fatal(err)
	}
	n := g.Node[0]
	tensor := n.Attr["_b"].GetTensor()
	got := fmt.Sprintf("%s %x %x %x %v %x %v", n.Name, math.Float32bits(n.Attr["_a"].GetF()),
		math.Float32bits(tensor.FloatVal[0]), math.Float32bits(tensor.FloatVal[1]), tensor.FloatVal[2],
		math.Float64bits(tensor.DoubleVal[1]), math.Signbit(tensor.DoubleVal[2]))
	if want := "-nan ffc00000 7fc00000 ffc00000 -Inf fff8000000000000 false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	tensor.FloatVal[0] = math.Float32frombits(0x7fc00123)
	refused := conform(t, cli.BadInput, "lower", saveGraph(t, g), "-o", filepath.Join(dir, "4.pbtxt"))
	mustContain(t, refused.stderr, `node "-nan"`, "a NaN with a payload")
}

func TestAFullDiskIsTheMachinesFault(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	in, full := saveGraph(t, graphtext.Parse(twoCalls)), filepath.Join(t.TempDir(), "full.dot")
	if err := os.Symlink("/dev/full", full); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"lower", "show"} {
		mustContain(t, conform(t, cli.NotChecked, command, in, "-o", full).stderr, "no space left")
		conform(t, cli.BadInput, command, in, "-o", filepath.Join(t.TempDir(), "missing", "out.dot"))
	}
}

func TestOtherModelFormatsAreNamed(t *testing.T) {
	for content, format := range map[string]string{
		"\x08\x08\x12\x01p\x3a\x0e\x0a\x0c\x0a\x01x\x12\x01y\x22\x04Relu": "ONNX",
		"ir_version: 8\ngraph {}":                    "ONNX",
		"\x80\x02}q\x00.":                            "pickle",
		"\x10\x00\x00\x00\x00\x00\x00\x00{\"a\":{}}": "safetensors",
		"<?xml version=\"1.0\"?><net/>":              "OpenVINO",
		"\x00\x00\x57\xfb\x80\x8b\x24\x75\x47\xdb":   "index of a checkpoint",
	} {
		mustContain(t, conform(t, cli.BadInput, "check", filepath.Join(writeFiles(t, "m", content), "m")).stderr, format)
	}
}
