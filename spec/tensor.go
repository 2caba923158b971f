package spec

import (
	"fmt"
	"unsafe"

	"github.com/tfconform/conform/spec/limits"
)

// A Tensor is an immutable array. The zero Tensor is Dead.
//
// Control flow is mostly scalar, so a scalar other than a string lives in the
// struct itself and costs no allocation.
type Tensor struct {
	dtype DType
	bits  uint64
	array *array // nil when bits holds the value
}

type array struct {
	shape  []int
	values any // []T
}

// Dead stands for a tensor that a run did not produce, because it lies on a
// side of a Switch that was not taken.
var Dead Tensor

// Scalar returns the tensor of rank 0 that holds v.
func Scalar[T Element](v T) Tensor {
	dtype := DTypeOf[T]()
	if dtype == String {
		return Tensor{dtype: dtype, array: &array{values: []T{v}}}
	}
	var bits uint64
	switch p := unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 1:
		bits = uint64(*(*uint8)(p))
	case 2:
		bits = uint64(*(*uint16)(p))
	case 4:
		bits = uint64(*(*uint32)(p))
	default:
		bits = *(*uint64)(p)
	}
	return Tensor{dtype: dtype, bits: bits}
}

// Vector returns the tensor of rank 1 that holds values.
func Vector[T Element](values ...T) Tensor { return NewTensor([]int{len(values)}, values) }

// NewTensor returns a tensor that takes over shape and the row-major values.
// It panics if their sizes disagree.
func NewTensor[T Element](shape []int, values []T) Tensor {
	if product(shape) != len(values) {
		panic(fmt.Sprintf("spec.NewTensor: %d values for shape %v", len(values), shape))
	}
	if len(shape) == 0 {
		return Scalar(values[0])
	}
	return Tensor{dtype: DTypeOf[T](), array: &array{shape, values}}
}

// Opaque returns a scalar of dtype Resource or Variant, or of a reference dtype, whose Elements is value.
// It equals only itself, and means nothing outside the process.
func Opaque(dtype DType, value any) Tensor { return Tensor{dtype: dtype, array: &array{values: value}} }

// IsOpaque reports whether t was made by Opaque.
func (t Tensor) IsOpaque() bool {
	return t.dtype == Resource || t.dtype == Variant || t.dtype > RefOffset
}

// Item returns the element of a scalar, whose dtype must be T's.
func Item[T Number | bool](t Tensor) T {
	var v T
	switch p := unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 1:
		*(*uint8)(p) = uint8(t.bits)
	case 2:
		*(*uint16)(p) = uint16(t.bits)
	case 4:
		*(*uint32)(p) = uint32(t.bits)
	default:
		*(*uint64)(p) = t.bits
	}
	return v
}

// Values returns t's elements in row-major order; do not modify them.
// It panics if t's dtype is not T's.
func Values[T Element](t Tensor) []T { return t.Elements().([]T) }

// Elements returns what Values returns, for callers that switch on the type.
// It is nil for Dead.
func (t Tensor) Elements() any {
	if t.array != nil {
		return t.array.values
	}
	if t.IsDead() {
		return nil
	}
	return codecs[t.dtype].unpack(t)
}

// DType returns the type of t's elements.
func (t Tensor) DType() DType { return t.dtype }

// IsDead reports whether t is Dead.
func (t Tensor) IsDead() bool { return t.dtype == 0 }

// IsScalar reports whether t has rank 0.
func (t Tensor) IsScalar() bool { return t.array == nil || len(t.array.shape) == 0 }

// Shape returns t's dimensions; do not modify them.
func (t Tensor) Shape() []int {
	if t.array == nil {
		return nil
	}
	return t.array.shape
}

// Size returns the number of elements.
func (t Tensor) Size() int { return product(t.Shape()) }

// HasArray reports whether t takes memory besides the Tensor itself.
func (t Tensor) HasArray() bool { return t.array != nil }

// Bytes estimates that memory.
func (t Tensor) Bytes() int {
	if t.array == nil {
		return 0
	}
	const widest = 8
	bytes := widest * t.Size()
	if texts, ok := t.array.values.([]string); ok {
		for _, text := range texts {
			bytes += widest + len(text)
		}
	}
	return bytes
}

// String gives forms like "dead", "int32 7" and "float32[2] [1.5 2]".
func (t Tensor) String() string {
	const shown = 16
	if t.IsDead() {
		return "dead"
	}
	if t.IsOpaque() {
		return DTypeName(t.dtype)
	}
	values := codecs[t.dtype].format(t, shown)
	if t.IsScalar() {
		return DTypeName(t.dtype) + " " + values[1:len(values)-1]
	}
	if t.Size() > shown {
		values = values[:len(values)-1] + " ...]"
	}
	return fmt.Sprintf("%s%v %s", DTypeName(t.dtype), t.Shape(), values)
}

// CountElements returns the size of a tensor of this shape. It refuses negative
// dimensions and sizes past limits.Elements.
func CountElements(shape []int) (int, error) {
	count, most := 1, limits.Elements.Get()
	for _, size := range shape {
		if size < 0 {
			return 0, Errorf(InvalidArgument, "shape %v has a negative dimension", shape)
		}
		count = min(count*min(size, most+1), most+1)
	}
	if count > most {
		return 0, fmt.Errorf("shape %v: %w", shape, limits.Elements.Passed())
	}
	return count, nil
}

func product(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}
