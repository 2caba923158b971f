package wrong

import (
	"reflect"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// buffer returns t's own elements, unless it is a scalar.
func buffer(t spec.Tensor) reflect.Value { return reflect.ValueOf(t.Elements()) }

// refit returns a new tensor of a shape, filled with t's elements over and over.
func refit(t spec.Tensor, shape []int) spec.Tensor { return refitPart(t, 0, t.Size(), shape) }

// refitPart is refit from the elements between two offsets.
func refitPart(t spec.Tensor, first, end int, shape []int) spec.Tensor {
	// The extra axis gives a scalar a buffer too.
	out, err := arith.Zeros(t.DType(), append([]int{1}, shape...))
	if err != nil { // a handle or a variant
		return t
	}
	for at := 0; at < out.Size() && first < end; at += end - first {
		reflect.Copy(buffer(out).Slice(at, out.Size()), buffer(t).Slice(first, end))
	}
	return arith.Row(out, 0)
}

func clone(t spec.Tensor) spec.Tensor { return refit(t, t.Shape()) }

func zerosLike(t spec.Tensor) spec.Tensor { return refitPart(t, 0, 0, t.Shape()) }

func rank(t spec.Tensor) int { return len(t.Shape()) }

func haveOneShape(a, b spec.Tensor) bool { return slices.Equal(a.Shape(), b.Shape()) }

// isAll reports whether t holds numbers, all of them this one.
func isAll(t spec.Tensor, number float64) bool {
	if t.IsDead() || t.IsOpaque() || t.Size() == 0 {
		return false
	}
	float := reflect.TypeOf(number)
	for _, element := range buffer(t).Seq2() {
		if !element.CanConvert(float) || element.Convert(float).Float() != number {
			return false
		}
	}
	return true
}

// integer returns the element of an int32 or int64 scalar.
func integer(t spec.Tensor) (_ int, ok bool) {
	if !t.IsScalar() || t.DType() != spec.Int32 && t.DType() != spec.Int64 {
		return 0, false
	}
	return arith.Indices(t)[0], true
}
