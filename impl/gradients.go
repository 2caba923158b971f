package impl

import (
	"context"
	"sync"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

var differentiableOps = sync.OnceValue(func() []string { return append(gradient.Ops(), spec.GradientOp) })

// QueryRegistry implements spec.GradientRegistry.
func (Reference) QueryRegistry(_ context.Context, query *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	registry := &gradient.Default
	if len(query.GetEntries()) > 0 {
		registry = new(gradient.Registry)
	}
	for _, entry := range query.GetEntries() {
		var create gradient.Creator
		if entry.GetGradient() != nil {
			create = func(pb.Attrs) (*pb.FunctionDef, error) { return entry.Gradient, nil }
		}
		if err := registry.Register(entry.GetOp(), create); err != nil {
			return nil, err
		}
	}
	create, err := registry.Lookup(query.GetOp().GetName())
	switch {
	case spec.CodeOf(err) == spec.NotFound:
		return &protocol.RegistryAnswer{Registration: protocol.RegistryAnswer_NOT_REGISTERED}, nil
	case create == nil:
		return &protocol.RegistryAnswer{Registration: protocol.RegistryAnswer_NO_GRADIENT}, err
	}
	def, err := create(query.GetOp().GetAttr())
	return &protocol.RegistryAnswer{Registration: protocol.RegistryAnswer_CREATOR, Function: def}, err
}

// GradientExclusions implements spec.ExclusionTable.
func (Reference) GradientExclusions(_ context.Context, op string) (spec.Exclusions, error) {
	return spec.Exclusions{Inputs: gradient.UnusedInputs(op), Outputs: gradient.UnusedOutputs(op)}, nil
}

// Forward implements spec.Tape.
func (Reference) Forward(ctx context.Context, op *pb.NameAttrList, inputs []spec.Tensor) ([]spec.Tensor, error) {
	process, err := funcruntime.NewProcess(funcruntime.Config{})
	if err != nil {
		return nil, err
	}
	kernel, err := process.Runtime(funcruntime.DefaultDevice).CreateKernel(&pb.NodeDef{Name: "forward", Op: op.GetName(), Attr: op.GetAttr()})
	if err != nil {
		return nil, err
	}
	outputs := make([]spec.Tensor, len(kernel.OutputTypes))
	return outputs, kernel.Compute(&kernels.Step{Context: ctx}, inputs, outputs)
}

// Backward implements spec.Tape.
func (Reference) Backward(ctx context.Context, entry spec.TapeEntry, upstream []spec.Tensor) ([]spec.Tensor, error) {
	backward, err := gradient.NewBackward(entry.Op)
	if err != nil {
		return nil, err
	}
	args, err := appendKept(nil, "input", entry.Inputs, backward.Inputs)
	if err == nil {
		args, err = appendKept(args, "output", entry.Outputs, backward.Outputs)
	}
	if err != nil {
		return nil, err
	}
	args = append(args, upstream...)
	for i, arg := range backward.Function.Signature.InputArg {
		// A tape has no gradient for an output of indices.
		if i < len(args) && args[i].IsDead() && spec.Epsilon(arg.Type) == 0 {
			args[i], _ = arith.Zeros(arg.Type, nil) // or it stays dead, and is refused
		}
	}
	results, err := callOnce(ctx, backward.Function, args)
	if err != nil {
		return nil, err
	}
	gradients := make([]spec.Tensor, backward.InputCount)
	for i, input := range backward.Gradients {
		gradients[input] = results[i]
	}
	return gradients, nil
}

func appendKept(args []spec.Tensor, kind string, kept []spec.Tensor, wanted []int) ([]spec.Tensor, error) {
	for _, i := range wanted {
		if i >= len(kept) || kept[i].IsDead() {
			return nil, spec.Errorf(spec.FailedPrecondition, "the gradient reads %s %d, which the tape has not kept", kind, i)
		}
		args = append(args, kept[i])
	}
	return args, nil
}

func callOnce(ctx context.Context, def *pb.FunctionDef, args []spec.Tensor) ([]spec.Tensor, error) {
	var library function.Library
	if err := library.Add(def); err != nil {
		return nil, err
	}
	f, err := executor.PrepareFunction(&library, &pb.NameAttrList{Name: def.Signature.Name}, nil)
	if err != nil {
		return nil, err
	}
	return f.Call(kernels.Step{Context: ctx, Device: new(kernels.Resources)}, nil, args...)
}
