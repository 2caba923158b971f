package generators

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// An opDrawer draws the operands and attrs of one OpCall after another.
type opDrawer struct {
	dice
	subject spec.Description
	dtype   spec.DType // of the data
	index   spec.DType // of sizes, axes and positions, where the op leaves a choice
	edges   int        // how many of the edge values may occur
	attrs   pb.Attrs
}

const highestRank = 4

// dtypeAmong prefers the dtypes that the subject declares.
func (d *opDrawer) dtypeAmong(dtypes ...spec.DType) spec.DType {
	taken := slices.DeleteFunc(slices.Clone(dtypes), func(dtype spec.DType) bool { return !d.subject.TakesDType(dtype) })
	if len(taken) == 0 {
		return dtypes[0]
	}
	return pick(d.dice, taken...)
}

// call takes the attrs that have been set since the last one.
func (d *opDrawer) call(op string, inputs ...Input) OpCall {
	c := newOpCall(op, d.attrs, inputs...)
	d.attrs = nil
	return c
}

func (d *opDrawer) set(name string, value *pb.AttrValue) {
	if d.attrs == nil {
		d.attrs = pb.Attrs{}
	}
	d.attrs[name] = value
}

// flag draws a bool attr.
func (d *opDrawer) flag(name string) bool {
	value := d.oneIn(2)
	d.set(name, pb.BoolAttr(value))
	return value
}

func (d *opDrawer) size() int { return pick(d.dice, 2, 3, 1, 2, 3, 1, 2, 0) }

// list draws count numbers.
func (d *opDrawer) list(count int, draw func() int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = draw()
	}
	return numbers
}

// shape has at least this rank. Some vectors are long enough for SIMD kernels.
func (d *opDrawer) shape(leastRank int) []int {
	rank := max(leastRank, pick(d.dice, 0, 1, 1, 2, 2, 2, 3, highestRank))
	if rank == 1 && d.oneIn(4) {
		return []int{d.between(4, 35)}
	}
	shape := d.list(rank, d.size)
	if rank == highestRank {
		shape[d.below(rank)] = 1
	}
	return shape
}

// narrowed returns a shape that broadcasts to this one.
func (d *opDrawer) narrowed(shape []int) []int {
	if d.oneIn(2) {
		return shape
	}
	shape = slices.Clone(shape[d.below(len(shape)+1):])
	for axis := range shape {
		if d.oneIn(3) {
			shape[axis] = 1
		}
	}
	return shape
}

// spelled writes an axis or position from the front or from the end.
func (d *opDrawer) spelled(position, count int) int { return position - count*d.below(2) }

func (d *opDrawer) permutation(count int) (order []int) {
	for i := range count {
		order = slices.Insert(order, d.below(i+1), i)
	}
	return order
}

// axes returns some distinct axes of a rank.
func (d *opDrawer) axes(rank int) []int {
	return mapSlice(d.permutation(rank)[:d.below(rank+1)], func(axis int) int { return d.spelled(axis, rank) })
}

func (d *opDrawer) data(shape ...int) Input { return d.dataOf(d.dtype, shape...) }

func (d *opDrawer) dataOf(dtype spec.DType, shape ...int) Input {
	edgy, lowest := d.edges > 0 && d.oneIn(2), pick(d.dice, -7, -7, -7, 1)
	return Input{DType: dtype, shape: shape, codes: d.list(elementCount(shape), func() int {
		if edgy && d.oneIn(2) {
			return firstEdge + d.below(d.edges)
		}
		return d.between(lowest, 8)
	})}
}

func indexInput(dtype spec.DType, shape, values []int) Input {
	return Input{DType: dtype, shape: shape, codes: values, isIndex: true}
}

func int32Input(value int) Input { return indexInput(spec.Int32, nil, []int{value}) }

func (d *opDrawer) scalar(value int) Input { return indexInput(d.index, nil, []int{value}) }

func (d *opDrawer) vector(values ...int) Input {
	return indexInput(d.index, []int{len(values)}, values)
}

// spoiled changes one literal's shape or one of its indices, which mostly makes
// the call invalid.
func (d *opDrawer) spoiled(c OpCall) OpCall {
	if len(c.Inputs) == 0 {
		return c
	}
	at := d.below(len(c.Inputs))
	in := c.Inputs[at]
	switch rank := len(in.shape); {
	case in.IsHandle():
	case in.isIndex && len(in.codes) > 0 && !d.oneIn(3):
		in.codes = with(in.codes, d.below(len(in.codes)), d.between(-5, 5))
	case rank == 0 || rank < highestRank && d.oneIn(4):
		in = in.reshaped(slices.Insert(slices.Clone(in.shape), d.below(rank+1), d.size()))
	case d.oneIn(3):
		in = in.reshaped(without(in.shape, d.below(rank)))
	default:
		in = in.reshaped(with(in.shape, d.below(rank), d.below(4)))
	}
	c.Inputs = with(c.Inputs, at, in)
	return c
}
