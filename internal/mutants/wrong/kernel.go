package wrong

import (
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A call is one run of a node whose kernel is edited.
type call struct {
	in, out []spec.Tensor
	err     error

	node graph.Node
	step *kernels.Step
}

// ask runs another op of one result with the node's attrs, and gives Dead if that fails.
func (c *call) ask(op string, in ...spec.Tensor) spec.Tensor {
	out := make([]spec.Tensor, 1)
	if kernel, err := rightKernel(op, c.node); err != nil || kernel(c.step, in, out) != nil {
		return spec.Dead
	}
	return out[0]
}

func editedKernels(edited map[*pb.NodeDef]*node, otherwise kernels.Factory) kernels.Factory {
	return func(compiled graph.Node) (kernels.Kernel, error) {
		if n := edited[compiled.Def()]; n != nil {
			return n.editedKernel(compiled)
		}
		if otherwise == nil {
			return nil, nil
		}
		return otherwise(compiled)
	}
}

func (n *node) editedKernel(compiled graph.Node) (kernels.Kernel, error) {
	right, err := rightKernel(n.op, compiled)
	if err != nil {
		return nil, err
	}
	return func(step *kernels.Step, in, out []spec.Tensor) error {
		c := &call{in: slices.Clone(in), out: out, node: compiled, step: step}
		if n.editOperands != nil {
			n.editOperands(c)
		}
		if c.err = right(step, c.in, out); c.err == nil && n.editResults != nil {
			n.editResults(c)
		}
		return c.err
	}, nil
}

func rightKernel(op string, n graph.Node) (kernels.Kernel, error) {
	if op == "IdentityN" {
		return passOn, nil
	}
	if factory := kernels.Lookup(op); factory != nil {
		return factory(n)
	}
	kernel, err := arith.New(op, n)
	return func(_ *kernels.Step, in, out []spec.Tensor) (err error) {
		out[0], err = kernel.Apply(in)
		return err
	}, err
}

func passOn(_ *kernels.Step, in, out []spec.Tensor) error {
	copy(out, in)
	return nil
}
