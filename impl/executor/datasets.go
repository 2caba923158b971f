package executor

import (
	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// ForDatasets returns f as a dataset applies it: short-circuited where it can be.
func (f *Function) ForDatasets() (dataset.Function, error) {
	return dataset.NewFunction(f.Body, func(step *kernels.Step, args []spec.Tensor) ([]spec.Tensor, error) {
		return f.call(*step, nil, step.Memory, args)
	})
}

func (l *linker) linkForDatasets(ref *pb.NameAttrList) (dataset.Function, error) {
	linked, err := l.link(ref)
	if err != nil {
		return dataset.Function{}, err
	}
	return (&Function{Body: linked.body, compiled: func() (callee, error) { return linked, nil }}).ForDatasets()
}
