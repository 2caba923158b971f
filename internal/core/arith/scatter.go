package arith

// The ops whose indices are tuples, each of which names a slice of a tensor.

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

func registerScatters[T spec.Number]() {
	for op, combine := range map[string]func(a, b T) T{
		"TensorScatterAdd": plus[T],
		"TensorScatterSub": func(a, b T) T { return a - b },
		"TensorScatterMax": func(a, b T) T { return max(a, b) },
		"TensorScatterMin": func(a, b T) T { return min(a, b) },
	} {
		register[T](op, "T", indexedByTuples(scatter(combine)))
	}
	register[T]("ScatterNd", "T", indexedByTuples(scatterAmongZeros[T]))
}

// A tupleOp is told whether to pass over the tuples that name no slice.
type tupleOp func(in []spec.Tensor, ignoresBad bool) (spec.Tensor, error)

func indexedByTuples(op tupleOp) maker {
	return func(attrs Attrs) *Kernel {
		policy := string(attrs.Attr("bad_indices_policy").GetS())
		if !slices.Contains([]string{"", "DEFAULT", "ERROR", "IGNORE"}, policy) {
			return nil
		}
		return &Kernel{Variadic: func(in []spec.Tensor) (spec.Tensor, error) { return op(in, policy == "IGNORE") }}
	}
}

// nowhere is the start of a slice that a bad tuple names.
const nowhere = -1

// A selection is the slices that tuples name.
type selection struct {
	starts []int
	width  int   // of each
	shape  []int // of all of them together
}

func selectSlices(from []int, indices spec.Tensor, ignoresBad bool) (s selection, err error) {
	last := len(indices.Shape()) - 1
	if len(from) == 0 || last < 0 || indices.Shape()[last] > len(from) {
		return s, invalidError("indices of shape %v name no slices of shape %v", indices.Shape(), from)
	}
	depth, positions := indices.Shape()[last], Indices(indices)
	s.shape, s.width = slices.Concat(indices.Shape()[:last], from[depth:]), volume(from[depth:], false)
	count, err := spec.CountElements(indices.Shape()[:last])
	if err == nil {
		_, err = spec.CountElements(s.shape)
	}
	if err != nil {
		return s, err
	}
	if count > 0 && volume(from, false) == 0 {
		return s, invalidError("shape %v is empty, and has no slices", from)
	}
	s.starts = make([]int, count)
	for i := range s.starts {
		tuple := positions[i*depth:][:depth]
		if s.starts[i] = startOf(tuple, from, s.width); s.starts[i] == nowhere && !ignoresBad {
			return s, invalidError("shape %v has no position %v", from, tuple)
		}
	}
	return s, nil
}

func startOf(tuple, shape []int, width int) (start int) {
	for axis, position := range tuple {
		if position < 0 || position >= shape[axis] {
			return nowhere
		}
		start = start*shape[axis] + position
	}
	return start * width
}

func gatherNd[T spec.Element](in []spec.Tensor, ignoresBad bool) (spec.Tensor, error) {
	s, err := selectSlices(in[0].Shape(), in[1], ignoresBad)
	if err != nil {
		return spec.Dead, err
	}
	values, out := spec.Values[T](in[0]), make([]T, len(s.starts)*s.width)
	for i, start := range s.starts {
		if start != nowhere {
			copy(out[i*s.width:], values[start:][:s.width])
		}
	}
	return spec.NewTensor(s.shape, out), nil
}

// scatter combines slices of a tensor with updates, in the order of those. A vector of indices has
// a tuple in each element.
func scatter[T spec.Element](combine func(old, update T) T) tupleOp {
	return func(in []spec.Tensor, ignoresBad bool) (spec.Tensor, error) {
		x, indices, updates := in[0], in[1], in[2]
		if len(indices.Shape()) == 1 {
			indices = reshaped(indices, []int{indices.Size(), 1})
		}
		s, err := selectSlices(x.Shape(), indices, ignoresBad)
		if err != nil {
			return spec.Dead, err
		}
		if !slices.Equal(updates.Shape(), s.shape) {
			return invalid("the updates have shape %v, and their places %v", updates.Shape(), s.shape)
		}
		out := slices.Clone(spec.Values[T](x))
		for i, update := range spec.Values[T](updates) {
			if start := s.starts[i/s.width]; start != nowhere {
				out[start+i%s.width] = combine(out[start+i%s.width], update)
			}
		}
		return spec.NewTensor(x.Shape(), out), nil
	}
}

func scatterAmongZeros[T spec.Number](in []spec.Tensor, ignoresBad bool) (spec.Tensor, error) {
	sizes, err := vectors(in[2])
	if err != nil {
		return spec.Dead, err
	}
	zeros, err := Zeros(in[1].DType(), sizes[0])
	if err != nil {
		return spec.Dead, err
	}
	return scatter(plus[T])([]spec.Tensor{zeros, in[0], in[1]}, ignoresBad)
}
