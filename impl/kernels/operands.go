package kernels

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// content returns what a resource or variant holds, which must be a C.
func content[C any](handle spec.Tensor, kind string) (C, error) {
	c, ok := handle.Elements().(C)
	if !ok {
		return c, invalid("the %v is not %s", handle, kind)
	}
	return c, nil
}

func scalarInt(t spec.Tensor, role string) (int, error) {
	if !t.IsScalar() {
		return 0, invalid("the %s must be a scalar, not of shape %v", role, t.Shape())
	}
	return int(spec.Item[int32](t)), nil
}

// scalarLength reads how many items a container is to have.
func scalarLength(t spec.Tensor) (int, error) {
	length, err := scalarInt(t, "length")
	if err == nil && length < 0 {
		err = invalid("the length %d is negative", length)
	}
	return length, err
}

func checkDType(holder string, holds, used spec.DType) error {
	if holds != used {
		return invalid("the %s holds %s, not %s", holder, spec.DTypeName(holds), spec.DTypeName(used))
	}
	return nil
}

// indexedRows splits values into a row for each of the indices.
func indexedRows(indices, values spec.Tensor) ([]int, []spec.Tensor, error) {
	rows, err := arith.Rows(values)
	if err == nil && indices.Size() != len(rows) {
		err = invalid("there are %d indices for %d rows", indices.Size(), len(rows))
	}
	return arith.Indices(indices), rows, err
}

func checkVector(indices spec.Tensor) error {
	if len(indices.Shape()) != 1 {
		return invalid("the indices must be a vector, not of shape %v", indices.Shape())
	}
	return nil
}

// zeros is what an item that was never set reads as.
func zeros(dtype spec.DType, shape []int) (spec.Tensor, error) {
	if dtype == spec.Variant && len(shape) == 0 {
		return spec.Opaque(spec.Variant, struct{}{}), nil
	}
	return arith.Zeros(dtype, shape)
}

// A partialShape is what is known of a shape. The zero value knows nothing.
type partialShape struct {
	ranked bool
	sizes  []int // unknownSize where open
}

const unknownSize = -1

func exactly(shape []int) partialShape { return partialShape{true, shape} }

func anyNumberOf(row []int) partialShape {
	return partialShape{true, append([]int{unknownSize}, row...)}
}

func shapeFromProto(shape *pb.TensorShapeProto) partialShape {
	s := partialShape{ranked: !shape.GetUnknownRank()}
	for _, dim := range shape.GetDim() {
		s.sizes = append(s.sizes, max(unknownSize, int(dim.GetSize())))
	}
	return s
}

func shapeFromTensor(t spec.Tensor) (partialShape, error) {
	switch sizes := arith.Indices(t); {
	case t.IsScalar() && sizes[0] == unknownSize:
		return partialShape{}, nil
	case len(t.Shape()) == 1 && !slices.ContainsFunc(sizes, func(size int) bool { return size < unknownSize }):
		return partialShape{true, sizes}, nil
	}
	return partialShape{}, invalid("an element shape is -1 or a vector of sizes from -1 up, not %v", t)
}

func (s partialShape) isComplete() bool { return s.ranked && !slices.Contains(s.sizes, unknownSize) }

// check fails unless some shape fits both s and other.
func (s partialShape) check(other partialShape) error {
	agree := func(a, b int) bool { return a == b || a == unknownSize || b == unknownSize }
	if s.ranked && other.ranked && !slices.EqualFunc(s.sizes, other.sizes, agree) {
		return invalid("shape %v does not fit the element shape %v", other.sizes, s.sizes)
	}
	return nil
}

// merge returns all that s and other know.
func (s partialShape) merge(other partialShape) (partialShape, error) {
	if err := s.check(other); err != nil || !other.ranked || s.isComplete() {
		return s, err
	}
	merged := partialShape{true, slices.Clone(other.sizes)}
	for axis, size := range s.sizes {
		merged.sizes[axis] = max(size, other.sizes[axis])
	}
	return merged, nil
}
