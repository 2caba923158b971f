package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

func transpose(x, perm spec.Tensor) (_ spec.Tensor, err error) {
	order, rank := Indices(perm), len(x.Shape())
	for i, axis := range order {
		if order[i], err = resolveAxis(axis, rank); err != nil {
			return spec.Dead, err
		}
	}
	if !slices.Equal(perm.Shape(), []int{rank}) || !isPermutation(order) {
		return invalid("%v is not a permutation of %d axes", perm, rank)
	}
	return permuted(x, order), nil
}

func permuted(x spec.Tensor, order []int) spec.Tensor {
	if slices.IsSorted(order) {
		return x
	}
	whole, v := wholeView(x.Shape()), wholeView(x.Shape())
	for to, from := range order {
		v.shape[to], v.strides[to] = whole.shape[from], whole.strides[from]
	}
	return v.read(x)
}

func moveAxis(x spec.Tensor, from, to int) spec.Tensor {
	return permuted(x, withAxis(withoutAxis(upTo(len(x.Shape())), from), to, from))
}

func pack(attrs Attrs) *Kernel {
	written := int(attrs.Attr("axis").GetI())
	return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) {
		axis, err := resolveAxis(written, len(in[0].Shape())+1)
		if err != nil {
			return spec.Dead, err
		}
		stacked, err := Stack(in[0].DType(), in[0].Shape(), in)
		if err != nil || axis == 0 {
			return stacked, err
		}
		return moveAxis(stacked, 0, axis), nil
	}}
}

func unpack(attrs Attrs) *Kernel {
	written, num := int(attrs.Attr("axis").GetI()), int(attrs.Attr("num").GetI())
	return &Kernel{Many: func(in []spec.Tensor) ([]spec.Tensor, error) {
		shape := in[0].Shape()
		axis, err := resolveAxis(written, len(shape))
		if err != nil {
			return nil, err
		}
		if shape[axis] != num {
			return nil, invalidError("axis %d of shape %v does not have %d positions", axis, shape, num)
		}
		return Rows(moveAxis(in[0], axis, 0))
	}}
}

func split(attrs Attrs) *Kernel {
	ways := int(attrs.Attr("num_split").GetI())
	return &Kernel{Many: func(in []spec.Tensor) ([]spec.Tensor, error) {
		x := in[1]
		axis, err := scalarAxis(in[0], len(x.Shape()))
		if err != nil {
			return nil, err
		}
		if ways < 1 || x.Shape()[axis]%ways != 0 {
			return nil, invalidError("axis %d of shape %v does not split %d ways", axis, x.Shape(), ways)
		}
		shape := withAxis(x.Shape(), axis, ways)
		shape[axis+1] /= ways
		return Rows(moveAxis(reshaped(x, shape), axis, 0))
	}}
}

func reverse(x, axes spec.Tensor) (spec.Tensor, error) {
	if x.Size() == 0 || x.IsScalar() {
		return x, nil
	}
	lists, err := vectors(axes)
	if err != nil {
		return spec.Dead, err
	}
	reversed, err := markDistinctAxes(lists[0], len(x.Shape()))
	if err != nil {
		return spec.Dead, err
	}
	v := wholeView(x.Shape())
	for axis, size := range x.Shape() {
		if reversed[axis] {
			v.narrow(axis, size-1, size, -1)
		}
	}
	return v.read(x), nil
}

func pad(x, paddings spec.Tensor) (spec.Tensor, error) {
	widths, shape := Indices(paddings), slices.Clone(x.Shape())
	if !slices.Equal(paddings.Shape(), []int{len(shape), 2}) || slices.ContainsFunc(widths, func(w int) bool { return w < 0 }) {
		return invalid("shape %v needs two widths per axis, none negative, not %v", shape, paddings)
	}
	for axis := range shape {
		if !lengthen(&shape[axis], widths[2*axis]) || !lengthen(&shape[axis], widths[2*axis+1]) {
			return spec.Dead, limits.Elements.Passed()
		}
	}
	s, err := allocating(x.DType(), shape)
	if err != nil {
		return spec.Dead, err
	}
	inner := wholeView(shape)
	for axis, size := range x.Shape() {
		inner.narrow(axis, widths[2*axis], size, 1)
	}
	return s.put(x, inner.offsets(), shape), nil
}

// lengthen adds to a size, and reports whether that fits. An empty tensor may have any.
func lengthen(size *int, by int) bool {
	*size += by
	return *size >= by
}

func broadcastTo(x, sizes spec.Tensor) (spec.Tensor, error) {
	shape := Indices(sizes)
	s, err := allocating(x.DType(), shape)
	if err != nil {
		return spec.Dead, err
	}
	if common, ok := broadcastShape(x.Shape(), shape); len(sizes.Shape()) != 1 || !ok || !slices.Equal(common, shape) {
		return invalid("shape %v does not broadcast to %v", x.Shape(), sizes)
	}
	offsets, inX := make([]int, volume(shape, false)), newCursor(shape, x.Shape())
	for i := range offsets {
		offsets[i] = inX.next()
	}
	return s.take(x, offsets, shape), nil
}
