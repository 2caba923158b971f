package load_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var sample = graphtext.Parse("x = Const value=3\ny = f x\ndef f a:int32 -> r:int32=n:y:0\nn = Neg a")

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// forms returns g as each kind of file, text and binary.
func forms(g *pb.GraphDef) map[string][]byte {
	wire, text := must(proto.Marshal(g)), string(must(load.Format(g)))
	meta := slices.Concat(field(1, field(1, []byte("v1")), field(2, field(1, field(1, []byte("Neg")))), field(4, []byte("serve"))), field(2, wire), field(3))
	metaText := `meta_info_def { tags: ["a", 'b}'] any_info { [type.googleapis.com/x.Y] { z: -inf } } } graph_def <` + text + `> saver_def {}`
	return map[string][]byte{
		"GraphDef": wire, "MetaGraphDef": meta, "SavedModel": slices.Concat([]byte{8, 1}, field(2, meta)), "SavedModel without a version": field(2, meta),
		"text GraphDef": []byte(text), "text MetaGraphDef": []byte(metaText),
		"text SavedModel": []byte("saved_model_schema_version: 1 meta_graphs {" + metaText + "}"),
		"comments, CRLF":  []byte("\xef\xbb\xbf# caf\xe9 {\r\n\r\n" + strings.ReplaceAll(text, "\n", " # it's }\r\n")),
		"comments, CR":    []byte("# a\r" + strings.ReplaceAll(text, "\n", " # b\r")),
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))),
	}
}

func TestEveryKindGivesItsGraph(t *testing.T) {
	onlyLibrary := &pb.GraphDef{Library: sample.Library}
	graphs := []*pb.GraphDef{sample, onlyLibrary}
	// The length of a name is a byte that can pass for a space, a comment or a brace.
	for length := 1; length < 130; length++ {
		graphs = append(graphs, &pb.GraphDef{Node: []*pb.NodeDef{{Name: strings.Repeat("node", length)[:length], Op: "NoOp"}}})
	}
	for _, want := range graphs {
		files := forms(want)
		if want == onlyLibrary {
			files["library"], files["text library"] = must(proto.Marshal(want.Library)), must(load.Format(want.Library))
		}
		for name, content := range files {
			if got, err := load.Parse(content, load.Options{}); err != nil || !proto.Equal(got.Graph, want) {
				t.Errorf("%s: got %v and error %v, want %v", name, got.Graph, err, want)
			}
		}
	}
}

func TestFoldersAndStandardInput(t *testing.T) {
	dir, model := t.TempDir(), forms(sample)["SavedModel"]
	if _, err := load.Graph(dir); err == nil || !strings.Contains(err.Error(), "holds none of saved_model.pb") {
		t.Errorf("an empty folder gives %v", err)
	}
	if err := os.WriteFile(filepath.Join(dir, "saved_model.pb"), append(model, field(2)...), 0o666); err != nil {
		t.Fatal(err)
	}
	for path, others := range map[string]int{dir: 1, "-": 0} {
		got, err := load.Open(path, load.Options{Stdin: strings.NewReader(string(model))})
		if err != nil || !proto.Equal(got.Graph, sample) || got.Others != others {
			t.Errorf("%s: got %v and error %v", path, got, err)
		}
	}
}

func TestAFolderWithoutAGraphSuggestsAFile(t *testing.T) {
	for _, name := range []string{"1/saved_model.pb", "frozen.pb", "model.ckpt.meta"} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{name: {}, "README": {}}); err != nil {
			t.Fatal(err)
		}
		if _, err := load.Graph(dir); err == nil || !strings.HasSuffix(err.Error(), "such as "+filepath.Join(dir, name)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFloatsAsTensorFlowSpellsThem(t *testing.T) {
	file := must(load.Parse([]byte(`node { name: "a-nan" attr { key: "k" value { list { f: [-nan, nan, inf, -Infinity, 1.5f] } } } }`), load.Options{}))
	n := file.Graph.Node[0]
	if got := fmt.Sprint(n.Name, n.Attr["k"].GetList().F); got != "a-nan[NaN NaN +Inf -Inf 1.5]" {
		t.Errorf("got %s", got)
	}
}

func nested(depth int) *pb.GraphDef {
	attrs := pb.Attrs{}
	for range depth {
		attrs = pb.Attrs{"a": pb.ListAttr(&pb.AttrValue_ListValue{Func: []*pb.NameAttrList{{Name: "f", Attr: attrs}}})}
	}
	return &pb.GraphDef{Node: []*pb.NodeDef{{Name: "deep", Op: "NoOp", Attr: attrs}}}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	model := forms(sample)["SavedModel"]
	for want, content := range map[string]string{
		"line 2, column 8: unknown field: nom: it is misspelt":      "\nnode { nom: 'x' }",
		"line 1, column 14: invalid value for string type: 3":       "node { name: 3 }",
		"line 2: the text is cut short":                             "node {\n name: 'x'\n",
		"byte 2: field meta_graphs of a SavedModel is cut short":    string(model[:len(model)-9]),
		`byte 11: node "x": field device of a NodeDef is not UTF-8`: string(field(1, field(1, []byte("x")), field(2, []byte("NoOp")), field(4, []byte{0xff}))),
		"it is damaged, or no GraphDef":                             "\x07\x01\x02",
		"a Git LFS pointer":                                         "version https://git-lfs.github.com/spec/v1\n",
		"it is a web page":                                          "<!DOCTYPE html>\n<html>",
		"it is JSON":                                                `{"node": []}`,
		`node "deep": limit passed: more than 100 levels of attr values (--max-attr-depth)`: string(must(proto.Marshal(nested(101)))),
		"line 1: limit passed: more than 100 levels":                                        "meta_info_def {" + strings.Repeat("a {", 1<<20),
	} {
		if _, err := load.Parse([]byte(content), load.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if file, err := load.Parse([]byte("node { name: 'x' newer { a: 1 } }"), load.Options{SkipUnknownFields: true}); err != nil || file.Graph.Node[0].Name != "x" {
		t.Errorf("skipping unknown fields gives %v, %v", file, err)
	}
}

func TestLimitsHoldExactly(t *testing.T) {
	twoFunctions := graphtext.Parse("def f\ndef g")
	for _, test := range []struct {
		limit *limits.Limit
		count int
		g     *pb.GraphDef
	}{{limits.Nodes, 3, sample}, {limits.Functions, 2, twoFunctions}, {limits.AttrDepth, 100, nested(100)}} {
		before := test.limit.Get()
		for name, content := range forms(test.g) {
			for _, most := range []int{test.count, test.count - 1} {
				_ = test.limit.Set(most)
				if _, err := load.Parse(slices.Clone(content), load.Options{}); (err == nil) != (most == test.count) || err != nil && !errors.Is(err, limits.ErrPassed) {
					t.Errorf("%s with %s=%d: %v", name, test.limit.Name, most, err)
				}
			}
		}
		_ = test.limit.Set(before)
	}
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, strings.Repeat(" ", len(p))), nil }

func TestAnEndlessStreamIsRefused(t *testing.T) {
	defer limits.FileMiB.Set(limits.FileMiB.Get()) //nolint:errcheck // it is in range
	_ = limits.FileMiB.Set(1)
	if _, err := load.Open("-", load.Options{Stdin: spaces{}}); !errors.Is(err, limits.ErrPassed) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsUnknownSurvivesOnlyInBinary(t *testing.T) {
	g := proto.CloneOf(sample)
	n := g.Library.Function[0].NodeDef[0]
	n.Attr["bytes"], n.Attr["inf"] = pb.StringAttr("\xff\x00"), pb.FloatAttr(float32(math.Inf(-1)))
	for _, name := range []string{"g.pbtxt", "g.pb"} {
		path := filepath.Join(t.TempDir(), name)
		if err := load.WriteMessage(path, g); err != nil || !proto.Equal(must(load.Graph(path)), g) {
			t.Errorf("%s does not hold the graph; error %v", name, err)
		}
		n.ProtoReflect().SetUnknown(field(99))
	}
	err := load.WriteMessage(filepath.Join(t.TempDir(), "g.pbtxt"), g)
	if want := `function "f": node "n": field 99 of`; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// FuzzParse checks that any bytes give an error, or a graph that can be written.
func FuzzParse(f *testing.F) {
	for _, content := range forms(sample) {
		f.Add(content)
	}
	f.Add(must(proto.Marshal(nested(3))))
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := load.Parse(slices.Clone(content), load.Options{SkipUnknownFields: len(content)%2 == 0})
		if err != nil {
			return
		}
		reread := &pb.GraphDef{}
		if err := limits.Unmarshal(must(proto.Marshal(file.Graph)), reread, limits.Nodes); err != nil || !proto.Equal(file.Graph, reread) {
			t.Fatalf("%v became %v; error %v", file.Graph, reread, err)
		}
	})
}

func TestTextMayOpenWithAList(t *testing.T) {
	file, err := load.Parse([]byte(`function [{ signature { name: "f" } }]`), load.Options{})
	if err != nil || len(file.Graph.GetLibrary().GetFunction()) != 1 {
		t.Errorf("got %v, %v", file.Graph, err)
	}
}
