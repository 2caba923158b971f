// Package impl is the reference implementation behind the interfaces of package
// spec. Its subpackages are a library in their own right, one per component.
package impl

import (
	"context"

	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Reference has every capability but the distributed runtime, which package
// complete adds. Its zero value is ready for use.
type Reference struct{}

// Describe implements spec.Describer.
func (Reference) Describe() spec.Description {
	return spec.Description{Name: "reference", Version: spec.Version, Differentiates: differentiableOps(), TapeOps: gradient.Ops()}
}

// FunctionsEqual implements spec.FunctionComparer.
func (Reference) FunctionsEqual(_ context.Context, a, b *pb.FunctionDef) (bool, error) {
	return function.Equal(a, b), nil
}

// HashFunction implements spec.FunctionHasher.
func (Reference) HashFunction(_ context.Context, f *pb.FunctionDef) (uint64, error) {
	return function.Hash(f), nil
}

// CanonicalKey implements spec.Canonicalizer.
func (Reference) CanonicalKey(_ context.Context, inst spec.Instantiation) (string, error) {
	return function.CanonicalKey(inst), nil
}

// Instantiate implements spec.Instantiator.
func (Reference) Instantiate(_ context.Context, def *pb.FunctionDefLibrary, f *pb.NameAttrList) (*spec.Body, error) {
	library, err := function.NewLibrary(def)
	if err != nil {
		return nil, err
	}
	return graph.Specialize(library, f)
}

// Execute implements spec.Executor.
func (Reference) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	return executor.Execute(ctx, run)
}

// Rerun implements spec.Rerunner.
func (Reference) Rerun(ctx context.Context, g *pb.GraphDef, steps []spec.Step) ([]spec.StepResult, error) {
	return executor.Rerun(ctx, g, steps)
}

// Lower implements spec.Lowerer.
func (Reference) Lower(ctx context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	return lowering.Lower(ctx, g, opts)
}

// MayMismatch implements spec.DeadnessAnalyzer.
func (Reference) MayMismatch(ctx context.Context, def *pb.GraphDef) ([]string, error) {
	g, err := graph.ImportWithCustomOps(def)
	if err != nil {
		return nil, err
	}
	analysis, err := deadness.Analyze(ctx, g)
	if err != nil {
		return nil, err
	}
	return analysis.Mismatching(), nil
}
