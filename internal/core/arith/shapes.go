package arith

import (
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

// IndexTensor returns sizes or positions as a tensor of an integer dtype.
func IndexTensor(dtype spec.DType, shape, values []int) (spec.Tensor, error) {
	switch dtype {
	case spec.Int16:
		return spec.NewTensor(shape, convert[int16](values)), nil
	case spec.Uint16:
		return spec.NewTensor(shape, convert[uint16](values)), nil
	case spec.Int64:
		return spec.NewTensor(shape, convert[int64](values)), nil
	}
	if slices.ContainsFunc(values, func(v int) bool { return v > math.MaxInt32 }) {
		return invalid("%v does not fit int32", values)
	}
	return spec.NewTensor(shape, convert[int32](values)), nil
}

// IndexVector is IndexTensor of rank 1.
func IndexVector(dtype spec.DType, values []int) (spec.Tensor, error) {
	return IndexTensor(dtype, []int{len(values)}, values)
}

// indexVectors gives each list as an IndexVector.
func indexVectors(dtype spec.DType, lists ...[]int) (out []spec.Tensor, err error) {
	out = make([]spec.Tensor, len(lists))
	for i, list := range lists {
		if out[i], err = IndexVector(dtype, list); err != nil {
			return nil, err
		}
	}
	return out, nil
}

// vectors returns the elements of integer tensors that must have rank 1.
func vectors(in ...spec.Tensor) ([][]int, error) {
	lists := make([][]int, len(in))
	for i, t := range in {
		if len(t.Shape()) != 1 {
			return nil, invalidError("needs a vector, not %v", t)
		}
		lists[i] = Indices(t)
	}
	return lists, nil
}

// registerMeasures adds the ops that read only their operand's shape.
func registerMeasures(dtype spec.DType) {
	registerFor(dtype, "Rank", "T", fixed(Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) {
		return spec.Scalar(int32(len(x.Shape()))), nil
	}}))
	registerFor(dtype, "Size", "T", func(attrs Attrs) *Kernel {
		out := attrs.Attr("out_type").GetType()
		return &Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) { return IndexTensor(out, nil, []int{x.Size()}) }}
	})
	registerFor(dtype, "Shape", "T", func(attrs Attrs) *Kernel {
		out := attrs.Attr("out_type").GetType()
		return &Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) { return IndexVector(out, x.Shape()) }}
	})
	registerFor(dtype, "ShapeN", "T", func(attrs Attrs) *Kernel {
		out := attrs.Attr("out_type").GetType()
		return &Kernel{Many: func(in []spec.Tensor) ([]spec.Tensor, error) {
			shapes := make([][]int, len(in))
			for i, x := range in {
				shapes[i] = x.Shape()
			}
			return indexVectors(out, shapes...)
		}}
	})
}

func registerShapeArithmetic[T int32 | int64]() {
	register[T]("BroadcastArgs", "T", fixed(Kernel{Variadic: broadcastArgs}))
	register[T]("BroadcastGradientArgs", "T", fixed(Kernel{Many: broadcastGradientArgs}))
	register[T]("InvertPermutation", "T", fixed(Kernel{Unary: invertPermutation}))
	register[T]("ConcatOffset", "shape_type", fixed(Kernel{Many: concatOffset}))
}

// broadcastVectors reads two shapes, and returns them with their common one.
func broadcastVectors(in []spec.Tensor) (shapes [][]int, common []int, err error) {
	if shapes, err = vectors(in...); err != nil {
		return nil, nil, err
	}
	common, ok := broadcastShape(shapes[0], shapes[1])
	if !ok {
		return nil, nil, invalidError("shapes %v and %v do not broadcast", shapes[0], shapes[1])
	}
	return shapes, common, nil
}

func broadcastArgs(in []spec.Tensor) (spec.Tensor, error) {
	_, common, err := broadcastVectors(in)
	if err != nil {
		return spec.Dead, err
	}
	return IndexVector(in[0].DType(), common)
}

// broadcastGradientArgs gives the axes over which each operand's gradient is
// summed: none if the shapes are equal, and else all on which it has size 1.
func broadcastGradientArgs(in []spec.Tensor) ([]spec.Tensor, error) {
	shapes, common, err := broadcastVectors(in)
	if err != nil {
		return nil, err
	}
	axes := make([][]int, 2)
	if !slices.Equal(shapes[0], shapes[1]) {
		for i, shape := range shapes {
			missing := len(common) - len(shape)
			axes[i] = slices.DeleteFunc(upTo(len(common)), func(axis int) bool { return axis >= missing && shape[axis-missing] != 1 })
		}
	}
	return indexVectors(in[0].DType(), axes...)
}

func isPermutation(order []int) bool {
	return slices.Equal(slices.Sorted(slices.Values(order)), upTo(len(order)))
}

func invertPermutation(x spec.Tensor) (spec.Tensor, error) {
	order := Indices(x)
	if len(x.Shape()) != 1 || !isPermutation(order) {
		return invalid("%v is not a permutation", x)
	}
	inverse := make([]int, len(order))
	for i, to := range order {
		inverse[to] = i
	}
	return IndexVector(x.DType(), inverse)
}

func concatOffset(in []spec.Tensor) ([]spec.Tensor, error) {
	shapes, err := vectors(in[1:]...)
	if err != nil {
		return nil, err
	}
	axis, err := scalarAxis(in[0], len(shapes[0]))
	if err != nil {
		return nil, err
	}
	offsets, next := make([][]int, len(shapes)), 0
	for i, shape := range shapes {
		if err := checkOffAxis(shapes[0], shape, axis); err != nil {
			return nil, err
		}
		offsets[i] = make([]int, len(shape))
		offsets[i][axis] = next
		next += shape[axis]
	}
	return indexVectors(in[1].DType(), offsets...)
}

func checkOffAxis(a, b []int, axis int) error {
	if len(a) != len(b) || !slices.Equal(a[:axis], b[:axis]) || !slices.Equal(a[axis+1:], b[axis+1:]) {
		return invalidError("shapes %v and %v differ off axis %d", a, b, axis)
	}
	return nil
}

func expandDims(x, dim spec.Tensor) (spec.Tensor, error) {
	if dim.Size() != 1 {
		return invalid("needs one axis, not %v", dim)
	}
	axis, err := resolveAxis(Indices(dim)[0], len(x.Shape())+1)
	if err != nil {
		return spec.Dead, err
	}
	return reshaped(x, withAxis(x.Shape(), axis, 1)), nil
}

// markAxes says for each axis of a rank whether it is listed.
func markAxes(axes []int, rank int) (marked []bool, repeated bool, err error) {
	marked = make([]bool, rank)
	for _, axis := range axes {
		if axis, err = resolveAxis(axis, rank); err != nil {
			return nil, false, err
		}
		repeated, marked[axis] = repeated || marked[axis], true
	}
	return marked, repeated, nil
}

func markDistinctAxes(axes []int, rank int) ([]bool, error) {
	marked, repeated, err := markAxes(axes, rank)
	if repeated {
		return nil, invalidError("axes %v name an axis twice", axes)
	}
	return marked, err
}

func squeeze(attrs Attrs) *Kernel {
	axes := convert[int](attrs.Attr("squeeze_dims").GetList().GetI())
	return &Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) {
		listed, _, err := markAxes(axes, len(x.Shape()))
		if err != nil {
			return spec.Dead, err
		}
		var shape []int
		for axis, size := range x.Shape() {
			switch {
			case listed[axis] && size != 1:
				return invalid("axis %d of shape %v cannot be squeezed", axis, x.Shape())
			case size != 1 || len(axes) > 0 && !listed[axis]:
				shape = append(shape, size)
			}
		}
		return reshaped(x, shape), nil
	}}
}
