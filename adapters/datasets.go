package adapters

// Both ends of the calls of spec/datasets.go.

import (
	"context"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// ShortCircuitIndices implements spec.ShortCircuiter.
func (h *Host) ShortCircuitIndices(ctx context.Context, function *protocol.Instantiate) (*protocol.Indices, error) {
	request := &protocol.Request{Call: &protocol.Request_ShortCircuit{ShortCircuit: function}}
	return call(ctx, h, spec.ShortCircuits, request, func(r *protocol.Response_Indices) (*protocol.Indices, error) { return r.Indices, nil })
}

// MoveVector implements spec.ShortCircuiter.
func (h *Host) MoveVector(ctx context.Context, indices *protocol.Indices) (*protocol.Moves, error) {
	request := &protocol.Request{Call: &protocol.Request_MoveVector{MoveVector: indices}}
	return call(ctx, h, spec.ShortCircuits, request, func(r *protocol.Response_Moves) (*protocol.Moves, error) { return r.Moves, nil })
}

// ShortCircuitSources implements spec.ConstantFinder.
func (h *Host) ShortCircuitSources(ctx context.Context, function *protocol.Instantiate) (*protocol.Sources, error) {
	request := &protocol.Request{Call: &protocol.Request_ConstantOutputs{ConstantOutputs: function}}
	return call(ctx, h, spec.ConstantOutputs, request, func(r *protocol.Response_Sources) (*protocol.Sources, error) { return r.Sources, nil })
}

// VerifyTypesMatch implements spec.ElementVerifier.
func (h *Host) VerifyTypesMatch(ctx context.Context, expected, received []spec.DType) error {
	lists := &protocol.TypeLists{Expected: expected, Received: received}
	return h.verify(ctx, &protocol.Request{Call: &protocol.Request_VerifyTypes{VerifyTypes: lists}})
}

// VerifyShapesCompatible implements spec.ElementVerifier.
func (h *Host) VerifyShapesCompatible(ctx context.Context, expected, received []*pb.TensorShapeProto) error {
	lists := &protocol.ShapeLists{Expected: expected, Received: received}
	return h.verify(ctx, &protocol.Request{Call: &protocol.Request_VerifyShapes{VerifyShapes: lists}})
}

func (h *Host) verify(ctx context.Context, request *protocol.Request) error {
	_, err := call(ctx, h, spec.ElementChecks, request, func(r *protocol.Response_Verified) (bool, error) {
		if !r.Verified {
			return false, faultf("verified is false; answer a mismatch with the error INVALID_ARGUMENT")
		}
		return true, nil
	})
	return err
}

// IterateElement implements spec.ElementIterator.
func (h *Host) IterateElement(ctx context.Context, iteration *protocol.ElementIteration) (*protocol.Iteration, error) {
	request := &protocol.Request{Call: &protocol.Request_Iterate{Iterate: iteration}}
	return call(ctx, h, spec.ElementIterators, request, func(r *protocol.Response_Iteration) (*protocol.Iteration, error) { return r.Iteration, nil })
}

func (s server) answerOnDatasets(ctx context.Context, request *protocol.Request, response *protocol.Response) error {
	switch call := request.Call.(type) {
	case *protocol.Request_ShortCircuit:
		return using(s, spec.ShortCircuits, func(c spec.ShortCircuiter) error {
			indices, err := c.ShortCircuitIndices(ctx, call.ShortCircuit)
			response.Result = &protocol.Response_Indices{Indices: indices}
			return err
		})
	case *protocol.Request_MoveVector:
		return using(s, spec.ShortCircuits, func(c spec.ShortCircuiter) error {
			moves, err := c.MoveVector(ctx, call.MoveVector)
			response.Result = &protocol.Response_Moves{Moves: moves}
			return err
		})
	case *protocol.Request_ConstantOutputs:
		return using(s, spec.ConstantOutputs, func(f spec.ConstantFinder) error {
			sources, err := f.ShortCircuitSources(ctx, call.ConstantOutputs)
			response.Result = &protocol.Response_Sources{Sources: sources}
			return err
		})
	case *protocol.Request_Iterate:
		return using(s, spec.ElementIterators, func(i spec.ElementIterator) error {
			iteration, err := i.IterateElement(ctx, call.Iterate)
			response.Result = &protocol.Response_Iteration{Iteration: iteration}
			return err
		})
	}
	response.Result = &protocol.Response_Verified{Verified: true}
	return using(s, spec.ElementChecks, func(v spec.ElementVerifier) error {
		if shapes := request.GetVerifyShapes(); shapes != nil {
			return v.VerifyShapesCompatible(ctx, shapes.Expected, shapes.Received)
		}
		return v.VerifyTypesMatch(ctx, request.GetVerifyTypes().GetExpected(), request.GetVerifyTypes().GetReceived())
	})
}
