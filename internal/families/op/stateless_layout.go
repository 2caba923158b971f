package op

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func (d *drawer) reshape() []Input {
	shape := d.shape(0)
	target := lists.Map(d.Permutation(len(shape)), func(axis int) int { return shape[axis] })
	switch d.Below(3) {
	case 1:
		target = slices.Insert(target, d.Below(len(target)+1), 1)
	case 2:
		kept := d.Below(len(target) + 1)
		target = append(target[:kept:kept], literal.Size(target[kept:]))
	}
	if len(target) > 0 && d.OneIn(2) {
		target[d.Below(len(target))] = -1
	}
	return []Input{d.data(shape...), d.vector(target...)}
}

func (d *drawer) expandDims() []Input {
	shape := d.shape(0)
	_, axis := d.axis(len(shape) + 1)
	return []Input{d.data(shape...), d.scalar(axis)}
}

// axisAttr is an axis as written or, now and then, any small number.
func (d *drawer) axisAttr(written int) int {
	if d.OneIn(10) {
		return d.Between(-5, 5)
	}
	return written
}

func (d *drawer) squeeze() []Input {
	shape, axes := d.shape(0), []int64{}
	for _, axis := range d.axes(len(shape)) {
		shape[(axis+len(shape))%len(shape)] = 1
		for range dice.Pick(d.Dice, 1, 1, 0, 2) {
			axes = append(axes, int64(d.axisAttr(axis)))
		}
	}
	d.set("squeeze_dims", pb.ListAttr(&pb.AttrValue_ListValue{I: axes}))
	return []Input{d.data(shape...)}
}

func (d *drawer) fill() []Input { return []Input{d.vector(d.shape(0)...), d.data()} }

func (d *drawer) tile() []Input {
	shape := d.givenOr(0, anyRank, func() []int { return d.list(d.Below(4), d.size) })
	return []Input{d.data(shape...), d.vector(d.list(len(shape), d.size)...)}
}

func (d *drawer) broadcastTo() []Input {
	if shape, isGiven := d.takeGiven(0, anyRank); isGiven {
		return []Input{d.data(shape...), d.vector(d.widened(shape)...)}
	}
	shape := d.shape(0)
	return []Input{d.data(d.narrowed(shape)...), d.vector(shape...)}
}

func (d *drawer) transpose() []Input {
	shape := d.shape(0)
	order := d.Permutation(len(shape))
	if len(order) > 0 && d.seldom(6) {
		order[d.Below(len(order))] -= len(order)
	}
	return []Input{d.data(shape...), d.vector(order...)}
}

func (d *drawer) reverse() []Input {
	shape := d.shape(0)
	return []Input{d.data(shape...), d.vector(d.axes(len(shape))...)}
}

func (d *drawer) pad() []Input {
	shape := d.shape(0)
	return []Input{d.data(shape...), d.positions(d.index, []int{len(shape), 2}, 0, dice.Pick(d.Dice, 2, 3, 2, 1))}
}

func (d *drawer) concat() []Input {
	shapes, axis := d.parts()
	return append(lists.Map(shapes, func(shape []int) Input { return d.data(shape...) }), d.scalar(axis))
}

func (d *drawer) split() []Input {
	shape, ways := d.shape(1), d.Between(1, 3)
	axis, written := d.axis(len(shape))
	d.set("num_split", pb.IntAttr(ways))
	return []Input{int32Input(written), d.data(lists.With(shape, axis, ways*d.size())...)}
}

func (d *drawer) pack() []Input {
	shape := d.shape(0)
	_, axis := d.axis(len(shape) + 1)
	d.set("axis", pb.IntAttr(d.axisAttr(axis)))
	return d.alike(d.Between(1, 3), shape)
}

func (d *drawer) unpack() []Input {
	shape := d.shape(1)
	axis, written := d.axis(len(shape))
	d.set("axis", pb.IntAttr(d.axisAttr(written)))
	d.set("num", pb.IntAttr(shape[axis]))
	return []Input{d.data(shape...)}
}

func (d *drawer) slice() []Input {
	shape := d.shape(0)
	begins, sizes := make([]int, len(shape)), make([]int, len(shape))
	for axis, size := range shape {
		begins[axis] = d.Below(size+1) / dice.Pick(d.Dice, 1, 2)
		sizes[axis] = dice.Pick(d.Dice, d.Between(0, size-begins[axis]), -1)
	}
	return []Input{d.data(shape...), d.vector(begins...), d.vector(sizes...)}
}

// subscripts draws a StridedSlice as people write one, such as x[1:, ::-1] or x[..., None, 0].
func (d *drawer) subscripts(shape []int) []Input {
	var begins, ends, strides []int
	masks := map[string]int{}
	entry := func(begin, end, stride int, set ...string) {
		for _, mask := range set {
			masks[mask] |= 1 << len(begins)
		}
		begins, ends, strides = append(begins, begin), append(ends, end), append(strides, stride)
	}
	sizes := shape[:d.Between(min(1, len(shape)), len(shape))]
	if d.OneIn(4) {
		entry(0, 0, 1, "ellipsis_mask")
		sizes = shape[len(shape)-len(sizes):]
	}
	for _, size := range sizes {
		if d.OneIn(10) {
			entry(0, 0, 1, "new_axis_mask")
		}
		switch at := d.spelled(d.Below(size), size); d.Below(8) {
		case 0, 1, 2:
			entry(0, 0, 1, "begin_mask", "end_mask")
		case 3, 4:
			entry(0, 0, dice.Pick(d.Dice, -1, -1, 2, -2), "begin_mask", "end_mask")
		case 5:
			entry(at, at+1, 1, "shrink_axis_mask")
		case 6:
			entry(at, 0, dice.Pick(d.Dice, 1, 1, 2, -1), "end_mask")
		default:
			entry(d.Below(2), dice.Pick(d.Dice, size, size+1, at), dice.Pick(d.Dice, 1, 1, 2))
		}
	}
	for name, bits := range masks {
		d.set(name, pb.IntAttr(bits))
	}
	return []Input{d.data(shape...), d.vector(begins...), d.vector(ends...), d.vector(strides...)}
}

func (d *drawer) stridedSlice() []Input {
	isGiven := d.given != nil
	shape := d.shape(0)
	if isGiven && !d.OneIn(5) {
		return d.subscripts(shape)
	}
	entries := d.Below(len(shape) + 1)
	if d.OneIn(4) {
		entries++
	}
	for _, mask := range []struct {
		name   string
		rarity int
	}{{"begin_mask", 2}, {"end_mask", 2}, {"shrink_axis_mask", 6}, {"new_axis_mask", 6}, {"ellipsis_mask", 8}} {
		bits := 0
		for entry := range entries + 1 {
			if d.OneIn(mask.rarity) {
				bits |= 1 << entry
			}
		}
		if bits != 0 {
			d.set(mask.name, pb.IntAttr(bits))
		}
	}
	return []Input{
		d.data(shape...),
		d.vector(d.list(entries, func() int { return dice.Pick(d.Dice, 0, 1, -1, d.Between(-5, 5)) })...),
		d.vector(d.list(entries, func() int { return d.Between(-4, 4) })...),
		d.vector(d.list(entries, func() int { return dice.Pick(d.Dice, 1, 1, 1, 2, -1, 1, -2, 3) })...),
	}
}

func (d *drawer) anyStridedSlice() []Input {
	d.index = d.dtypeAmong(spec.Int32, spec.Int64, spec.Int16)
	return d.stridedSlice()
}

// stridedSliceGrad gives the gradient the shape of the slice, if that is valid.
func (d *drawer) stridedSliceGrad() []Input {
	inputs := d.stridedSlice()
	sliced := d.resultOf("StridedSlice", inputs...)
	inputs[0] = d.vector(inputs[0].shape...)
	return append(inputs, d.data(sliced.Shape()...))
}

func (d *drawer) gather() []Input {
	shape := d.shape(1)
	axis, written := d.axis(len(shape))
	batchRank := d.Below(axis+1) * d.Below(2)
	by := slices.Concat(shape[:batchRank], d.list(d.Below(3), d.size))
	d.set("batch_dims", pb.IntAttr(d.axisAttr(d.spelled(batchRank, len(by)))))
	return []Input{d.data(shape...), d.positions(d.dtypeAmong(spec.Int32, spec.Int64, spec.Int16), by, 0, shape[axis]), d.scalar(written)}
}

func (d *drawer) stitch() []Input {
	rowShape := d.list(d.Below(3), d.size)
	var indices, data []Input
	for range d.Between(1, 3) {
		shape := d.list(d.Below(3), d.size)
		indices, data = append(indices, d.positions(spec.Int32, shape, 0, 3)), append(data, d.data(slices.Concat(shape, rowShape)...))
	}
	return append(indices, data...)
}

func (d *drawer) selectRows() []Input {
	shape := d.shape(0)
	condition := d.dataOf(spec.Bool, dice.Pick(d.Dice, shape, shape[:min(1, len(shape))], nil)...)
	return append([]Input{condition}, d.alike(2, shape)...)
}

func (d *drawer) selectElements() []Input {
	shape := d.shape(0)
	return []Input{d.dataOf(spec.Bool, d.narrowed(shape)...), d.data(d.narrowed(shape)...), d.data(d.narrowed(shape)...)}
}

func (d *drawer) padWithValue() []Input { return append(d.pad(), d.data()) }

func (d *drawer) mirrorPad() []Input {
	mode := dice.Pick(d.Dice, "REFLECT", "SYMMETRIC")
	shape := d.givenOr(0, anyRank, func() []int { return d.box(d.Below(4)) })
	d.setText("mode", mode)
	widths := make([]int, 2*len(shape))
	for i := range widths {
		if widths[i] = d.Below(shape[i/2]); mode == "SYMMETRIC" && d.OneIn(3) {
			widths[i]++
		}
	}
	return []Input{d.data(shape...), indexInput(d.index, []int{len(shape), 2}, widths)}
}

func (d *drawer) mirrorPadGrad() []Input {
	inputs := d.mirrorPad()
	return []Input{d.data(d.resultOf("MirrorPad", inputs...).Shape()...), inputs[1]}
}

func (d *drawer) splitBySizes() []Input {
	shape, sizes := d.shape(1), d.list(d.Between(1, 3), d.size)
	axis, written := d.axis(len(shape))
	shape[axis] = 0
	for _, size := range sizes {
		shape[axis] += size
	}
	if d.OneIn(3) {
		sizes[d.Below(len(sizes))] = -1
	}
	d.set("num_split", pb.IntAttr(len(sizes)))
	return []Input{d.data(shape...), d.vector(sizes...), int32Input(written)}
}

func (d *drawer) spaceToBatch() []Input {
	block := d.box(d.Between(1, 2))
	shape := d.givenOr(1+len(block), anyRank, func() []int {
		return slices.Concat([]int{d.Between(1, 2)}, d.box(len(block)), d.list(d.Below(2), d.size))
	})
	var widths []int
	for axis, cells := range block {
		size, before := shape[1+axis], d.Below(2)
		widths = append(widths, before, (cells-(size+before)%cells)%cells)
	}
	return []Input{d.data(shape...), d.vector(block...), indexInput(d.index, []int{len(block), 2}, widths)}
}

func (d *drawer) batchToSpace() []Input {
	inputs := d.spaceToBatch()
	return lists.With(inputs, 0, d.data(d.resultOf("SpaceToBatchND", inputs...).Shape()...))
}

func (d *drawer) bandPart() []Input {
	shape := d.shape(2)
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	return []Input{d.data(shape...), d.scalar(d.Between(-1, rows)), d.scalar(d.Between(-1, columns))}
}

// tuples draws indices of some slices of a shape, and returns the shape of those slices together.
func (d *drawer) tuples(shape []int, mayRepeat bool) (indices Input, selected []int) {
	depth := d.Between(1, len(shape))
	places := literal.Size(shape[:depth])
	chosen := d.Permutation(places)[:min(places, d.size())]
	if mayRepeat {
		chosen = d.list(d.size(), func() int { return d.Below(places) })
	}
	var codes []int
	for _, place := range chosen {
		for axis := range depth {
			codes = append(codes, place/literal.Size(shape[axis+1:depth])%shape[axis])
		}
	}
	batch := dice.Pick(d.Dice, []int{len(chosen)}, []int{len(chosen)}, []int{1, len(chosen)})
	return indexInput(d.index, slices.Concat(batch, []int{depth}), codes), slices.Concat(batch, shape[depth:])
}

// scattering draws a tensor, tuples, and updates for their slices.
func scattering(mayRepeat bool) func(*drawer) []Input {
	return func(d *drawer) []Input {
		if d.OneIn(4) {
			d.setText("bad_indices_policy", "IGNORE", "ERROR")
		}
		x := d.data(d.givenOr(1, anyRank, func() []int { return d.box(d.side()) })...)
		indices, selected := d.tuples(x.shape, mayRepeat)
		return []Input{x, indices, d.data(selected...)}
	}
}

func (d *drawer) gatherNd() []Input { return scattering(true)(d)[:2] }

func (d *drawer) scatterNd() []Input {
	inputs := scattering(true)(d)
	return []Input{inputs[1], inputs[2], d.vector(inputs[0].shape...)}
}
