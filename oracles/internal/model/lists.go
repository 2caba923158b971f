package model

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// longest keeps a loop that lengthens a list or a vector cheap.
const longest = 64

// listRules cover what programs do with lists, which hold float32 scalars, where an
// item that is not set reads as zero. A rule returns false for anything else.
var listRules = map[string]func(a arith.Attrs, in []spec.Tensor) (spec.Tensor, bool){
	"EmptyTensorList": func(a arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		return listOf(nil), holdsScalars(a, in[0]) && in[1].Equal(spec.Scalar(int32(-1)))
	},
	"TensorListReserve": func(a arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		length, ok := position(in[1])
		return listOf(make([]float32, length)), ok && holdsScalars(a, in[0])
	},
	"TensorListLength": func(_ arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		return spec.Scalar(int32(len(itemsOf(in[0])))), true
	},
	"TensorListStack": func(a arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		return spec.Vector(itemsOf(in[0])...), holdsScalars(a, in[1]) && a.Attr("num_elements").GetI() == -1
	},
	"TensorListPushBack": func(_ arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		return withItem(in[0], len(itemsOf(in[0])), in[1])
	},
	"TensorListSetItem": func(a arith.Attrs, in []spec.Tensor) (spec.Tensor, bool) {
		index, ok := position(in[1])
		if !ok || index >= len(itemsOf(in[0])) && !a.Attr("resize_if_index_out_of_bounds").GetB() {
			return spec.Dead, false
		}
		return withItem(in[0], index, in[2])
	},
}

func listOf(items []float32) spec.Tensor { return spec.Opaque(spec.Variant, items) }

func itemsOf(list spec.Tensor) []float32 {
	items, _ := list.Elements().([]float32) // the model makes no other variant
	return items
}

func holdsScalars(a arith.Attrs, elementShape spec.Tensor) bool {
	return a.Attr("element_dtype").GetType() == spec.Float32 && slices.Equal(elementShape.Shape(), []int{0})
}

func position(t spec.Tensor) (int, bool) {
	if i := int(spec.Item[int32](t)); t.IsScalar() && 0 <= i && i < longest {
		return i, true
	}
	return 0, false
}

func withItem(list spec.Tensor, index int, item spec.Tensor) (spec.Tensor, bool) {
	items := make([]float32, max(len(itemsOf(list)), index+1))
	copy(items, itemsOf(list))
	items[index] = spec.Item[float32](item)
	return listOf(items), item.DType() == spec.Float32 && item.IsScalar() && index < longest
}
