package impl

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func prepare(def *pb.FunctionDefLibrary, ref *pb.NameAttrList) (*executor.Function, error) {
	library, err := function.NewLibrary(def)
	if err != nil {
		return nil, err
	}
	return executor.PrepareFunction(library, ref, nil)
}

// ShortCircuitIndices implements spec.ShortCircuiter.
func (Reference) ShortCircuitIndices(_ context.Context, call *protocol.Instantiate) (*protocol.Indices, error) {
	f, err := prepare(call.GetLibrary(), call.GetFunction())
	if err != nil {
		return nil, err
	}
	indices, err := dataset.ShortCircuitIndices(f.Body)
	answer := &protocol.Indices{}
	for _, index := range indices {
		answer.Indices = append(answer.Indices, int32(index))
	}
	return answer, err
}

// ShortCircuitSources implements spec.ConstantFinder.
func (Reference) ShortCircuitSources(_ context.Context, call *protocol.Instantiate) (*protocol.Sources, error) {
	f, err := prepare(call.GetLibrary(), call.GetFunction())
	if err != nil {
		return nil, err
	}
	sources, err := dataset.ShortCircuitSources(f.Body)
	answer := &protocol.Sources{}
	for _, source := range sources {
		answer.Sources = append(answer.Sources, &protocol.Sources_Source{Index: int32(source.Index), Constant: source.Constant.Proto()})
	}
	return answer, err
}

// MoveVector implements spec.ShortCircuiter.
func (Reference) MoveVector(_ context.Context, call *protocol.Indices) (*protocol.Moves, error) {
	var indices []int
	for _, index := range call.GetIndices() {
		indices = append(indices, int(index))
	}
	return &protocol.Moves{CanMove: dataset.MoveVector(indices)}, nil
}

// VerifyTypesMatch implements spec.ElementVerifier.
func (Reference) VerifyTypesMatch(_ context.Context, expected, received []spec.DType) error {
	return dataset.VerifyTypesMatch(expected, received)
}

// VerifyShapesCompatible implements spec.ElementVerifier.
func (Reference) VerifyShapesCompatible(_ context.Context, expected, received []*pb.TensorShapeProto) error {
	return dataset.VerifyShapesCompatible(expected, received)
}

// IterateElement implements spec.ElementIterator.
func (Reference) IterateElement(ctx context.Context, call *protocol.ElementIteration) (*protocol.Iteration, error) {
	step := &kernels.Step{Context: ctx, Device: &kernels.Resources{}, Container: &kernels.Resources{}}
	iterator, err := iteratorOf(step, call)
	if err != nil {
		return nil, err
	}
	iteration := &protocol.Iteration{Prefix: iterator.Prefix()}
	for i := uint32(0); i < call.GetReads() && err == nil; i++ {
		var element []spec.Tensor
		if element, err = iterator.Next(step); slices.ContainsFunc(element, spec.Tensor.IsOpaque) {
			return nil, spec.Unsupportedf("an element that holds a resource or variant")
		} else if err == nil {
			iteration.Elements = append(iteration.Elements, &protocol.Iteration_Element{Components: payload.TensorProtos(element)})
		}
	}
	switch iteration.Ended = errors.Is(err, io.EOF); {
	case ctx.Err() != nil, errors.Is(err, spec.ErrUnsupported), errors.Is(err, spec.ErrLimit):
		return nil, errors.Join(err, ctx.Err())
	case err != nil && !iteration.Ended:
		iteration.Code = spec.CodeOf(err).String()
	}
	return iteration, nil
}

func iteratorOf(step *kernels.Step, call *protocol.ElementIteration) (*dataset.Iterator, error) {
	args, err := payload.TensorsFromProtos(slices.Concat(call.GetElement(), call.GetCaptured()))
	if err != nil {
		return nil, err
	}
	prepared, err := prepare(call.GetLibrary(), call.GetFunction())
	if err != nil {
		return nil, err
	}
	f, err := prepared.ForDatasets()
	if err != nil {
		return nil, err
	}
	width := len(call.GetElement())
	return dataset.MakeIteratorFromInputElement(step, args[:width], call.GetThreadIndex(), f.Capture(args[width:]...), call.GetPrefix())
}
