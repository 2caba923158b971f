package arith

// The ops that put a border around a tensor, or fold its space into its batch.

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// widthsOf reads the widths before and after each of so many axes.
func widthsOf(paddings spec.Tensor, axes int) ([]int, error) {
	widths := Indices(paddings)
	if !slices.Equal(paddings.Shape(), []int{axes, 2}) || len(widths) > 0 && slices.Min(widths) < 0 {
		return nil, invalidError("%d axes need two widths each, none negative, not %v", axes, paddings)
	}
	return widths, nil
}

// widened returns a shape with its borders, and the view of what lies within them.
func widened(inner, widths []int) (shape []int, within view, err error) {
	shape = slices.Clone(inner)
	for axis := range shape {
		if !lengthen(&shape[axis], widths[2*axis]) || !lengthen(&shape[axis], widths[2*axis+1]) {
			return nil, within, limits.Elements.Passed()
		}
	}
	within = wholeView(shape)
	for axis, size := range inner {
		within.narrow(axis, widths[2*axis], size, 1)
	}
	_, err = spec.CountElements(shape)
	return shape, within, err
}

// lengthen adds to a size, and reports whether that fits. An empty tensor may have any.
func lengthen(size *int, by int) bool {
	*size += by
	return *size >= by
}

// pad is Pad and, with a third operand to fill the border, PadV2.
func pad[T spec.Element](in []spec.Tensor) (spec.Tensor, error) {
	widths, err := widthsOf(in[1], len(in[0].Shape()))
	if err != nil {
		return spec.Dead, err
	}
	var border T
	if len(in) > 2 {
		if !in[2].IsScalar() {
			return invalid("the border's value must be a scalar, not of shape %v", in[2].Shape())
		}
		border = spec.Values[T](in[2])[0]
	}
	return bordered(in[0], widths, border)
}

func bordered[T spec.Element](x spec.Tensor, widths []int, border T) (spec.Tensor, error) {
	shape, within, err := widened(x.Shape(), widths)
	if err != nil {
		return spec.Dead, err
	}
	values, out := spec.Values[T](x), slices.Repeat([]T{border}, volume(shape, false))
	for i, at := range within.offsets() {
		out[at] = values[i]
	}
	return spec.NewTensor(shape, out), nil
}

// mirrored returns the shape that MirrorPad gives, and where each of its elements comes from.
func mirrored(inner, widths []int, repeatsEdge bool) (shape, sources []int, err error) {
	skipped := 1
	if repeatsEdge {
		skipped = 0
	}
	for axis, size := range inner {
		if max(widths[2*axis], widths[2*axis+1]) > size-skipped {
			return nil, nil, invalidError("shape %v is too small to mirror by %v", inner, widths)
		}
	}
	if shape, _, err = widened(inner, widths); err != nil || volume(shape, false) == 0 {
		return shape, nil, err
	}
	sources = []int{0}
	for axis, size := range inner {
		outer := sources
		sources = make([]int, 0, len(outer)*shape[axis])
		for _, source := range outer {
			for position := -widths[2*axis]; position < size+widths[2*axis+1]; position++ {
				reflected := min(max(position, skipped-1-position), 2*size-1-skipped-position)
				sources = append(sources, source*size+reflected)
			}
		}
	}
	return shape, sources, nil
}

func repeatsEdge(attrs Attrs) bool { return string(attrs.Attr("mode").GetS()) == "SYMMETRIC" }

func mirrorPad(attrs Attrs) *Kernel {
	repeats := repeatsEdge(attrs)
	return &Kernel{Binary: func(x, paddings spec.Tensor) (spec.Tensor, error) {
		widths, err := widthsOf(paddings, len(x.Shape()))
		if err != nil {
			return spec.Dead, err
		}
		shape, sources, err := mirrored(x.Shape(), widths, repeats)
		if err != nil {
			return spec.Dead, err
		}
		return storages[x.DType()].take(x, sources, shape), nil
	}}
}

func mirrorPadGrad[T spec.Number](attrs Attrs) *Kernel {
	repeats := repeatsEdge(attrs)
	return &Kernel{Binary: func(dy, paddings spec.Tensor) (spec.Tensor, error) {
		widths, err := widthsOf(paddings, len(dy.Shape()))
		if err != nil {
			return spec.Dead, err
		}
		within, err := cropped(dy.Shape(), widths)
		if err != nil {
			return spec.Dead, err
		}
		_, sources, err := mirrored(within.shape, widths, repeats)
		if err != nil {
			return spec.Dead, err
		}
		out := make([]T, volume(within.shape, false))
		for i, v := range spec.Values[T](dy) {
			out[sources[i]] += v
		}
		return spec.NewTensor(within.shape, out), nil
	}}
}

// cropped returns the view of what lies within borders.
func cropped(shape, widths []int) (view, error) {
	within := wholeView(shape)
	for axis, size := range shape {
		before, after := widths[2*axis], widths[2*axis+1]
		if before > size || after > size-before {
			return within, invalidError("shape %v is too small to crop by %v", shape, widths)
		}
		within.narrow(axis, before, size-before-after, 1)
	}
	return within, nil
}

// blocksOf reads the block's size on each axis of space, and the widths on every axis of x.
func blocksOf(in []spec.Tensor) (block, widths []int, err error) {
	sizes, err := vectors(in[1])
	if err != nil {
		return nil, nil, err
	}
	block, rank := sizes[0], len(in[0].Shape())
	if len(block) >= rank || len(block) > 0 && slices.Min(block) < 1 {
		return nil, nil, invalidError("shape %v has no blocks of shape %v", in[0].Shape(), block)
	}
	if _, err = spec.CountElements(block); err == nil {
		widths, err = widthsOf(in[2], len(block))
	}
	return block, slices.Concat([]int{0, 0}, widths, make([]int, 2*(rank-1-len(block)))), err
}

// folded returns the shape of a tensor with its blocks in its batch, and the view that reads it so.
func folded(space, block []int) (shape []int, v view, err error) {
	whole, rest := wholeView(space), wholeView(space)
	for i, size := range block {
		if space[i+1]%size != 0 {
			return nil, v, invalidError("shape %v does not divide into blocks of shape %v", space, block)
		}
		rest.narrow(i+1, 0, space[i+1]/size, size)
	}
	v.shape = slices.Concat(block, rest.shape)
	v.strides = slices.Concat(whole.strides[1:][:len(block)], rest.strides)
	batch, err := spec.CountElements(v.shape[:len(block)+1])
	return withAxis(rest.shape[1:], 0, batch), v, err
}

func spaceToBatch[T spec.Element](in []spec.Tensor) (spec.Tensor, error) {
	block, widths, err := blocksOf(in)
	if err != nil {
		return spec.Dead, err
	}
	x, err := bordered(in[0], widths, *new(T))
	if err != nil {
		return spec.Dead, err
	}
	shape, v, err := folded(x.Shape(), block)
	if err != nil {
		return spec.Dead, err
	}
	return reshaped(v.read(x), shape), nil
}

func batchToSpace(in []spec.Tensor) (spec.Tensor, error) {
	block, widths, err := blocksOf(in)
	if err != nil {
		return spec.Dead, err
	}
	x, space, cells := in[0], slices.Clone(in[0].Shape()), volume(block, false)
	if space[0]%cells != 0 {
		return invalid("a batch of %d does not divide into blocks of shape %v", space[0], block)
	}
	space[0] /= cells
	for i, size := range block {
		if space[i+1], err = spec.CountElements([]int{space[i+1], size}); err != nil {
			return spec.Dead, err
		}
	}
	within, err := cropped(space, widths)
	if err != nil {
		return spec.Dead, err
	}
	_, v, _ := folded(space, block) // it divides, and its batch is that of x
	return within.read(storages[x.DType()].put(x, v.offsets(), space)), nil
}
