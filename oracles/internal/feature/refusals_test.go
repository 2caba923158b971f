package feature

import (
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

// XLA or TensorFlow Lite openly refuses each of these, so a declaration must be able to leave it out, and no more.
func TestWhatACompilerRefusesIsAFeature(t *testing.T) {
	const (
		stack = "s = StackV2 one\n a = StackPushV2 s pair\n"
		list  = "l = TensorListFromTensor pair shape\n a = TensorListPushBack l one\n"
		loop  = `e = Enter one frame_name="f"
			m = Merge e next
			c = LoopCond p
			s = Switch m c
			next = NextIteration s:1
			`
	)
	scalar, pair := spec.Scalar(false), spec.Vector(false, false)
	for _, test := range []struct {
		feature, graph string
		answer         spec.Tensor
		want           bool
	}{
		{"compared-unlike-shapes", "y = Equal pair triple", scalar, true},
		{"compared-unlike-shapes", "y = NotEqual pair one", pair, false},
		{"compared-unlike-shapes", "y = Equal one one", scalar, false},
		{"mixed-item-shapes", stack + "y = StackPushV2 s triple", pair, true},
		{"mixed-item-shapes", stack + "y = StackPushV2 s pair", pair, false},
		{"mixed-item-shapes", stack + "t = StackV2 one\n y = StackPushV2 t triple", pair, false},
		{"mixed-item-shapes", list + "y = TensorListSetItem a one pair", pair, true},
		{"mixed-item-shapes", list + "y = TensorListSetItem a one one", pair, false},
		{"scalar-for-vector", "y = Reshape pair one", pair, true},
		{"scalar-for-vector", "y = Reshape pair pair", pair, false},
		{"vector-for-scalar", "y = Fill pair pair", pair, true},
		{"vector-for-scalar", "y = Fill one one", pair, false},
		{"reversed-absent-axis", "y = ReverseV2 pair pair", pair, true},
		{"unlike-gradient-shapes", "y = TanhGrad pair one", pair, true},
		{"unlike-gradient-shapes", "y = TanhGrad pair pair", pair, false},
		{"Transpose.perm:negative", "y = Transpose pair pair", pair, false},
		{"irregular-operand", "shape = Const value=0\n y = TensorListGetItem l one shape", scalar, true},
		{"irregular-operand", "shape = Const value=-1\n y = TensorListGetItem l one shape", scalar, false},
		{spec.FreeFormSwitch, loop + `y = Enter one frame_name="f"`, scalar, true},
		{spec.FreeFormSwitch, loop + `y = Enter one frame_name="f" is_constant=true`, scalar, false},
	} {
		feeds := map[string]spec.Tensor{"one:0": spec.Scalar[int32](1), "pair:0": spec.Vector[int32](1, 2), "triple:0": spec.Vector[int32](1, 2, 3)}
		c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(test.graph), Feeds: feeds, Fetches: []string{"y:0"}}, Want: []spec.Tensor{test.answer}}
		if got := has(t, c, test.feature); got != test.want {
			t.Errorf("%s is %t of:\n%s", test.feature, got, test.graph)
		}
	}
}
