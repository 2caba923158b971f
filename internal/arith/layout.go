package arith

import (
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

// registerLayout adds the ops that move elements without computing on them.
func registerLayout[T spec.Element]() {
	for op, kernel := range map[string]Kernel{
		"Reshape":   {Binary: reshape[T]},
		"Fill":      {Binary: fill[T]},
		"Tile":      {Binary: tile[T]},
		"ConcatV2":  {Variadic: concat[T]},
		"ZerosLike": {Unary: zerosLike[T]},
		"ToBool":    {Unary: toBool},
	} {
		register[T](op, "T", fixed(kernel))
	}
	register[T]("Shape", "T", shapeOf)
}

func zerosLike[T spec.Element](x spec.Tensor) (spec.Tensor, error) {
	return spec.NewTensor(x.Shape(), make([]T, x.Size())), nil
}

func shapeOf(attrs Attrs) *Kernel {
	wide := attrs.Attr("out_type").GetType() == spec.Int64
	return &Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) {
		if wide {
			return spec.Vector(convert[int64](x.Shape())...), nil
		}
		if slices.ContainsFunc(x.Shape(), func(size int) bool { return size > math.MaxInt32 }) {
			return invalid("shape %v does not fit int32", x.Shape())
		}
		return spec.Vector(convert[int32](x.Shape())...), nil
	}}
}

func reshape[T spec.Element](x, sizes spec.Tensor) (spec.Tensor, error) {
	if len(sizes.Shape()) > 1 {
		return invalid("the new shape must be a vector, not of shape %v", sizes.Shape())
	}
	shape := indices(sizes)
	if unknown := slices.Index(shape, -1); unknown >= 0 {
		shape[unknown] = 1
		// Zeros that both shapes have would leave the unknown size open.
		skipZeros := slices.Contains(shape, 0)
		shape[unknown] = volume(x.Shape(), skipZeros) / max(1, volume(shape, skipZeros))
	}
	if count, err := spec.CountElements(shape); err != nil || count != x.Size() {
		return invalid("shape %v cannot be reshaped to %v", x.Shape(), indices(sizes))
	}
	return spec.NewTensor(shape, spec.Values[T](x)), nil
}

func volume(shape []int, skipZeros bool) int {
	count := 1
	for _, size := range shape {
		if size != 0 || !skipZeros {
			count *= size
		}
	}
	return count
}

func fill[T spec.Element](sizes, value spec.Tensor) (spec.Tensor, error) {
	if len(sizes.Shape()) > 1 || len(value.Shape()) > 1 || value.Size() != 1 {
		return invalid("needs a vector of sizes and one value, not shapes %v and %v", sizes.Shape(), value.Shape())
	}
	shape := indices(sizes)
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	return spec.NewTensor(shape, slices.Repeat(spec.Values[T](value), count)), nil
}

func tile[T spec.Element](x, multiples spec.Tensor) (spec.Tensor, error) {
	if !slices.Equal(multiples.Shape(), []int{len(x.Shape())}) {
		return invalid("shape %v needs one multiple per axis, not %v", x.Shape(), multiples)
	}
	shape := indices(multiples)
	for axis, size := range x.Shape() {
		if shape[axis] < 0 || size > 0 && shape[axis] > math.MaxInt/size {
			return invalid("shape %v cannot be tiled by %v", x.Shape(), multiples)
		}
		shape[axis] *= size
	}
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	values, out, inX := spec.Values[T](x), make([]T, count), newCursor(shape, x.Shape())
	for i := range out {
		out[i] = values[inX.next()]
	}
	return spec.NewTensor(shape, out), nil
}

func concat[T spec.Element](in []spec.Tensor) (spec.Tensor, error) {
	parts, last := in[:len(in)-1], in[len(in)-1]
	if len(last.Shape()) > 1 || last.Size() != 1 {
		return invalid("the axis must be a scalar, not of shape %v", last.Shape())
	}
	shape := slices.Clone(parts[0].Shape())
	axis, err := resolveAxis(indices(last)[0], len(shape))
	if err != nil {
		return spec.Dead, err
	}
	for _, part := range parts[1:] {
		other := part.Shape()
		if len(other) != len(shape) || !slices.Equal(other[:axis], shape[:axis]) || !slices.Equal(other[axis+1:], shape[axis+1:]) {
			return invalid("shapes %v and %v differ off axis %d", parts[0].Shape(), other, axis)
		}
		shape[axis] += other[axis]
	}
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	out, rows := make([]T, 0, count), volume(shape[:axis], false)
	for row := 0; len(out) < count; row++ {
		for _, part := range parts {
			width := part.Size() / rows
			out = append(out, spec.Values[T](part)[row*width:][:width]...)
		}
	}
	return spec.NewTensor(shape, out), nil
}

func rangeOf[T spec.Number](in []spec.Tensor) (spec.Tensor, error) {
	for _, bound := range in {
		if len(bound.Shape()) > 1 || bound.Size() != 1 {
			return invalid("start, limit and delta must be scalars, not of shape %v", bound.Shape())
		}
	}
	start, limit, delta := spec.Values[T](in[0])[0], spec.Values[T](in[1])[0], spec.Values[T](in[2])[0]
	if leadsThere := delta > 0 && start <= limit || delta < 0 && start >= limit; !leadsThere {
		return invalid("steps of %v do not lead from %v to %v", delta, start, limit)
	}
	steps := math.Ceil(float64((limit - start) / delta))
	if !isFloat[T]() {
		// Unsigned, because the span can overflow T.
		span, step := uint64(max(start, limit))-uint64(min(start, limit)), min(uint64(delta), -uint64(delta))
		steps = float64(span/step + min(1, span%step))
	}
	if math.IsNaN(steps) || steps > spec.MaxElements {
		return spec.Dead, spec.LimitErrorf("the range has more than %d elements", spec.MaxElements)
	}
	out := make([]T, int(steps))
	for i := range out {
		out[i] = start + T(i)*delta
	}
	return spec.Vector(out...), nil
}
