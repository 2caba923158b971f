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
			kept, dropped, err := reducedShapes(x.Shape(), indices(axes))
			if err != nil {
				return spec.Dead, err
			}
			count, err := spec.CountElements(kept)
			if err != nil {
				return spec.Dead, err
			}
			out, inOut := slices.Repeat([]T{identity}, count), newCursor(x.Shape(), kept)
			for _, v := range spec.Values[T](x) {
				at := inOut.next()
				out[at] = f(out[at], v)
			}
			if keepDims {
				return spec.NewTensor(kept, out), nil
			}
			return spec.NewTensor(dropped, out), nil
		}}
	}
}

// reducedShapes returns shape with the axes set to 1, and with them removed.
func reducedShapes(shape, axes []int) (kept, dropped []int, err error) {
	reduced := make([]bool, len(shape))
	for _, axis := range axes {
		if axis, err = resolveAxis(axis, len(shape)); err != nil {
			return nil, nil, err
		}
		if reduced[axis] {
			return nil, nil, spec.Errorf(spec.InvalidArgument, "axes %v name axis %d twice", axes, axis)
		}
		reduced[axis] = true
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
