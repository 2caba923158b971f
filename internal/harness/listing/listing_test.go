package listing

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestAProgramReadsAsSource(t *testing.T) {
	c := &corpus.Case{Want: []spec.Tensor{spec.Vector[float32](2, 0.5), spec.Dead}}
	c.Fetches, c.Targets = []string{"wide:0", "s:1"}, []string{"done"}
	c.Feeds = map[string]spec.Tensor{"x:0": spec.Vector[int32](1, -2), "p": spec.Scalar(false)}
	c.Graph = graphtext.Parse(`
		wide = Cast y SrcT=int32 DstT=float32 Truncate=false
		y = If p sum Tcond=bool Tin=[int32] Tout=[int32] then_branch=f else_branch=g
		x = Placeholder
		p = Placeholder dtype=bool
		one = Const value=1
		late = Const value=2 ^x
		sum = AddV2 x one
		s = Switch late p
		done = NoOp ^sum
		def f a:int32 -> r:int32=n:y:0 ^n
		n = Neg t:output_true:0
		t = Switch a yes:output:0
		yes = Const value=true
		def g a:int32 -> r:int32=a`)
	want := `def f(a: int32):
    t = Switch(a, True)
    n = Neg(t.output_true)
    return n, ^n

def g(a: int32):
    return a

p: bool = False  # fed
x: int32[2] = [1, -2]  # fed
sum = AddV2(x, 1)
y = If(p, sum, then_branch=f, else_branch=g)
wide = Cast(y, DstT=float32)
late = Const(2, ^x)
s = Switch(late, p)
done = NoOp(^sum)
fetch(wide)  # want float32[2] [2.0, 0.5]
fetch(s[1])  # want dead
run(done)`
	if diff := cmp.Diff(want, Of(c)); diff != "" {
		t.Error(diff)
	}
}

func TestAnIllFormedGraphIsShownAsItIs(t *testing.T) {
	g := graphtext.Parse("a = Neg b\nb = Neg a\nc = Nonsense missing:3")
	huge := &pb.TensorProto{Dtype: spec.Int32, TensorShape: pb.NewShape(1 << 40)}
	g.Node = append(g.Node, nil,
		&pb.NodeDef{Name: "two\nlines\x1b", Op: "Const", Attr: pb.Attrs{"value": pb.TensorAttr(huge), "void": nil}})
	g.Library = &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{nil}}
	got := Of(&corpus.Case{Run: spec.Run{Graph: g, Fetches: []string{"^a", ""}}})
	for _, want := range []string{
		"b = Neg(a)\na = Neg(b)", "Nonsense(missing[3]",
		"`two\\nlines\\x1b` = Const(value=int32[1099511627776](…), void=None)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestALongProgramIsCutButKeepsItsFetches(t *testing.T) {
	g := graphtext.Parse("x = Placeholder\ny = AddN" + strings.Repeat(" x", 1000))
	g.Library = graphtext.Library(100)
	got := Of(&corpus.Case{Run: spec.Run{Graph: g, Fetches: []string{"y"}}})
	isCut := strings.Count(got, "\n") <= mostLines && strings.Contains(got, "more lines")
	if !isCut || !strings.HasSuffix(got, "…\nfetch(y)") {
		t.Error(got)
	}
}
