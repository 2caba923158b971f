package opmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A pattern is a shape with -1 for the sizes that are open, or nil if its rank is.
type pattern []int

func patternOf(t spec.Tensor) pattern { return append(pattern{}, t.Shape()...) }

func patternIn(shape *pb.TensorShapeProto) pattern {
	if shape.GetUnknownRank() {
		return nil
	}
	p := pattern{}
	for _, dim := range shape.GetDim() {
		p = append(p, int(dim.Size))
	}
	return p
}

// readPattern reads an element_shape operand.
func readPattern(t spec.Tensor) (pattern, bool) {
	sizes := arith.Indices(t)
	if t.IsScalar() {
		return nil, sizes[0] == -1
	}
	return append(pattern{}, sizes...), len(t.Shape()) == 1 && slices.Min(append(sizes, 0)) >= -1
}

func (p pattern) isShape() bool { return p != nil && !slices.Contains(p, -1) }

// and returns the pattern of the shapes that match both, or false if none does.
func (p pattern) and(q pattern) (pattern, bool) {
	switch {
	case p == nil:
		return q, true
	case q == nil:
		return p, true
	case len(p) != len(q):
		return nil, false
	}
	both := slices.Clone(p)
	for axis, size := range q {
		if both[axis] == -1 {
			both[axis] = size
		} else if size != -1 && size != both[axis] {
			return nil, false
		}
	}
	return both, true
}

func (p pattern) matches(shape []int) bool {
	_, ok := p.and(append(pattern{}, shape...))
	return ok
}
