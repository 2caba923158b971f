package arith

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tfconform/conform/spec"
)

func registerReductions[T spec.Number]() {
	lowest, highest := extremes[T]()
	register[T]("Sum", "T", reduction(0, func(a, b T) T { return a + b }))
	register[T]("Prod", "T", reduction(1, func(a, b T) T { return a * b }))
	register[T]("Max", "T", reduction(lowest, func(a, b T) T { return max(a, b) }))
	register[T]("Min", "T", reduction(highest, func(a, b T) T { return min(a, b) }))
	register[T]("Cumsum", "T", cumsum[T])
	register[T]("ArgMax", "T", argExtreme[T](true))
	register[T]("ArgMin", "T", argExtreme[T](false))
	switch {
	case isFloat[T]():
		register[T]("Mean", "T", mean[T, T])
	case lowest < 0:
		register[T]("Mean", "T", mean[T, int64])
	default:
		register[T]("Mean", "T", mean[T, uint64])
	}
}

func isFloat[T spec.Number]() bool { return T(1)/2 != 0 }

func extremes[T spec.Number]() (lowest, highest T) {
	if isFloat[T]() {
		return T(math.Inf(-1)), T(math.Inf(1))
	}
	if lowest-1 < 0 {
		lowest = T(uint64(1) << (8*unsafe.Sizeof(lowest) - 1))
	}
	return lowest, lowest - 1
}

func reduction[T spec.Element](identity T, f func(a, b T) T) maker {
	return func(attrs Attrs) *Kernel {
		keepDims := attrs.Attr("keep_dims").GetB()
		return &Kernel{Binary: func(x, axes spec.Tensor) (spec.Tensor, error) {
			return reduce(x, Indices(axes), keepDims, identity, f)
		}}
	}
}

func reduce[T, Total spec.Element](x spec.Tensor, axes []int, keepDims bool, identity Total, f func(Total, T) Total) (spec.Tensor, error) {
	kept, dropped, err := reducedShapes(x.Shape(), axes)
	if err != nil {
		return spec.Dead, err
	}
	count, err := spec.CountElements(kept)
	if err != nil {
		return spec.Dead, err
	}
	out, inOut := slices.Repeat([]Total{identity}, count), newCursor(x.Shape(), kept)
	for _, v := range spec.Values[T](x) {
		at := inOut.next()
		out[at] = f(out[at], v)
	}
	if keepDims {
		return spec.NewTensor(kept, out), nil
	}
	return spec.NewTensor(dropped, out), nil
}

// mean sums in Total, so that narrow integers do not overflow.
func mean[T, Total spec.Number](attrs Attrs) *Kernel {
	keepDims := attrs.Attr("keep_dims").GetB()
	return &Kernel{Binary: func(x, axes spec.Tensor) (spec.Tensor, error) {
		sums, err := reduce(x, Indices(axes), keepDims, 0, func(sum Total, v T) Total { return sum + Total(v) })
		if err != nil {
			return spec.Dead, err
		}
		terms := x.Size() / max(1, sums.Size())
		if !isFloat[T]() {
			terms = max(1, terms)
		}
		return unary(func(sum Total) T { return T(sum / Total(terms)) }).Unary(sums)
	}}
}

func cumsum[T spec.Number](attrs Attrs) *Kernel {
	isExclusive, isReversed := attrs.Attr("exclusive").GetB(), attrs.Attr("reverse").GetB()
	return &Kernel{Binary: func(x, dimension spec.Tensor) (spec.Tensor, error) {
		axis, err := scalarAxis(dimension, len(x.Shape()))
		if err != nil || x.Size() == 0 {
			return x, err
		}
		values, out := spec.Values[T](x), make([]T, x.Size())
		size, inner := x.Shape()[axis], volume(x.Shape()[axis+1:], false)
		for line := range len(values) / size {
			at, step := line/inner*size*inner+line%inner, inner
			if isReversed {
				at, step = at+(size-1)*inner, -inner
			}
			for sum, i := T(0), 0; i < size; i, at = i+1, at+step {
				out[at] = sum
				if sum += values[at]; !isExclusive {
					out[at] = sum
				}
			}
		}
		return spec.NewTensor(x.Shape(), out), nil
	}}
}

// argExtreme finds the first largest or smallest element, passing over NaNs.
func argExtreme[T spec.Number](largest bool) maker {
	worst, highest := extremes[T]()
	if !largest {
		worst = highest
	}
	return func(attrs Attrs) *Kernel {
		dtype := attrs.Attr("output_type").GetType()
		return &Kernel{Binary: func(x, dimension spec.Tensor) (spec.Tensor, error) {
			shape := x.Shape()
			axis, err := scalarAxis(dimension, len(shape))
			if err != nil {
				return spec.Dead, err
			}
			if shape[axis] == 0 {
				return invalid("axis %d of shape %v is empty", axis, shape)
			}
			values, size, inner := spec.Values[T](x), shape[axis], volume(shape[axis+1:], false)
			found := make([]int, len(values)/size)
			for i := range found {
				best := worst
				for j := range size {
					if v := values[(i/inner*size+j)*inner+i%inner]; largest && v > best || !largest && v < best {
						best, found[i] = v, j
					}
				}
			}
			return IndexTensor(dtype, withoutAxis(shape, axis), found)
		}}
	}
}

// reducedShapes returns shape with the axes set to 1, and with them removed.
func reducedShapes(shape, axes []int) (kept, dropped []int, err error) {
	reduced, err := markDistinctAxes(axes, len(shape))
	if err != nil {
		return nil, nil, err
	}
	kept = slices.Clone(shape)
	for axis, size := range shape {
		if reduced[axis] {
			kept[axis] = 1
		} else {
			dropped = append(dropped, size)
		}
	}
	return kept, dropped, nil
}

func resolveAxis(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, spec.Errorf(spec.InvalidArgument, "a tensor of rank %d has no axis %d", rank, axis)
	}
	return (axis + rank) % rank, nil
}

func scalarAxis(axis spec.Tensor, rank int) (int, error) {
	if !axis.IsScalar() {
		return 0, invalidError("the axis must be a scalar, not of shape %v", axis.Shape())
	}
	return resolveAxis(Indices(axis)[0], rank)
}
