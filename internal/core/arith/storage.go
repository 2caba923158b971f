package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// A storage moves the elements of one dtype, so that an op which only works out
// where they go is compiled once. Shapes must have been counted.
type storage interface {
	zeros(shape []int) spec.Tensor
	// window shares the elements of x from first on.
	window(x spec.Tensor, first int, shape []int) spec.Tensor
	// take reads x at these offsets.
	take(x spec.Tensor, offsets, shape []int) spec.Tensor
	// put writes x to these offsets among zeros.
	put(x spec.Tensor, offsets, shape []int) spec.Tensor
	join(parts []spec.Tensor, shape []int) spec.Tensor
}

var storages [spec.Uint64 + 1]storage

type storageOf[T spec.Element] struct{}

func (storageOf[T]) zeros(shape []int) spec.Tensor {
	return spec.NewTensor(shape, make([]T, volume(shape, false)))
}

func (storageOf[T]) window(x spec.Tensor, first int, shape []int) spec.Tensor {
	return spec.NewTensor(shape, slices.Clip(spec.Values[T](x)[first:][:volume(shape, false)]))
}

func (storageOf[T]) take(x spec.Tensor, offsets, shape []int) spec.Tensor {
	values, out := spec.Values[T](x), make([]T, len(offsets))
	for i, at := range offsets {
		out[i] = values[at]
	}
	return spec.NewTensor(shape, out)
}

func (storageOf[T]) put(x spec.Tensor, offsets, shape []int) spec.Tensor {
	out := make([]T, volume(shape, false))
	for i, v := range spec.Values[T](x) {
		out[offsets[i]] = v
	}
	return spec.NewTensor(shape, out)
}

func (storageOf[T]) join(parts []spec.Tensor, shape []int) spec.Tensor {
	out := make([]T, 0, volume(shape, false))
	for _, part := range parts {
		out = append(out, spec.Values[T](part)...)
	}
	return spec.NewTensor(shape, out)
}

func reshaped(x spec.Tensor, shape []int) spec.Tensor {
	if slices.Equal(x.Shape(), shape) {
		return x
	}
	return storages[x.DType()].window(x, 0, shape)
}

// flatten returns the elements of all parts as one vector.
func flatten(parts ...spec.Tensor) spec.Tensor {
	size := 0
	for _, part := range parts {
		size += part.Size()
	}
	return storages[parts[0].DType()].join(parts, []int{size})
}

// allocating returns the storage for a new tensor, if there can be one.
func allocating(dtype spec.DType, shape []int) (storage, error) {
	if dtype < 0 || int(dtype) >= len(storages) || storages[dtype] == nil {
		return nil, spec.Unsupportedf("a %s tensor of shape %v", spec.DTypeName(dtype), shape)
	}
	_, err := spec.CountElements(shape)
	return storages[dtype], err
}

// Zeros returns a tensor of zeros, false or empty strings.
func Zeros(dtype spec.DType, shape []int) (spec.Tensor, error) {
	s, err := allocating(dtype, shape)
	if err != nil {
		return spec.Dead, err
	}
	return s.zeros(shape), nil
}

// Stack joins any number of rows of this dtype and shape along a new first axis.
func Stack(dtype spec.DType, rowShape []int, rows []spec.Tensor) (spec.Tensor, error) {
	for _, row := range rows {
		if !slices.Equal(row.Shape(), rowShape) {
			return invalid("shapes %v and %v cannot be stacked", rowShape, row.Shape())
		}
	}
	shape := withAxis(rowShape, 0, len(rows))
	s, err := allocating(dtype, shape)
	if err != nil {
		return spec.Dead, err
	}
	return s.join(rows, shape), nil
}

// Rows is the inverse of Stack.
func Rows(x spec.Tensor) ([]spec.Tensor, error) {
	if x.IsScalar() {
		return nil, invalidError("a scalar has no rows")
	}
	if _, err := spec.CountElements(x.Shape()[:1]); err != nil {
		return nil, err
	}
	rows := make([]spec.Tensor, x.Shape()[0])
	for i := range rows {
		rows[i] = Row(x, i)
	}
	return rows, nil
}

// Row returns one of the Rows of x, which must have it.
func Row(x spec.Tensor, i int) spec.Tensor {
	shape := x.Shape()[1:]
	return storages[x.DType()].window(x, i*volume(shape, false), shape)
}

// A view picks elements of a tensor by an offset and a stride per axis.
type view struct {
	first          int
	shape, strides []int
}

func wholeView(shape []int) view {
	v, stride := view{shape: slices.Clone(shape), strides: make([]int, len(shape))}, 1
	for axis := len(shape) - 1; axis >= 0; axis-- {
		v.strides[axis] = stride
		stride *= shape[axis]
	}
	return v
}

// narrow keeps size positions of an axis, step apart, from begin.
func (v *view) narrow(axis, begin, size, step int) {
	v.first += begin * v.strides[axis]
	v.shape[axis], v.strides[axis] = size, step*v.strides[axis]
}

func (v view) offsets() []int {
	offsets := make([]int, volume(v.shape, false))
	if len(offsets) == 0 {
		return nil
	}
	offsets[0] = v.first
	block := 1
	for axis := len(v.shape) - 1; axis >= 0; axis-- {
		for i := block; i < block*v.shape[axis]; i++ {
			offsets[i] = offsets[i-block] + v.strides[axis]
		}
		block *= v.shape[axis]
	}
	return offsets
}

func (v view) read(x spec.Tensor) spec.Tensor {
	return storages[x.DType()].take(x, v.offsets(), v.shape)
}

func withAxis(shape []int, axis, size int) []int {
	return slices.Concat(shape[:axis], []int{size}, shape[axis:])
}

func withoutAxis(shape []int, axis int) []int { return slices.Concat(shape[:axis], shape[axis+1:]) }

func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
