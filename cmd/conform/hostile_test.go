package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// A hostile file has a feed x and a fetch y, unless it is no graph.
type hostile struct {
	name, content string
	// What check, lower, deadness, show, replay and replay --lower do: . is a right
	// answer and x a refusal.
	outcomes, refusal string
}

func hostileFiles(t testing.TB) []hostile {
	wire := func(g *pb.GraphDef) string {
		content, err := proto.Marshal(g)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	graph := func(text string) string { return wire(graphtext.Parse("x = Placeholder\n" + text)) }
	huge, deep := graphtext.Parse("x = Placeholder\nc = Const value=0\ny = AddV2 x c"), graphtext.Parse("x = Placeholder\ny = Identity x")
	huge.Node[1].Attr["value"].GetTensor().TensorShape = pb.NewShape(1 << 40)
	attrs := pb.Attrs{}
	for range 10_000 {
		attrs = pb.Attrs{"_a": pb.FuncAttr(&pb.NameAttrList{Name: "f", Attr: attrs})}
	}
	deep.Node[1].Attr["_a"] = attrs["_a"]
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	const last = "def f0 a:int32 -> r:int32=a\n"
	return []hostile{
		{"endless-recursion", graph("y = f x\ndef f a:int32 -> r:int32=n:r:0\nn = f a"), "....xx", "10000 levels of calls"},
		{"chain-of-calls", graph("y = f9999 x\n" + last + repeat(9999, "def f@ a:int32 -> r:int32=n:r:0\nn = f# a")), "......", ""},
		{"doubling-calls", graph("y = f40 x\n" + last + repeat(40, "def f@ a:int32 -> r:int32=n:r:0\nm = f# a\nn = f# m:r:0")), "xx..xx", `node "y": limit passed: more than 10000000 nodes after inlining`},
		{"huge-constant", wire(huge), "x...xx", `node "c": shape [1099511627776]: limit passed`},
		{"deep-attrs", wire(deep), "xxxxxx", `node "y": limit passed: more than 100 levels of attr values`},
		{"deep-attrs-as-text", "node { name: 'y' " + strings.Repeat("attr { key: 'a' value { func { ", 10_000), "xxxxxx", "line 1: limit passed: more than 100 levels"},
		{"cycle", graph("y = AddV2 x z\nz = Neg y"), "xxx.xx", "lies on a cycle"},
		{"empty", "", "xxxxxx", "no node"},
		{"truncated", graph("y = Neg x")[:40], "xxxxxx", "is cut short"},
		{"random", string(noise), "xxxxxx", "no GraphDef"},
	}
}

// eachCommand calls try with a command line for each of a hostile file's outcomes.
func (h hostile) eachCommand(t testing.TB, try func(name string, isRefused bool, args []string)) {
	const three = `{"dtype": "int32", "shape": [], "values": [3]}`
	dir := writeFiles(t, "graph.pb", h.content, "case.json", `{"feeds": {"x": `+three+`}, "fetches": ["y"], "want": [`+three+`]}`)
	file := filepath.Join(dir, "graph.pb")
	for i, args := range [][]string{
		{"check", file}, {"lower", file, "-o", filepath.Join(t.TempDir(), "out.pb")}, {"deadness", file}, {"show", file},
		{"replay", dir}, {"replay", dir, "--lower"},
	} {
		try(args[0]+strings.Repeat("-lower", i/5), h.outcomes[i] == 'x', args)
	}
}

func TestHostileFiles(t *testing.T) {
	for _, h := range hostileFiles(t) {
		h.eachCommand(t, func(name string, isRefused bool, args []string) {
			t.Run(h.name+"/"+name, func(t *testing.T) {
				switch {
				case h.name == "endless-recursion" && args[0] == "check":
					mustContain(t, conform(t, cli.NotChecked, args...).stdout, "partial", h.refusal)
				case !isRefused:
					conform(t, cli.Holds, args...)
				case h.name == "cycle" && args[0] == "replay": // the case wants a value, and gets an error
					mustContain(t, conform(t, cli.Violation, args...).stdout, h.refusal)
				default:
					s := conform(t, cli.BadInput, args...)
					mustContain(t, s.stdout+s.stderr, h.refusal, args[1])
				}
			})
		})
	}
}

func BenchmarkHostile(b *testing.B) {
	for _, h := range hostileFiles(b) {
		h.eachCommand(b, func(name string, isRefused bool, args []string) {
			b.Run(h.name+"/"+name, func(b *testing.B) {
				u := measure(b, "ulimit -v 2097152; ulimit -t 5; ", args...)
				if isRefused == (u.status == cli.Holds || u.status == cli.NotChecked) {
					b.Fatalf("the status is %d: %s", u.status, u.stderr)
				}
				b.ReportMetric(u.cpu.Seconds(), "CPU-s")
				b.ReportMetric(u.peak/(1<<20), "peak-MiB")
			})
		})
	}
}

func TestAnEndlessLoopStopsAtItsDeadline(t *testing.T) {
	for _, text := range []string{
		"y = While x T=[int32] cond=always body=same\ndef always a:int32 -> r:bool=c:output:0\nc = Const value=true\ndef same a:int32 -> r:int32=a",
		"e = Enter x frame_name=loop\nm = Merge e n\nc = Const value=true ^m\ns = Switch m c\nn = NextIteration s:1\ny = Exit s",
	} {
		dir := filepath.Dir(saveGraph(t, graphtext.Parse("x = Const value=1\nother = Neg x\n"+text)))
		mustContain(t, conform(t, cli.NotChecked, "check", "--run-timeout=200ms", dir).stdout, "passes the deadline", "execution.matches-model (8)")
		if err := os.WriteFile(filepath.Join(dir, "case.json"), []byte(`{"fetches": ["y"]}`), 0o666); err != nil {
			t.Fatal(err)
		}
		mustContain(t, conform(t, cli.Violation, "replay", "--timeout=50ms", dir).stdout, "timed out")
	}
}

func TestEachLimitHasAFlag(t *testing.T) {
	g := graphtext.Parse("x = Const value=1\ny = f x\ndef f a:int32 -> r:int32=n:r:0\nn = g a\ndef g a:int32 -> r:int32=a")
	g.Node[0].Attr["value"].GetTensor().TensorShape = pb.NewShape(2)
	g.Node[0].Attr["_a"] = pb.FuncAttr(&pb.NameAttrList{Name: "f", Attr: pb.Attrs{"b": pb.FuncAttr(&pb.NameAttrList{Name: "g"})}})
	g.Node[0].Attr["_padding"] = pb.ListAttr(&pb.AttrValue_ListValue{S: [][]byte{make([]byte, 1<<20)}, Shape: make([]*pb.TensorShapeProto, 20_000)})
	file := saveGraph(t, g)
	for _, limit := range limits.All {
		mustContain(t, conform(t, cli.BadInput, "check", "--"+limit.Name+"=1", file).stderr, "more than 1 "+limit.What+" (--"+limit.Name+")")
		mustContain(t, conform(t, cli.BadInput, "check", "--"+limit.Name+"=0", file).stderr, "must be from 1 to")
	}
	conform(t, cli.Holds, "check", file)
}
