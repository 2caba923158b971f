package program

// Reading and writing tensors by the counter of a loop.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// headerOver draws a counter over the positions of an axis of x, whose size it may ask for.
func (d *drawer) headerOver(x Operand, axis int) header {
	length := int(x.Type.dims[axis])
	h := d.indexHeader(length)
	if h.start == 0 && h.stride == 1 && h.trips == length && d.OneIn(2) {
		d.attempt(func() {
			if size := d.row(d.op("Shape", nil, x), 0, intConstant(axis), true); !d.isSpoilt {
				h.limit = &size
			}
		})
	}
	return h
}

// positions returns a vector that has a computed last element, after so many of one constant.
func (d *drawer) positions(before, constant int, last Operand) Operand {
	if last.Label == 0 {
		return intLiteral(append(slices.Repeat([]int{constant}, before), int(spec.Item[int32](last.Literal())))...)
	}
	return d.op("Pack", nil, append(slices.Repeat([]Operand{intConstant(constant)}, before), last)...)
}

// row returns x at one position of an axis. Only a subscript takes a position from the end.
func (d *drawer) row(x Operand, axis int, position Operand, isSubscript bool) Operand {
	if !isSubscript && d.OneIn(2) && d.Takes("GatherV2") {
		return d.op("GatherV2", nil, x, position, intConstant(axis))
	}
	var after Operand
	if position.Label == 0 {
		after = intConstant(int(spec.Item[int32](position.Literal())) + 1)
	} else {
		after = d.op("AddV2", nil, position, intConstant(1))
	}
	whole := pb.IntAttr(1<<axis - 1)
	masks := pb.Attrs{"begin_mask": whole, "end_mask": whole, "shrink_axis_mask": pb.IntAttr(1 << axis)}
	begin, end := d.positions(axis, 0, position), d.positions(axis, 0, after)
	return d.op("StridedSlice", masks, x, begin, end, d.positions(axis, 1, intConstant(1)))
}

// part returns some of x along an axis, which a position bounds.
func (d *drawer) part(x Operand, axis int, position Operand) Operand {
	bound, whole := d.positions(axis, 0, position), 1<<axis-1
	switch d.Below(3) {
	case 0:
		rest := intLiteral(make([]int, x.Type.Rank()-axis-1)...)
		if rest.Type.size() > 0 {
			bound = d.op("ConcatV2", nil, bound, rest, intConstant(0))
		}
		return d.op("Slice", nil, x, bound, intLiteral(lists.With(slices.Repeat([]int{-1}, x.Type.Rank()), axis, 1)...))
	case 1:
		masks := pb.Attrs{"begin_mask": pb.IntAttr(whole), "end_mask": pb.IntAttr(whole | 1<<axis)}
		return d.varyingOp("StridedSlice", masks, x, bound, bound, d.positions(axis, 1, intConstant(1)))
	}
	masks := pb.Attrs{"begin_mask": pb.IntAttr(whole | 1<<axis), "end_mask": pb.IntAttr(whole)}
	return d.varyingOp("StridedSlice", masks, x, bound, bound, d.positions(axis, 1, intConstant(1)))
}

// indexing reads a tensor by the counter, and gathers what it reads or writes it by the counter.
func (d *drawer) indexing() {
	x := d.tensor(1, 4)
	axis := dice.Pick(d.Dice, 0, d.Below(x.Type.Rank()))
	length, h := int(x.Type.dims[axis]), d.headerOver(x, axis)
	if d.OneIn(3) {
		d.writeByCounter(x, axis, h)
		return
	}
	isFromEnd := h.limit == nil && d.OneIn(5)
	if isFromEnd {
		h.start -= float64(length)
	}
	if h.trips == 0 { // the sample of the counter must be a position
		h.start = 0
	}
	sum := Constant(d.literal(x.Type.without(axis)))
	d.loop(loopPlan{header: h, carried: []Operand{sum}, next: func(i Operand, carried []Operand) []Operand {
		if !isFromEnd && !h.isLong() && d.OneIn(3) {
			return []Operand{d.mixed(carried[0], d.part(x, axis, i))}
		}
		return []Operand{d.mixed(carried[0], d.row(x, axis, i, isFromEnd))}
	}})
}

func (d *drawer) writeByCounter(x Operand, axis int, h header) {
	length := int(x.Type.dims[axis])
	d.require(!h.isLong() || x.Type.size() < 1000)
	buffer := x // which the loop also reads as it was
	if axis > 0 || d.OneIn(2) {
		shape := append([]int{length}, x.Type.without(axis).shape()...)
		buffer = Constant(d.literal(newType(x.Type.DType, shape...)))
	}
	d.loop(loopPlan{header: h, carried: []Operand{buffer}, next: func(i Operand, carried []Operand) []Operand {
		item := d.mixed(d.row(x, axis, i, false), i)
		if d.OneIn(4) {
			sizes := intLiteral(append([]int{length}, slices.Repeat([]int{1}, x.Type.Rank()-1)...)...)
			hot := d.op("OneHot", nil, i, intConstant(length), Constant(spec.Scalar(true)), Constant(spec.Scalar(false)))
			return []Operand{d.op("SelectV2", nil, d.op("Reshape", nil, hot, sizes), item, carried[0])}
		}
		place, update := d.op("Reshape", nil, i, intLiteral(1, 1)), d.op("ExpandDims", nil, item, intConstant(0))
		name := dice.Pick(d.Dice, "TensorScatterUpdate", "TensorScatterUpdate", "TensorScatterAdd")
		return []Operand{d.op(name, nil, carried[0], place, update)}
	}})
}
