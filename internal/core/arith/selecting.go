package arith

// The ops that pick elements by their values or places.

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

// where lists the positions of the elements that are not zero or false.
func where[T spec.Element](x spec.Tensor) (spec.Tensor, error) {
	var found []int
	for i, v := range spec.Values[T](x) {
		if v != *new(T) {
			found = append(found, i)
		}
	}
	shape := []int{len(found), len(x.Shape())}
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	out, strides := make([]int64, 0, count), wholeView(x.Shape()).strides
	for _, at := range found {
		for axis, stride := range strides {
			out = append(out, int64(at/stride%x.Shape()[axis]))
		}
	}
	return spec.NewTensor(shape, out), nil
}

// descending orders positions by their values. Of equal ones the first comes first.
func descending[T spec.Number](values []T, positions []int) {
	slices.SortFunc(positions, func(i, j int) int { return cmp.Or(cmp.Compare(values[j], values[i]), i-j) })
}

// topK always sorts, which is one of the orders that sorted=false allows.
func topK[T spec.Number](attrs Attrs) *Kernel {
	indexType := attrs.Attr("index_type").GetType()
	return &Kernel{Many: func(in []spec.Tensor) ([]spec.Tensor, error) {
		x, last := in[0], len(in[0].Shape())-1
		if last < 0 || !in[1].IsScalar() {
			return nil, invalidError("needs rows and a scalar, not shapes %v and %v", x.Shape(), in[1].Shape())
		}
		k, width := Indices(in[1])[0], x.Shape()[last]
		if k < 0 || k > width || indexType == spec.Int16 && width > math.MaxInt16+1 {
			return nil, invalidError("rows of %d have no top %d, indexed by %s", width, k, spec.DTypeName(indexType))
		}
		var values []T
		var positions []int
		for row := range slices.Chunk(spec.Values[T](x), max(1, width)) {
			order := upTo(width)
			descending(row, order)
			for _, position := range order[:k] {
				values, positions = append(values, row[position]), append(positions, position)
			}
		}
		shape := withAxis(x.Shape()[:last], last, k)
		indices, err := IndexTensor(indexType, shape, positions)
		return []spec.Tensor{spec.NewTensor(shape, values), indices}, err
	}}
}

func oneHot[T spec.Element](attrs Attrs) *Kernel {
	written := int(attrs.Attr("axis").GetI())
	return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) {
		by, axis := in[0].Shape(), written
		if axis == -1 {
			axis = len(by)
		}
		if axis < 0 || axis > len(by) || !in[1].IsScalar() || !in[2].IsScalar() || !in[3].IsScalar() {
			return invalid("needs an axis from -1 to %d, and a scalar depth and values", len(by))
		}
		depth, inner := Indices(in[1])[0], volume(by[axis:], false)
		shape := withAxis(by, axis, depth)
		count, err := spec.CountElements(shape)
		if err != nil {
			return spec.Dead, err
		}
		on, out := spec.Values[T](in[2])[0], slices.Repeat(spec.Values[T](in[3]), count)
		for i, position := range Indices(in[0]) {
			if 0 <= position && position < depth {
				out[(i/inner*depth+position)*inner+i%inner] = on
			}
		}
		return spec.NewTensor(shape, out), nil
	}}
}

// bandPart keeps so many diagonals below and above the main one, or all if the number is negative.
func bandPart[T spec.Element](in []spec.Tensor) (spec.Tensor, error) {
	shape := in[0].Shape()
	if len(shape) < 2 || !in[1].IsScalar() || !in[2].IsScalar() {
		return invalid("needs matrices and two scalars, not shapes %v, %v and %v", shape, in[1].Shape(), in[2].Shape())
	}
	rows, columns := shape[len(shape)-2], shape[len(shape)-1]
	lower, upper := Indices(in[1])[0], Indices(in[2])[0]
	if lower > rows || upper > columns {
		return invalid("a %dx%d matrix has no band from %d below to %d above", rows, columns, lower, upper)
	}
	out := slices.Clone(spec.Values[T](in[0]))
	for i := range out {
		if above := i%columns - i/columns%rows; lower >= 0 && -above > lower || upper >= 0 && above > upper {
			out[i] = *new(T)
		}
	}
	return spec.NewTensor(shape, out), nil
}
