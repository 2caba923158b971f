package funcruntime

import (
	"fmt"
	"strconv"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Kernel computes one node outside any graph.
type Kernel struct {
	InputTypes, OutputTypes []spec.DType
	// Compute needs a step whose Context is set. It uses its runtime's device.
	// A dead output, such as a Switch has, gives Internal.
	Compute kernels.Kernel
}

// CreateKernel returns a kernel, with state of its own, for a node whose op is
// primitive or a function of Library. The node's inputs are not looked at.
func (r *Runtime) CreateKernel(node *pb.NodeDef) (*Kernel, error) {
	library := r.Library().Clone()
	signature, err := library.LookUp(node.GetOp())
	if err != nil {
		return nil, spec.AtNode(node.GetName(), err)
	}
	wrapper, err := functionAround(node, signature)
	if err != nil {
		return nil, spec.AtNode(node.GetName(), err)
	}
	for library.Find(wrapper.Signature.Name) != nil {
		wrapper.Signature.Name += "_"
	}
	if err := library.Add(wrapper); err != nil {
		return nil, err
	}
	f, err := r.prepare(library, &pb.NameAttrList{Name: wrapper.Signature.Name})
	if err == nil {
		err = f.MakeKernels()
	}
	if err != nil {
		return nil, err
	}
	return &Kernel{InputTypes: f.Body.ArgTypes, OutputTypes: f.Body.RetTypes, Compute: func(step *kernels.Step, in, out []spec.Tensor) error {
		if step == nil || step.Context == nil || len(out) != len(f.Body.RetTypes) {
			return spec.AtNode(node.GetName(), spec.Errorf(spec.InvalidArgument, "its kernel needs a step with a context, and room for %d outputs", len(f.Body.RetTypes)))
		}
		own := *step
		if own.Device = &r.device.Resources; own.Container == nil {
			own.Container = new(kernels.Resources)
		}
		results, err := f.Call(own, nil, in...)
		copy(out, results)
		return err
	}}, nil
}

// functionAround returns a function of one node, with an argument for each of its
// inputs and a result for each of its outputs.
func functionAround(node *pb.NodeDef, signature *ops.Signature) (*pb.FunctionDef, error) {
	values := make([]*pb.AttrValue, len(signature.Attrs))
	for i := range signature.Attrs {
		name := signature.Attrs[i].Def.GetName()
		if values[i] = signature.Value(node.GetAttr(), name); values[i] == nil {
			return nil, spec.Errorf(spec.InvalidArgument, "attr %q of op %s is missing", name, node.GetOp())
		}
		if err := signature.Attrs[i].CheckKind(values[i]); err != nil {
			return nil, err
		}
	}
	inner := &pb.NodeDef{Name: node.GetName(), Op: node.GetOp(), Device: node.GetDevice(), Attr: node.GetAttr()}
	f := &pb.FunctionDef{
		Signature: &pb.OpDef{Name: "kernel"}, NodeDef: []*pb.NodeDef{inner},
		Ret: map[string]string{}, ControlRet: map[string]string{"effect": inner.Name},
	}
	for i := range signature.Inputs {
		types, err := signature.Inputs[i].AppendTypes(nil, values)
		if err != nil {
			return nil, err
		}
		for _, dtype := range types {
			name := inner.Name + "_input" + strconv.Itoa(len(inner.Input))
			f.Signature.InputArg, inner.Input = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: name, Type: dtype}), append(inner.Input, name)
		}
	}
	for i := range signature.Outputs {
		types, err := signature.Outputs[i].AppendTypes(nil, values)
		if err != nil {
			return nil, err
		}
		for k, dtype := range types {
			name := "output" + strconv.Itoa(len(f.Ret))
			f.Signature.OutputArg = append(f.Signature.OutputArg, &pb.OpDef_ArgDef{Name: name, Type: dtype})
			f.Ret[name] = fmt.Sprintf("%s:%s:%d", inner.Name, signature.Outputs[i].Name, k)
		}
	}
	return f, nil
}
