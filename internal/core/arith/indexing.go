package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// selectRows is Select, whose condition is a scalar, has an element per row or
// has the operands' shape.
func selectRows(in []spec.Tensor) (spec.Tensor, error) {
	condition, shape := in[0].Shape(), in[1].Shape()
	fits := len(condition) <= min(1, len(shape)) && slices.Equal(condition, shape[:len(condition)]) || slices.Equal(condition, shape)
	if !fits || !slices.Equal(shape, in[2].Shape()) {
		return invalid("a condition of shape %v cannot choose between shapes %v and %v", condition, shape, in[2].Shape())
	}
	if in[0].IsScalar() {
		return selectElements(in)
	}
	return selectElements([]spec.Tensor{reshaped(in[0], padded(condition, len(shape))), in[1], in[2]})
}

func selectElements(in []spec.Tensor) (spec.Tensor, error) {
	condition, x, y := in[0], in[1], in[2]
	if condition.IsScalar() && slices.Equal(x.Shape(), y.Shape()) {
		if spec.Item[bool](condition) {
			return x, nil
		}
		return y, nil
	}
	shape, operandsFit := broadcastShape(x.Shape(), y.Shape())
	shape, conditionFits := broadcastShape(shape, condition.Shape())
	if !operandsFit || !conditionFits {
		return invalid("shapes %v, %v and %v do not broadcast", condition.Shape(), x.Shape(), y.Shape())
	}
	s, err := allocating(x.DType(), shape)
	if err != nil {
		return spec.Dead, err
	}
	holds, offsets, firstOfY := spec.Values[bool](condition), make([]int, volume(shape, false)), x.Size()
	inCondition, inX, inY := newCursor(shape, condition.Shape()), newCursor(shape, x.Shape()), newCursor(shape, y.Shape())
	for i := range offsets {
		offsets[i] = firstOfY + inY.next()
		if at := inX.next(); holds[inCondition.next()] {
			offsets[i] = at
		}
	}
	return s.take(flatten(x, y), offsets, shape), nil
}

func gather(attrs Attrs) *Kernel {
	written := int(attrs.Attr("batch_dims").GetI())
	return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) {
		from, by, batchRank := in[0].Shape(), in[1].Shape(), written
		axis, err := scalarAxis(in[2], len(from))
		if err != nil {
			return spec.Dead, err
		}
		if batchRank < 0 {
			batchRank += len(by)
		}
		if batchRank < 0 || batchRank > min(axis, len(by)) || !slices.Equal(from[:batchRank], by[:batchRank]) {
			return invalid("shapes %v and %v do not share %d batch axes before axis %d", from, by, written, axis)
		}
		shape := slices.Concat(from[:axis], by[batchRank:], from[axis+1:])
		s, err := allocating(in[0].DType(), shape)
		if err != nil {
			return spec.Dead, err
		}
		positions, perBatch := Indices(in[1]), volume(by[batchRank:], false)
		rowsPerBatch, inner := volume(from[batchRank:axis], false), volume(from[axis+1:], false)
		offsets := make([]int, 0, volume(shape, false))
		for row := 0; len(offsets) < cap(offsets); row++ {
			for _, position := range positions[row/rowsPerBatch*perBatch:][:perBatch] {
				if position < 0 || position >= from[axis] {
					return invalid("axis %d of shape %v has no position %d", axis, from, position)
				}
				for i := range inner {
					offsets = append(offsets, (row*from[axis]+position)*inner+i)
				}
			}
		}
		return s.take(in[0], offsets, shape), nil
	}}
}

// rowShapeUnder returns the shape of the part of data that each index stands for.
func rowShapeUnder(indices, data spec.Tensor) ([]int, error) {
	rank := len(indices.Shape())
	if rank > len(data.Shape()) || !slices.Equal(data.Shape()[:rank], indices.Shape()) {
		return nil, invalidError("shape %v does not start with that of its indices, %v", data.Shape(), indices.Shape())
	}
	return data.Shape()[rank:], nil
}

// stitch is DynamicStitch. The last row with an index wins, and a row that no
// index names is zero.
func stitch(in []spec.Tensor) (spec.Tensor, error) {
	indices, data := in[:len(in)/2], in[len(in)/2:]
	var rowShape []int
	for i := range data {
		shape, err := rowShapeUnder(indices[i], data[i])
		if err != nil {
			return spec.Dead, err
		}
		if i > 0 && !slices.Equal(shape, rowShape) {
			return invalid("rows of shapes %v and %v cannot be merged", rowShape, shape)
		}
		rowShape = shape
	}
	rows, height := Indices(flatten(indices...)), 0
	for _, row := range rows {
		if row < 0 {
			return invalid("index %d is negative", row)
		}
		height = max(height, row+1)
	}
	shape, width := withAxis(rowShape, 0, height), volume(rowShape, false)
	s, err := allocating(data[0].DType(), shape)
	if err != nil {
		return spec.Dead, err
	}
	offsets := make([]int, len(rows)*width)
	for i := range offsets {
		offsets[i] = rows[i/width]*width + i%width
	}
	return s.put(flatten(data...), offsets, shape), nil
}

// segmentSum is UnsortedSegmentSum, which drops the rows with a negative id.
func segmentSum[T spec.Number](in []spec.Tensor) (spec.Tensor, error) {
	rowShape, err := rowShapeUnder(in[1], in[0])
	if err != nil {
		return spec.Dead, err
	}
	if !in[2].IsScalar() {
		return invalid("the number of segments must be a scalar, not of shape %v", in[2].Shape())
	}
	shape, width := withAxis(rowShape, 0, Indices(in[2])[0]), volume(rowShape, false)
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	out, ids := make([]T, count), Indices(in[1])
	for i, v := range spec.Values[T](in[0]) {
		switch id := ids[i/width]; {
		case id >= shape[0]:
			return invalid("there is no segment %d among %d", id, shape[0])
		case id >= 0:
			out[id*width+i%width] += v
		}
	}
	return spec.NewTensor(shape, out), nil
}
