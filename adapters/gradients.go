package adapters

import (
	"context"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// QueryRegistry implements spec.GradientRegistry.
func (h *Host) QueryRegistry(ctx context.Context, query *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	request := &protocol.Request{Call: &protocol.Request_Registry{Registry: query}}
	return call(ctx, h, spec.Gradients, request, func(r *protocol.Response_Registered) (*protocol.RegistryAnswer, error) {
		if hasCreator := r.Registered.GetRegistration() == protocol.RegistryAnswer_CREATOR; hasCreator != (r.Registered.GetFunction() != nil) {
			return nil, faultf("the registry's answer must have a function if, and only if, there is a creator")
		}
		return r.Registered, nil
	})
}

// GradientExclusions implements spec.ExclusionTable.
func (h *Host) GradientExclusions(ctx context.Context, op string) (spec.Exclusions, error) {
	request := &protocol.Request{Call: &protocol.Request_Exclusions{Exclusions: op}}
	return call(ctx, h, spec.Excluding, request, func(r *protocol.Response_Exclusions) (e spec.Exclusions, err error) {
		if e.Inputs, err = decodeUnused(r.Exclusions.GetInputs()); err == nil {
			e.Outputs, err = decodeUnused(r.Exclusions.GetOutputs())
		}
		return e, err
	})
}

// Forward implements spec.Tape.
func (h *Host) Forward(ctx context.Context, op *pb.NameAttrList, inputs []spec.Tensor) ([]spec.Tensor, error) {
	request := &protocol.Request{Call: &protocol.Request_Forward{Forward: &protocol.TapeCall{Op: op, Inputs: encodeTape(inputs)}}}
	return call(ctx, h, spec.Taping, request, tapeResult)
}

// Backward implements spec.Tape.
func (h *Host) Backward(ctx context.Context, entry spec.TapeEntry, upstream []spec.Tensor) ([]spec.Tensor, error) {
	return call(ctx, h, spec.Taping, &protocol.Request{Call: &protocol.Request_Backward{Backward: &protocol.TapeCall{
		Op: entry.Op, Inputs: encodeTape(entry.Inputs), Outputs: encodeTape(entry.Outputs), Upstream: encodeTape(upstream),
	}}}, tapeResult)
}

func tapeResult(r *protocol.Response_Tape) ([]spec.Tensor, error) { return decodeTape(r.Tape) }

func (s server) queryRegistry(ctx context.Context, query *protocol.RegistryQuery) (*protocol.Response, error) {
	result := &protocol.Response_Registered{}
	return &protocol.Response{Result: result}, using(s, spec.Gradients, func(r spec.GradientRegistry) (err error) {
		result.Registered, err = r.QueryRegistry(ctx, query)
		return err
	})
}

func (s server) exclusions(ctx context.Context, op string) (*protocol.Response, error) {
	result := &protocol.Response_Exclusions{}
	return &protocol.Response{Result: result}, using(s, spec.Excluding, func(t spec.ExclusionTable) error {
		e, err := t.GradientExclusions(ctx, op)
		result.Exclusions = &protocol.Exclusions{Inputs: encodeUnused(e.Inputs), Outputs: encodeUnused(e.Outputs)}
		return err
	})
}

func (s server) runTape(ctx context.Context, call *protocol.TapeCall, isBackward bool) (*protocol.Response, error) {
	result := &protocol.Response_Tape{}
	return &protocol.Response{Result: result}, using(s, spec.Taping, func(t spec.Tape) (err error) {
		var lists [3][]spec.Tensor
		for i, list := range []*protocol.TapeTensors{call.GetInputs(), call.GetOutputs(), call.GetUpstream()} {
			if lists[i], err = decodeTape(list); err != nil {
				return err
			}
		}
		var tensors []spec.Tensor
		if isBackward {
			tensors, err = t.Backward(ctx, spec.TapeEntry{Op: call.GetOp(), Inputs: lists[0], Outputs: lists[1]}, lists[2])
		} else {
			tensors, err = t.Forward(ctx, call.GetOp(), lists[0])
		}
		result.Tape = encodeTape(append([]spec.Tensor{}, tensors...))
		return err
	})
}

func encodeUnused(u spec.Unused) *protocol.Exclusions_Unused {
	encoded := &protocol.Exclusions_Unused{All: u.All()}
	for _, index := range u.Indices() {
		encoded.Indices = append(encoded.Indices, uint32(index))
	}
	return encoded
}

func decodeUnused(u *protocol.Exclusions_Unused) (spec.Unused, error) {
	var indices []int
	for _, index := range u.GetIndices() {
		indices = append(indices, int(index))
	}
	switch {
	case !u.GetAll():
		return spec.UnusedAt(indices...), nil
	case len(indices) > 0:
		return spec.Unused{}, faultf("the unused tensors must not be both all and %v", indices)
	}
	return spec.AllUnused(), nil
}

// encodeTape keeps a nil list apart from an empty one, as does decodeTape.
func encodeTape(tensors []spec.Tensor) *protocol.TapeTensors {
	if tensors == nil {
		return nil
	}
	list := &protocol.TapeTensors{Tensors: make([]*pb.TensorProto, len(tensors))}
	for i, t := range tensors {
		if list.Tensors[i] = new(pb.TensorProto); !t.IsDead() {
			list.Tensors[i] = t.Proto()
		}
	}
	return list
}

func decodeTape(list *protocol.TapeTensors) (tensors []spec.Tensor, err error) {
	if list == nil {
		return nil, nil
	}
	tensors = make([]spec.Tensor, len(list.Tensors))
	for i := 0; i < len(tensors) && err == nil; i++ {
		if list.Tensors[i].GetDtype() != 0 {
			tensors[i], err = decodeTensor(list.Tensors[i])
		}
	}
	return tensors, err
}
