package literal

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// Filled returns a tensor of bools, int32s, int64s or floats, with one call of next for each element.
func Filled(dtype spec.DType, shape []int, next func() float64) spec.Tensor {
	switch dtype {
	case spec.Bool:
		return fill(shape, func() bool { return next() != 0 })
	case spec.Int32:
		return fill(shape, func() int32 { return int32(next()) })
	case spec.Int64:
		return fill(shape, func() int64 { return int64(next()) })
	case spec.Float64:
		return fill(shape, next)
	}
	return fill(shape, func() float32 { return float32(next()) })
}

func fill[T spec.Element](shape []int, next func() T) spec.Tensor {
	if len(shape) == 0 {
		return spec.Scalar(next())
	}
	values := make([]T, Size(shape))
	for i := range values {
		values[i] = next()
	}
	return spec.NewTensor(slices.Clone(shape), values)
}
