package arith

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/tfconform/conform/spec"
)

func slice(in []spec.Tensor) (spec.Tensor, error) {
	lists, err := vectors(in[1:]...)
	if err != nil {
		return spec.Dead, err
	}
	shape, begins, sizes := in[0].Shape(), lists[0], lists[1]
	if len(begins) != len(shape) || len(sizes) != len(shape) {
		return invalid("shape %v needs one begin and size per axis, not %v and %v", shape, begins, sizes)
	}
	v := wholeView(shape)
	for axis, begin := range begins {
		size := sizes[axis]
		if size == -1 {
			size = shape[axis] - begin
		}
		if begin < 0 || size < 0 || size > shape[axis]-begin {
			return invalid("shape %v has no slice of size %v at %v", shape, sizes, begins)
		}
		v.narrow(axis, begin, size, 1)
	}
	return v.read(in[0]), nil
}

// A mask has a bit for each entry of a strided slice.
type mask uint32

func (m mask) has(entry int) bool { return m>>entry&1 != 0 }

type sliceMasks struct{ begin, end, ellipsis, newAxis, shrink mask }

func masksOf(attrs Attrs) sliceMasks {
	read := func(name string) mask { return mask(attrs.Attr(name).GetI()) }
	return sliceMasks{read("begin_mask"), read("end_mask"), read("ellipsis_mask"), read("new_axis_mask"), read("shrink_axis_mask")}
}

// resolve returns the elements that begin, end and strides select from shape,
// and the shape of the result.
func (m sliceMasks) resolve(shape []int, bounds []spec.Tensor) (v view, result []int, err error) {
	lists, err := vectors(bounds...)
	if err != nil {
		return v, nil, err
	}
	begins, ends, steps := lists[0], lists[1], lists[2]
	entries := len(steps)
	if len(begins) != entries || len(ends) != entries || entries >= 32 {
		return v, nil, invalidError("begin %v, end %v and strides %v need one length, below 32", begins, ends, steps)
	}
	if bits.OnesCount32(uint32(m.ellipsis)) > 1 {
		return v, nil, invalidError("the slice has several ellipses")
	}
	indexing := entries - bits.OnesCount32(uint32((m.ellipsis|m.newAxis)&(1<<entries-1)))
	if indexing > len(shape) {
		return v, nil, invalidError("shape %v has fewer than %d axes", shape, indexing)
	}
	v, axis := wholeView(shape), 0
	for i, step := range steps {
		switch {
		case m.ellipsis.has(i):
			result = append(result, shape[axis:][:len(shape)-indexing]...)
			axis += len(shape) - indexing
			continue
		case m.newAxis.has(i):
			result = append(result, 1)
			continue
		case step == 0 || step < 0 && m.shrink.has(i):
			return v, nil, invalidError("entry %d cannot have stride %d", i, step)
		case m.shrink.has(i):
			if begins[i] < -shape[axis] || begins[i] >= shape[axis] {
				return v, nil, invalidError("axis %d of shape %v has no position %d", axis, shape, begins[i])
			}
			v.narrow(axis, (begins[i]+shape[axis])%shape[axis], 1, 1)
		default:
			begin, size := span(shape[axis], begins[i], ends[i], step, m.begin.has(i), m.end.has(i))
			v.narrow(axis, begin, size, step)
			result = append(result, size)
		}
		axis++
	}
	return v, append(result, shape[axis:]...), nil
}

// span applies Python's rules for begin:end:step to an axis of this length.
func span(length, begin, end, step int, noBegin, noEnd bool) (first, size int) {
	first, last := 0, length
	if step < 0 {
		first, last = length-1, -1
	}
	low, high := min(first, last), max(first, last)
	clamp := func(position int) int {
		if position < 0 {
			position += length
		}
		return min(max(position, low), high)
	}
	if !noBegin {
		first = clamp(begin)
	}
	if !noEnd {
		last = clamp(end)
	}
	if first == last || (last < first) != (step < 0) {
		return 0, 0
	}
	return first, (last-first-cmp.Compare(step, 0))/step + 1
}

func stridedSlice(attrs Attrs) *Kernel {
	masks := masksOf(attrs)
	return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) {
		v, shape, err := masks.resolve(in[0].Shape(), in[1:])
		if err != nil {
			return spec.Dead, err
		}
		return storages[in[0].DType()].take(in[0], v.offsets(), shape), nil
	}}
}

func stridedSliceGrad(attrs Attrs) *Kernel {
	masks := masksOf(attrs)
	return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) {
		lists, err := vectors(in[0])
		if err != nil {
			return spec.Dead, err
		}
		whole, dy := lists[0], in[4]
		s, err := allocating(dy.DType(), whole)
		if err != nil {
			return spec.Dead, err
		}
		v, shape, err := masks.resolve(whole, in[1:4])
		if err != nil {
			return spec.Dead, err
		}
		if !slices.Equal(shape, dy.Shape()) {
			return invalid("the slice has shape %v, but its gradient %v", shape, dy.Shape())
		}
		return s.put(dy, v.offsets(), whole), nil
	}}
}
