package feature

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
)

func TestOperandsThatOnlyAShapeFunctionRefusesAreIrregular(t *testing.T) {
	const getItem = "y = TensorListGetItem list index operand element_dtype=int32"
	for _, test := range []struct {
		node    string
		operand spec.Tensor
		want    bool
	}{
		{"y = ReverseV2 x operand", spec.Scalar[int32](0), true},
		{"y = ReverseV2 x operand", spec.Vector[int32](0), false},
		{"y = EmptyTensorList operand size", spec.Scalar[int32](-1), false},
		{"y = EmptyTensorList operand size", spec.Scalar[int32](2), true},
		{"y = Transpose x operand", spec.Vector[int32](-1, 0), false},
		{"y = EmptyTensorList operand size", spec.Vector[int32](-1), false},
		{getItem, spec.Vector[int32](), true},
		{getItem, spec.Scalar[int32](0), true},
		{getItem, spec.Vector[int32](3), true},
		{getItem, spec.Vector[int32](2), false},
		{getItem, spec.Vector[int32](-1), false},
		{"y = TensorListPopBack list operand element_dtype=int32", spec.Vector[int32](3), true},
		{"y = TensorListPopBack list operand element_dtype=int32", spec.Vector[int32](2), false},
		{"y = TensorListScatterV2 x operand shape size", spec.Scalar[int32](0), true},
		{"y = TensorListScatterV2 x operand shape size", spec.Vector[int32](0), false},
		{"y = TensorListGather list operand shape", spec.Scalar[int32](0), true},
	} {
		run := spec.Run{Graph: graphtext.Parse(test.node), Feeds: map[string]spec.Tensor{"operand:0": test.operand}, Fetches: []string{"y:0"}}
		if strings.Contains(test.node, "PopBack") {
			run.Fetches[0] = "y:1"
		}
		c := &corpus.Case{Run: run, Want: []spec.Tensor{spec.Vector[int32](1, 2)}}
		if got := has(t, c, "irregular-operand"); got != test.want {
			t.Errorf("%s on %v: irregular is %t", test.node, test.operand, got)
		}
	}
}

func TestWhatConvertersOpenlyRefuseCanBeLacked(t *testing.T) {
	const loop = "e = Enter scalar\nm = Merge e next\nnext = NextIteration s:1\ngo = LoopCond p\n"
	feeds := map[string]spec.Tensor{"scalar:0": spec.Scalar[int32](0), "one:0": spec.Vector[int32](0), "two:0": spec.Vector[int32](0, 1)}
	for _, test := range []struct {
		feature, graph string
		want           bool
	}{
		{"sliced-scalar", "y = Slice scalar one one", true},
		{"sliced-scalar", "y = Slice one scalar scalar", false},
		{"sliced-scalar", "y = Pad scalar one", false},
		{"padded-scalar", "y = Pad scalar one", true},
		{"several-reversed-axes", "y = ReverseV2 x two", true},
		{"several-reversed-axes", "y = ReverseV2 two one", false},
		{spec.FreeFormSwitch, loop + "s = Switch m p", true},
		{spec.FreeFormSwitch, loop + "s = Switch m go", false},
	} {
		c := &corpus.Case{Run: spec.Run{Graph: graphtext.Parse(test.graph), Feeds: feeds}}
		if got := has(t, c, test.feature); got != test.want {
			t.Errorf("%s is %t for\n%s", test.feature, got, test.graph)
		}
	}
}
