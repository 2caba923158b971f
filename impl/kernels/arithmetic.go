package kernels

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
)

// The executor calls the arithmetic of one output directly.
func init() {
	for _, row := range optable.Rows {
		if row.Has(optable.MultiOutput) {
			Register(row.Name, severalOutputs)
		}
	}
}

func severalOutputs(n graph.Node) (Kernel, error) {
	kernel, err := arith.New(n.Op(), n)
	if err != nil {
		return nil, err
	}
	return func(step *Step, in, out []spec.Tensor) (err error) {
		var results []spec.Tensor
		if kernel.StoppableMany != nil {
			results, err = kernel.StoppableMany(step.Context, in)
		} else {
			results, err = kernel.Many(in)
		}
		copy(out, results)
		return err
	}, nil
}
