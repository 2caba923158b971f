package generators

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func (d *opDrawer) one() []Input { return []Input{d.data(d.shape(0)...)} }

func (d *opDrawer) cast() []Input {
	d.set("DstT", pb.TypeAttr(d.dtypeAmong(plainDTypes...)))
	d.flag("Truncate")
	return d.one()
}

func (d *opDrawer) two() []Input {
	shape := d.shape(0)
	return []Input{d.data(d.narrowed(shape)...), d.data(d.narrowed(shape)...)}
}

func (d *opDrawer) equal() []Input {
	d.flag("incompatible_shape_error")
	return d.two()
}

// alike draws count operands of one shape.
func (d *opDrawer) alike(count int, shape []int) []Input {
	inputs := make([]Input, count)
	for i := range inputs {
		inputs[i] = d.data(shape...)
	}
	return inputs
}

func (d *opDrawer) pair() []Input { return d.alike(2, d.shape(0)) }

func (d *opDrawer) terms() []Input { return d.alike(pick(d.dice, 2, 3, 1, 10), d.shape(0)) }

// channels draws a data_format, and returns the size of the axis that it names.
func (d *opDrawer) channels(shape []int) int {
	if d.oneIn(2) {
		d.set("data_format", pb.StringAttr("NCHW"))
		return shape[1]
	}
	return shape[len(shape)-1]
}

func (d *opDrawer) biasAdd() []Input {
	shape := d.shape(2)
	return []Input{d.data(shape...), d.data(d.channels(shape))}
}

func (d *opDrawer) biasAddGrad() []Input { return d.biasAdd()[:1] }

func (d *opDrawer) reduce() []Input {
	d.flag("keep_dims")
	shape := d.shape(0)
	axes := d.vector(d.axes(len(shape))...)
	if len(axes.codes) == 1 && d.oneIn(2) {
		axes.shape = nil
	}
	return []Input{d.data(shape...), axes}
}

// axis draws an axis of a rank, and returns it with one of its spellings.
func (d *opDrawer) axis(rank int) (axis, written int) {
	axis = d.below(rank)
	return axis, d.spelled(axis, rank)
}

func (d *opDrawer) argExtreme() []Input {
	d.set("output_type", pb.TypeAttr(d.dtypeAmong(indexDTypes...)))
	shape := d.shape(1)
	_, axis := d.axis(len(shape))
	return []Input{d.data(shape...), d.scalar(axis)}
}

// argMax has narrow indices too.
func (d *opDrawer) argMax() []Input {
	d.index = d.dtypeAmong(d.index, spec.Int16)
	inputs := d.argExtreme()
	d.set("output_type", pb.TypeAttr(d.dtypeAmong(spec.Int32, spec.Int64, spec.Int16, spec.Uint16)))
	return inputs
}

// positions draws a tensor of indices from lowest up to a limit.
func (d *opDrawer) positions(dtype spec.DType, shape []int, lowest, limit int) Input {
	return indexInput(dtype, shape, d.list(elementCount(shape), func() int { return d.between(lowest, max(lowest, limit-1)) }))
}

func (d *opDrawer) segmentSum() []Input {
	shape, segments := d.shape(0), d.below(4)
	ids := d.positions(d.dtypeAmong(indexDTypes...), shape[:d.below(len(shape)+1)], -1, segments)
	return []Input{d.data(shape...), ids, d.scalar(segments)}
}

// factors draws batches of matrices that can be multiplied.
func (d *opDrawer) factors(transposeA, transposeB string, batchA, batchB []int) []Input {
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

func (d *opDrawer) matMul() []Input {
	d.flag("grad_a")
	d.flag("grad_b")
	return d.factors("transpose_a", "transpose_b", nil, nil)
}

func (d *opDrawer) batch() []int {
	d.flag("grad_x")
	d.flag("grad_y")
	return d.list(d.below(3), d.size)
}

func (d *opDrawer) batchMatMul() []Input {
	batch := d.batch()
	return d.factors("adj_x", "adj_y", batch, batch)
}

func (d *opDrawer) broadcastMatMul() []Input {
	batch := d.batch()
	return d.factors("adj_x", "adj_y", d.narrowed(batch), d.narrowed(batch))
}

func (d *opDrawer) rangeBounds() []Input {
	bounds := d.alike(3, nil)
	if start, limit, delta := bounds[0].codes[0], bounds[1].codes[0], bounds[2].codes[0]; (limit-start)*delta < 0 && !d.oneIn(4) {
		bounds[0], bounds[1] = bounds[1], bounds[0]
	}
	return bounds
}

func (d *opDrawer) measure() []Input {
	d.set("out_type", pb.TypeAttr(d.index))
	return d.one()
}

func (d *opDrawer) measureSeveral() (inputs []Input) {
	for range d.between(1, 3) {
		inputs = append(inputs, d.measure()...)
	}
	return inputs
}

func (d *opDrawer) twoShapes() []Input {
	shape := d.shape(0)
	return []Input{d.vector(d.narrowed(shape)...), d.vector(d.narrowed(shape)...)}
}

func (d *opDrawer) invertPermutation() []Input {
	return []Input{d.vector(d.permutation(d.below(6))...)}
}

// parts draws shapes that can be concatenated, and the axis along which.
func (d *opDrawer) parts() (shapes [][]int, written int) {
	shape := d.shape(1)
	axis, written := d.axis(len(shape))
	for range d.between(2, 3) {
		shapes = append(shapes, with(shape, axis, d.size()))
	}
	return shapes, written
}

func (d *opDrawer) concatOffset() []Input {
	shapes, axis := d.parts()
	return append([]Input{int32Input(axis)}, mapSlice(shapes, func(shape []int) Input { return d.vector(shape...) })...)
}
