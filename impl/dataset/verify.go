package dataset

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// VerifyTypesMatch gives InvalidArgument unless the two lists are the same.
func VerifyTypesMatch(expected, received []spec.DType) error {
	return verifyTypes(expected, received, func(dtype spec.DType) spec.DType { return dtype })
}

// VerifyShapesCompatible gives InvalidArgument unless the lists are equally long,
// and some tensor could have both shapes at each position.
func VerifyShapesCompatible(expected, received []*pb.TensorShapeProto) error {
	return verifyShapes(expected, received, func(shape *pb.TensorShapeProto) *pb.TensorShapeProto { return shape })
}

func verifyTypes[C any](expected []spec.DType, received []C, dtypeOf func(C) spec.DType) error {
	if len(expected) != len(received) {
		return invalid("there are %d components for %d dtypes", len(received), len(expected))
	}
	for i, want := range expected {
		if got := dtypeOf(received[i]); got != want {
			return invalid("component %d is %s, not %s", i, spec.DTypeName(got), spec.DTypeName(want))
		}
	}
	return nil
}

func verifyShapes[C any](expected []*pb.TensorShapeProto, received []C, shapeOf func(C) *pb.TensorShapeProto) error {
	if len(expected) != len(received) {
		return invalid("there are %d components for %d shapes", len(received), len(expected))
	}
	for i, want := range expected {
		if want.GetUnknownRank() {
			continue
		}
		if got := shapeOf(received[i]); !got.GetUnknownRank() && !slices.EqualFunc(want.GetDim(), got.GetDim(), sizesAgree) {
			return invalid("component %d has shape %v, which does not fit %v", i, sizesOf(got), sizesOf(want))
		}
	}
	return nil
}

func sizesAgree(a, b *pb.TensorShapeProto_Dim) bool {
	return a.GetSize() == b.GetSize() || a.GetSize() < 0 || b.GetSize() < 0
}

func sizesOf(shape *pb.TensorShapeProto) (sizes []int64) {
	for _, dim := range shape.GetDim() {
		sizes = append(sizes, dim.GetSize())
	}
	return sizes
}

// A structure is what a node declares of elements.
type structure struct {
	types  []spec.DType
	shapes []*pb.TensorShapeProto
}

func (s structure) verify(element []spec.Tensor) error {
	if err := verifyTypes(s.types, element, spec.Tensor.DType); err != nil {
		return err
	}
	return verifyShapes(s.shapes, element, func(t spec.Tensor) *pb.TensorShapeProto { return pb.NewShape(t.Shape()...) })
}

func invalid(format string, args ...any) error {
	return spec.Errorf(spec.InvalidArgument, format, args...)
}
