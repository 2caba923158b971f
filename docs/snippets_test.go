package docs_test

// The Go code that suites.md shows.

import (
	"context"
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/suites"
	"github.com/tfconform/conform/suites/ginkgosuite"
)

// Runtime stands for the reader's implementation.
type Runtime struct{}

func (Runtime) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	return impl.Reference{}.Execute(ctx, run)
}

func (Runtime) Describe() spec.Description {
	return spec.Description{
		Name:   "mine",
		Ops:    []string{"AddV2", "Less", "If", "StatelessIf", spec.DirectCall},
		DTypes: []spec.DType{spec.Float32, spec.Bool},
		Lacks:  []string{spec.NonScalarPredicate},
		Lowers: []string{"If", "StatelessIf"}, // the ops that its lowering rewrites, if it has one
	}
}

func TestConformance(t *testing.T) { suites.Test(t, Runtime{}, suites.Options{}) }

func FuzzConformance(f *testing.F) { suites.Fuzz(f, Runtime{}, suites.Options{}) }

var _ = ginkgosuite.Describe("my runtime", Runtime{}, suites.Options{})
