package op

import (
	"slices"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func (d *drawer) one() []Input { return []Input{d.data(d.shape(0)...)} }

func (d *drawer) cast() []Input {
	d.set("DstT", pb.TypeAttr(d.dtypeAmong(optable.Plain...)))
	d.set("Truncate", pb.BoolAttr(d.seldom(2)))
	return d.one()
}

func (d *drawer) two() []Input {
	if shape, isGiven := d.takeGiven(0, anyRank); isGiven {
		other := dice.Pick(d.Dice,
			d.narrowed(shape), d.narrowed(shape), d.widened(shape), d.narrowed(d.widened(shape)), nil)
		inputs := []Input{d.data(shape...), d.data(other...)}
		return lists.Map(d.Permutation(2), func(at int) Input { return inputs[at] })
	}
	shape := d.shape(0)
	return []Input{d.data(d.narrowed(shape)...), d.data(d.narrowed(shape)...)}
}

// widened returns a shape to which this one broadcasts.
func (d *drawer) widened(shape []int) []int {
	shape = slices.Concat(d.list(d.Below(2), func() int { return dice.Pick(d.Dice, 1, 1, 2, 3) }), shape)
	for axis, size := range shape {
		if size == 1 {
			shape[axis] = d.side()
		}
	}
	return shape
}

func (d *drawer) equal() []Input {
	d.flag("incompatible_shape_error")
	return d.two()
}

// alike draws count operands of one shape.
func (d *drawer) alike(count int, shape []int) []Input {
	inputs := make([]Input, count)
	for i := range inputs {
		inputs[i] = d.data(shape...)
	}
	return inputs
}

func (d *drawer) pair() []Input { return d.alike(2, d.shape(0)) }

func (d *drawer) terms() []Input { return d.alike(dice.Pick(d.Dice, 2, 3, 1, 10), d.shape(0)) }

// channels draws a data_format, and returns the size of the axis that it names.
func (d *drawer) channels(shape []int) int {
	if (len(shape) > 2 || !d.isInProgram) && d.OneIn(2) {
		d.set("data_format", pb.StringAttr("NCHW"))
		return shape[1]
	}
	return shape[len(shape)-1]
}

func (d *drawer) biasAdd() []Input {
	shape := d.shape(2)
	return []Input{d.data(shape...), d.data(d.channels(shape))}
}

func (d *drawer) biasAddGrad() []Input { return d.biasAdd()[:1] }

func (d *drawer) reduce() []Input {
	d.flag("keep_dims")
	shape := d.shape(0)
	axes := d.vector(d.axes(len(shape))...)
	if len(axes.codes) == 1 && d.OneIn(2) {
		axes.shape = nil
	}
	return []Input{d.data(shape...), axes}
}

// axis draws an axis of a rank, and returns it with one of its spellings.
func (d *drawer) axis(rank int) (axis, written int) {
	axis = d.Below(rank)
	return axis, d.spelled(axis, rank)
}

func (d *drawer) argExtreme() []Input {
	d.set("output_type", pb.TypeAttr(d.dtypeAmong(optable.Indices...)))
	shape := d.shape(1)
	_, axis := d.axis(len(shape))
	return []Input{d.data(shape...), d.scalar(axis)}
}

// argMax has narrow indices too.
func (d *drawer) argMax() []Input {
	d.index = d.dtypeAmong(d.index, spec.Int16)
	inputs := d.argExtreme()
	d.set("output_type", pb.TypeAttr(d.dtypeAmong(spec.Int32, spec.Int64, spec.Int16, spec.Uint16)))
	return inputs
}

// positions draws a tensor of indices from lowest up to a limit.
func (d *drawer) positions(dtype spec.DType, shape []int, lowest, limit int) Input {
	return indexInput(dtype, shape, d.list(literal.Size(shape), func() int { return d.Between(lowest, max(lowest, limit-1)) }))
}

func (d *drawer) segmentSum() []Input {
	shape, segments := d.shape(0), d.Below(4)
	ids := d.positions(d.dtypeAmong(optable.Indices...), shape[:d.Below(len(shape)+1)], -1, segments)
	return []Input{d.data(shape...), ids, d.scalar(segments)}
}

// factors draws batches of matrices that can be multiplied.
func (d *drawer) factors(transposeA, transposeB string, batchA, batchB []int) []Input {
	if shape, isGiven := d.takeGiven(2, anyRank); isGiven {
		return d.factorsWith(shape, transposeA, transposeB)
	}
	inner := d.size()
	a, b := []int{d.size(), inner}, []int{inner, d.size()}
	if d.flag(transposeA) {
		slices.Reverse(a)
	}
	if d.flag(transposeB) {
		slices.Reverse(b)
	}
	return []Input{d.data(slices.Concat(batchA, a)...), d.data(slices.Concat(batchB, b)...)}
}

// factorsWith is factors where either has a given shape.
func (d *drawer) factorsWith(shape []int, transposeA, transposeB string) []Input {
	batch, matrix := shape[:len(shape)-2], shape[len(shape)-2:]
	transposed, given := []bool{d.flag(transposeA), d.flag(transposeB)}, dice.Pick(d.Dice, 0, 0, 1)
	innerAxis := func(operand int) int {
		if transposed[operand] {
			return operand
		}
		return 1 - operand
	}
	// A square factor hides a mistaken transpose from shape inference.
	inner := matrix[innerAxis(given)]
	outer := dice.Pick(d.Dice, d.side(), d.side(), min(inner, 40), min(matrix[1-innerAxis(given)], 40))
	other := lists.With([]int{outer, outer}, innerAxis(1-given), inner)
	inputs := []Input{d.data(shape...), d.data(slices.Concat(d.narrowed(batch), other)...)}
	return []Input{inputs[given], inputs[1-given]}
}

func (d *drawer) matMul() []Input {
	d.flag("grad_a")
	d.flag("grad_b")
	return d.factors("transpose_a", "transpose_b", nil, nil)
}

func (d *drawer) batch() []int {
	d.flag("grad_x")
	d.flag("grad_y")
	return d.list(d.Below(3), d.size)
}

func (d *drawer) batchMatMul() []Input {
	batch := d.batch()
	return d.factors("adj_x", "adj_y", batch, batch)
}

func (d *drawer) broadcastMatMul() []Input {
	batch := d.batch()
	return d.factors("adj_x", "adj_y", d.narrowed(batch), d.narrowed(batch))
}

func (d *drawer) rangeBounds() []Input {
	bounds := d.alike(3, nil)
	if start, limit, delta := bounds[0].codes[0], bounds[1].codes[0], bounds[2].codes[0]; (limit-start)*delta < 0 && !d.OneIn(4) {
		bounds[0], bounds[1] = bounds[1], bounds[0]
	}
	return bounds
}

func (d *drawer) measure() []Input {
	d.set("out_type", pb.TypeAttr(d.index))
	return d.one()
}

func (d *drawer) measureSeveral() (inputs []Input) {
	for range d.Between(1, 3) {
		inputs = append(inputs, d.measure()...)
	}
	return inputs
}

func (d *drawer) twoShapes() []Input {
	shape := d.shape(0)
	return []Input{d.vector(d.narrowed(shape)...), d.vector(d.narrowed(shape)...)}
}

func (d *drawer) invertPermutation() []Input {
	return []Input{d.vector(d.Permutation(d.Below(6))...)}
}

// parts draws shapes that can be concatenated, and the axis along which.
func (d *drawer) parts() (shapes [][]int, written int) {
	isGiven := d.given != nil
	shape := d.shape(1)
	axis, written := d.axis(len(shape))
	for range d.Between(2, 3) {
		shapes = append(shapes, lists.With(shape, axis, d.size()))
	}
	if isGiven {
		shapes[d.Below(len(shapes))] = shape
	}
	return shapes, written
}

func (d *drawer) concatOffset() []Input {
	shapes, axis := d.parts()
	vectors := lists.Map(shapes, func(shape []int) Input { return d.vector(shape...) })
	return append([]Input{int32Input(axis)}, vectors...)
}
