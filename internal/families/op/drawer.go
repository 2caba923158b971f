package op

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A drawer draws the operands and attrs of one Call after another.
type drawer struct {
	dice.Dice
	subject spec.Description
	dtype   spec.DType // of the data
	index   spec.DType // of sizes, axes and positions, where the op leaves a choice
	edges   int        // how many of the edge values may occur
	attrs   pb.Attrs
	// needsGradient says that the call will be differentiated.
	needsGradient bool
	// isInProgram keeps to forms that shape inference takes, and makes rare those that few runtimes do,
	// since one such step spoils a whole program.
	isInProgram bool
	// given, if not nil, is the shape that the first operand to be drawn should have.
	given []int
}

const highestRank = 4

// dtypeAmong prefers the dtypes that the subject declares.
func (d *drawer) dtypeAmong(dtypes ...spec.DType) spec.DType {
	taken := slices.DeleteFunc(slices.Clone(dtypes), func(dtype spec.DType) bool { return !d.subject.TakesDType(dtype) })
	if len(taken) == 0 {
		return dtypes[0]
	}
	return dice.Pick(d.Dice, taken...)
}

// call takes the attrs that have been set since the last one.
func (d *drawer) call(op string, inputs ...Input) Call {
	c := NewCall(op, d.attrs, inputs...)
	d.attrs = nil
	return c
}

func (d *drawer) set(name string, value *pb.AttrValue) {
	if d.attrs == nil {
		d.attrs = pb.Attrs{}
	}
	d.attrs[name] = value
}

// seldom is OneIn for a form that few runtimes take.
func (d *drawer) seldom(n int) bool {
	if d.isInProgram {
		n *= 16
	}
	return d.OneIn(n)
}

// flag draws a bool attr.
func (d *drawer) flag(name string) bool {
	value := d.OneIn(2)
	d.set(name, pb.BoolAttr(value))
	return value
}

func (d *drawer) size() int { return dice.Pick(d.Dice, 2, 3, 1, 2, 3, 1, 2, 0) }

// list draws count numbers.
func (d *drawer) list(count int, draw func() int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = draw()
	}
	return numbers
}

// takeGiven returns the given shape, once, if its rank is in a range.
func (d *drawer) takeGiven(leastRank, mostRank int) ([]int, bool) {
	shape := d.given
	if shape == nil || len(shape) < leastRank || len(shape) > mostRank {
		return nil, false
	}
	d.given = nil
	return shape, true
}

// givenOr is takeGiven with another way to get a shape.
func (d *drawer) givenOr(leastRank, mostRank int, draw func() []int) []int {
	if shape, isGiven := d.takeGiven(leastRank, mostRank); isGiven {
		return shape
	}
	return draw()
}

const anyRank = math.MaxInt

// shape has at least this rank. Some vectors are long enough for SIMD kernels.
func (d *drawer) shape(leastRank int) []int {
	if shape, isGiven := d.takeGiven(leastRank, anyRank); isGiven {
		return shape
	}
	rank := max(leastRank, dice.Pick(d.Dice, 0, 1, 1, 2, 2, 2, 3, highestRank))
	if rank == 1 && d.OneIn(4) {
		return []int{d.Between(4, 35)}
	}
	shape := d.list(rank, d.size)
	if rank == highestRank {
		shape[d.Below(rank)] = 1
	}
	return shape
}

// narrowed returns a shape that broadcasts to this one.
func (d *drawer) narrowed(shape []int) []int {
	if d.OneIn(2) {
		return shape
	}
	shape = slices.Clone(shape[d.Below(len(shape)+1):])
	for axis := range shape {
		if d.OneIn(3) {
			shape[axis] = 1
		}
	}
	return shape
}

// spelled writes an axis or position from the front or from the end.
func (d *drawer) spelled(position, count int) int { return position - count*d.Below(2) }

// axes returns some distinct axes of a rank.
func (d *drawer) axes(rank int) []int {
	return lists.Map(d.Permutation(rank)[:d.Below(rank+1)], func(axis int) int { return d.spelled(axis, rank) })
}

func (d *drawer) data(shape ...int) Input { return d.dataOf(d.dtype, shape...) }

func (d *drawer) dataOf(dtype spec.DType, shape ...int) Input {
	edgy, lowest := d.edges > 0 && d.OneIn(2), dice.Pick(d.Dice, -7, -7, -7, 1)
	return Input{DType: dtype, shape: shape, codes: d.list(literal.Size(shape), func() int {
		if edgy && d.OneIn(2) {
			return literal.FirstEdge + d.Below(d.edges)
		}
		return d.Between(lowest, 8)
	})}
}

func indexInput(dtype spec.DType, shape, values []int) Input {
	return Input{DType: dtype, shape: shape, codes: values, isIndex: true}
}

func int32Input(value int) Input { return indexInput(spec.Int32, nil, []int{value}) }

func (d *drawer) scalar(value int) Input { return indexInput(d.index, nil, []int{value}) }

func (d *drawer) vector(values ...int) Input {
	return indexInput(d.index, []int{len(values)}, values)
}

// spoiled changes one literal's shape or one of its indices, which mostly makes
// the call invalid.
func (d *drawer) spoiled(c Call) Call {
	if len(c.Inputs) == 0 {
		return c
	}
	at := d.Below(len(c.Inputs))
	in := c.Inputs[at]
	switch rank := len(in.shape); {
	case in.IsHandle():
	case in.isIndex && len(in.codes) > 0 && !d.OneIn(3):
		in.codes = lists.With(in.codes, d.Below(len(in.codes)), d.Between(-5, 5))
	case rank == 0 || rank < highestRank && d.OneIn(4):
		in = in.reshaped(slices.Insert(slices.Clone(in.shape), d.Below(rank+1), d.size()))
	case d.OneIn(3):
		in = in.reshaped(lists.Without(in.shape, d.Below(rank)))
	default:
		in = in.reshaped(lists.With(in.shape, d.Below(rank), d.Below(4)))
	}
	c.Inputs = lists.With(c.Inputs, at, in)
	return c
}
