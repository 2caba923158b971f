package title

import (
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

const (
	branch = "y = If p x Tcond=bool then_branch=f else_branch=f\ndef f a:int32 -> r:int32=n:y:0\nn = Neg a"
	loop   = "y = StatelessWhile x cond=f body=f\ndef f a:int32 -> r:int32=a"
)

// caseOf fetches y, from x = -7 and k = 2.
func caseOf(nodes string, want int32) *corpus.Case {
	return &corpus.Case{Want: []spec.Tensor{spec.Scalar(want)}, Run: spec.Run{
		Graph: graphtext.Parse("x = Placeholder\nk = Const value=2\n" + nodes),
		Feeds: map[string]spec.Tensor{"x:0": spec.Scalar[int32](-7)}, Fetches: []string{"y:0"},
	}}
}

func TestAWrongValueIsNamedByItsCause(t *testing.T) {
	for _, test := range []struct {
		nodes     string
		want, got int32
		site      []string
		title     string
	}{
		{"y = Div x k", -3, -4, nil, "int32 Div rounds down, as FloorDiv does"},
		{"d = Div x k\ny = Identity d", -3, -4, []string{"Div"}, "int32 Div rounds down, as FloorDiv does"},
		{"y = Div x k", -3, 99, nil, "int32 Div gives a wrong value"},
		{"y = Sub x k", -9, 9, nil, "int32 Sub swaps its operands"},
		{"y = Mul x k", -14, -7, nil, "int32 Mul returns an operand"},
		{"y = Maximum x k", 2, -7, nil, "int32 Maximum gives the result of Minimum"},
		{"y = AddV2 k k", 4, 0, nil, "int32 AddV2 gives the result of Sub"},
		{"y = Neg x", 7, -7, nil, "int32 Neg returns an operand"},
		{"y = Div x", -3, -4, nil, "int32 Div gives a wrong value"},
		{"y = Div x k T=float32", -3, -4, nil, "float32 Div gives a wrong value"},
		{"n = Neg x\ny = Div n k", 3, 4, nil, "int32 Div + Neg gives a wrong value"},
		{"n = Neg x\ny = Div n k", 3, 4, []string{"Neg"}, "int32 Neg gives a wrong value"},
		{branch, 7, -7, nil, "int32 Neg in an If branch gives a wrong value"},
		{branch, 7, -7, []string{"If"}, "If gives a wrong value"},
		{loop + "\nn = Neg a", -7, 0, nil, "int32 Neg in a While body gives a wrong value"},
		{loop, -7, 0, nil, "While gives a wrong value"},
		{"y = Identity x", -7, 0, nil, "int32 Identity gives a wrong value"},
	} {
		o := property.Outcome{Failure: property.Failure{Kind: fail.Wrong, At: "y:0"}, Got: []spec.Tensor{spec.Scalar(test.got)}}
		if got := Of(caseOf(test.nodes, test.want), o, test.site); got != test.title {
			t.Errorf("%q gives %q, want %q", test.nodes, got, test.title)
		}
	}
}

func TestOtherFailuresAreNamedByConstructOrCause(t *testing.T) {
	for want, got := range map[string]string{
		"While: the run crashes": Of(caseOf(loop, 0), property.FailedWith("the run", spec.ErrCrash), nil),
		"lowering leaves an If":  Of(caseOf(branch, 0), property.Outcome{Phrase: "lowering leaves %s"}, nil),
		"an attr: keys collide":  Of(&corpus.Case{Cause: "an\nattr"}, property.Wrongf("keys collide", ""), nil),
		"key is unstable":        Of(&corpus.Case{}, property.Wrongf("key is unstable", ""), nil),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
