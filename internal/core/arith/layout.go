package arith

import (
	"errors"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// registerLayout adds the ops that move elements without computing on them.
func registerLayout[T spec.Element]() {
	storages[spec.DTypeOf[T]()] = storageOf[T]{}
	for op, m := range map[string]maker{
		"Reshape":          fixed(Kernel{Binary: reshape}),
		"Fill":             fixed(Kernel{Binary: fill[T]}),
		"Tile":             fixed(Kernel{Binary: tile[T]}),
		"ConcatV2":         fixed(Kernel{Variadic: concat[T]}),
		"ZerosLike":        fixed(Kernel{Unary: ZerosLike}),
		"ToBool":           fixed(Kernel{Unary: toBool}),
		"ExpandDims":       fixed(Kernel{Binary: expandDims}),
		"Transpose":        fixed(Kernel{Binary: transpose}),
		"BroadcastTo":      fixed(Kernel{Binary: broadcastTo}),
		"ReverseV2":        fixed(Kernel{Binary: reverse}),
		"Pad":              fixed(Kernel{Variadic: pad[T]}),
		"PadV2":            fixed(Kernel{Variadic: pad[T]}),
		"SpaceToBatchND":   fixed(Kernel{Variadic: spaceToBatch[T]}),
		"BatchToSpaceND":   fixed(Kernel{Variadic: batchToSpace}),
		"MatrixBandPart":   fixed(Kernel{Variadic: bandPart[T]}),
		"MirrorPad":        mirrorPad,
		"OneHot":           oneHot[T],
		"SplitV":           splitBySizes,
		"Slice":            fixed(Kernel{Variadic: slice}),
		"Select":           fixed(Kernel{Variadic: selectRows}),
		"SelectV2":         fixed(Kernel{Variadic: selectElements}),
		"DynamicStitch":    fixed(Kernel{Variadic: stitch}),
		"Squeeze":          squeeze,
		"Pack":             pack,
		"Unpack":           unpack,
		"Split":            split,
		"StridedSlice":     stridedSlice,
		"StridedSliceGrad": stridedSliceGrad,
	} {
		register[T](op, "T", m)
	}
	register[T]("GatherV2", "Tparams", gather)
	register[T]("GatherNd", "Tparams", indexedByTuples(gatherNd[T]))
	register[T]("TensorScatterUpdate", "T", indexedByTuples(scatter(func(_, update T) T { return update })))
	registerMeasures(spec.DTypeOf[T]())
}

func reshape(x, sizes spec.Tensor) (spec.Tensor, error) {
	if len(sizes.Shape()) > 1 {
		return invalid("the new shape must be a vector, not of shape %v", sizes.Shape())
	}
	shape := Indices(sizes)
	if unknown := slices.Index(shape, -1); unknown >= 0 {
		shape[unknown] = 1
		// Zeros that both shapes have would leave the unknown size open.
		skipZeros := slices.Contains(shape, 0)
		shape[unknown] = volume(x.Shape(), skipZeros) / max(1, volume(shape, skipZeros))
	}
	count, err := spec.CountElements(shape)
	if err != nil && volume(shape, false) == x.Size() && errors.Is(err, spec.ErrLimit) {
		return spec.Dead, err
	}
	if err != nil || count != x.Size() {
		return invalid("shape %v cannot be reshaped to %v", x.Shape(), Indices(sizes))
	}
	return reshaped(x, shape), nil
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
	shape := Indices(sizes)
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
	shape := Indices(multiples)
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
	axis, err := resolveAxis(Indices(last)[0], len(shape))
	if err != nil {
		return spec.Dead, err
	}
	for _, part := range parts[1:] {
		if err := checkOffAxis(parts[0].Shape(), part.Shape(), axis); err != nil {
			return spec.Dead, err
		}
		if !lengthen(&shape[axis], part.Shape()[axis]) {
			return spec.Dead, limits.Elements.Passed()
		}
	}
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	out, rows := make([]T, 0, count), volume(shape[:axis], false)
	if rows > 1 { // each row would visit every empty part
		parts = slices.DeleteFunc(slices.Clone(parts), func(part spec.Tensor) bool { return part.Size() == 0 })
	}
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
	if math.IsNaN(steps) || steps > float64(limits.Elements.Get()) {
		return spec.Dead, limits.Elements.Passed()
	}
	out := make([]T, int(steps))
	for i := range out {
		out[i] = start + T(i)*delta
	}
	return spec.Vector(out...), nil
}
