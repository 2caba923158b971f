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

// splitBySizes is SplitV. One size may be -1, for all that is left.
func splitBySizes(attrs Attrs) *Kernel {
	ways := int(attrs.Attr("num_split").GetI())
	return &Kernel{Many: func(in []spec.Tensor) ([]spec.Tensor, error) {
		x, sizes := in[0], Indices(in[1])
		if !slices.Equal(in[1].Shape(), []int{ways}) || in[2].Size() != 1 {
			return nil, invalidError("needs %d sizes and one axis, not %v and %v", ways, in[1], in[2])
		}
		axis, err := resolveAxis(Indices(in[2])[0], len(x.Shape()))
		if err != nil {
			return nil, err
		}
		if !completeSizes(sizes, x.Shape()[axis]) {
			return nil, invalidError("axis %d of shape %v does not split into %v", axis, x.Shape(), in[1])
		}
		parts, begin := make([]spec.Tensor, ways), 0
		for i, size := range sizes {
			v := wholeView(x.Shape())
			v.narrow(axis, begin, size, 1)
			parts[i], begin = v.read(x), begin+size
		}
		return parts, nil
	}}
}

// completeSizes fills in a size of -1, and reports whether the sizes then make up the total.
func completeSizes(sizes []int, total int) bool {
	open := slices.Index(sizes, -1)
	for i, size := range sizes {
		if i == open {
			continue
		}
		if total -= size; size < 0 || total < 0 {
			return false
		}
	}
	if open >= 0 {
		sizes[open], total = total, 0
	}
	return total == 0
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

func broadcastTo(x, sizes spec.Tensor) (spec.Tensor, error) {
	shape := Indices(sizes)
	if _, err := spec.CountElements(shape); err != nil {
		return spec.Dead, err
	}
	common, ok := broadcastShape(x.Shape(), shape)
	if len(sizes.Shape()) != 1 || !ok || !slices.Equal(common, shape) {
		return invalid("shape %v does not broadcast to %v", x.Shape(), sizes)
	}
	return stretched(x, shape)
}

// stretched repeats x to fill a shape to which it broadcasts.
func stretched(x spec.Tensor, shape []int) (spec.Tensor, error) {
	s, err := allocating(x.DType(), shape)
	if err != nil || slices.Equal(x.Shape(), shape) {
		return x, err
	}
	offsets, inX := make([]int, volume(shape, false)), newCursor(shape, x.Shape())
	for i := range offsets {
		offsets[i] = inX.next()
	}
	return s.take(x, offsets, shape), nil
}

// Concat joins any number of parts along their first axis. Their rows have this dtype and shape.
func Concat(dtype spec.DType, rowShape []int, parts []spec.Tensor) (spec.Tensor, error) {
	shape := withAxis(rowShape, 0, 0)
	for _, part := range parts {
		if err := checkOffAxis(shape, part.Shape(), 0); err != nil {
			return spec.Dead, err
		}
		if !lengthen(&shape[0], part.Shape()[0]) {
			return spec.Dead, limits.Elements.Passed()
		}
	}
	s, err := allocating(dtype, shape)
	if err != nil {
		return spec.Dead, err
	}
	return s.join(parts, shape), nil
}

// SplitRows is the inverse of Concat, given how many rows each part has.
func SplitRows(x spec.Tensor, lengths []int) ([]spec.Tensor, error) {
	if x.IsScalar() || x.IsOpaque() || slices.Contains(lengths, -1) || !completeSizes(lengths, x.Shape()[0]) {
		return nil, invalidError("shape %v does not split into %v rows", x.Shape(), lengths)
	}
	parts, first := make([]spec.Tensor, len(lengths)), 0
	for i, length := range lengths {
		parts[i] = storages[x.DType()].window(x, first, withAxis(x.Shape()[1:], 0, length))
		first += parts[i].Size()
	}
	return parts, nil
}
