package spec

import (
	"context"

	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// The capabilities of the dataset utilities.
const (
	ShortCircuits    Capability = "short-circuit"    // ShortCircuiter
	ConstantOutputs  Capability = "constant-outputs" // ConstantFinder
	ElementChecks    Capability = "element-checks"   // ElementVerifier
	ElementIterators Capability = "element-iterator" // ElementIterator
)

// A ShortCircuiter finds the functions that only forward their arguments.
type ShortCircuiter interface {
	// ShortCircuitIndices gives, for each result, the argument tensor that it is.
	// Captured inputs are the last arguments. It gives none if the function must
	// run, and fails if the function cannot be instantiated.
	ShortCircuitIndices(ctx context.Context, function *protocol.Instantiate) (*protocol.Indices, error)
	// MoveVector says which uses of these indices, from left to right, may move the argument.
	MoveVector(ctx context.Context, indices *protocol.Indices) (*protocol.Moves, error)
}

// A ConstantFinder also short-circuits results that are constants.
type ConstantFinder interface {
	// ShortCircuitSources is ShortCircuitIndices where a result may be a constant.
	ShortCircuitSources(ctx context.Context, function *protocol.Instantiate) (*protocol.Sources, error)
}

// An ElementVerifier compares descriptions of a dataset's elements. Both methods
// report a mismatch as InvalidArgument.
type ElementVerifier interface {
	VerifyTypesMatch(ctx context.Context, expected, received []DType) error
	VerifyShapesCompatible(ctx context.Context, expected, received []*pb.TensorShapeProto) error
}

// An ElementIterator iterates the dataset that a function makes of an element.
type ElementIterator interface {
	// IterateElement fails if the iterator cannot be made. The failure of a read
	// belongs in the result.
	IterateElement(ctx context.Context, call *protocol.ElementIteration) (*protocol.Iteration, error)
}
