package executor

import (
	"errors"

	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// HasKernel reports whether n can run, the functions that it calls aside.
func HasKernel(n graph.Node) bool {
	if _, isBuiltin := builtins[n.Op()]; isBuiltin || n.Class() != flow.Ordinary || dataset.HasOp(n.Op()) {
		return true
	}
	var err error
	if factory := kernels.Lookup(n.Op()); factory != nil {
		_, err = factory(n)
	} else {
		_, err = arith.New(n.Op(), n)
	}
	return !errors.Is(err, spec.ErrUnsupported)
}
