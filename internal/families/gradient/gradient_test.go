package gradient

import (
	"context"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func formulaWeight(f Formula) int {
	stepWeight := func(s formulaStep) int { return gentest.Count(s.waits) }
	functionWeight := func(f formulaFunction) int {
		return len(
			f.params,
		) + len(
			f.results,
		) + gentest.Sum(
			f.steps,
			stepWeight,
		) + gentest.Count(
			f.overridden,
			f.noInline,
		)
	}
	return gentest.Sum(f.functions, functionWeight) + gentest.Count(f.generic, f.overriddenOp != "")
}

// runs calls the formula, and then takes its gradient.
func runs(f Formula) error {
	point, root := f.Point(), f.functions[len(f.functions)-1]
	if root.results == "" {
		return nil
	}
	results, err := impl.Reference{}.Execute(context.Background(), point.Call(len(root.results)))
	if err != nil {
		return err
	}
	_, err = impl.Reference{}.Execute(context.Background(), point.Gradient(Weights(results)))
	return err
}

func TestFormulasRunAndReduce(t *testing.T) {
	for name, formulas := range map[string]*rapid.Generator[Formula]{
		"Formulas": Formulas(steering.Settings{}), "OverriddenFormulas": OverriddenFormulas(steering.Settings{}),
	} {
		t.Run(name, func(t *testing.T) {
			gentest.Draws(t, formulas, runs)
			gentest.Reduces(t, formulas, formulaWeight, runs)
		})
	}
}

func TestFormulasKeepToDeclaredGradients(t *testing.T) {
	declared := strings.Fields("Mul AddV2 Neg Identity")
	formulas := Formulas(steering.Settings{Subject: spec.Description{Differentiates: declared}})
	gentest.Draws(t, formulas, func(f Formula) error {
		return gentest.KeepsTo(spec.Description{Ops: declared}, &pb.GraphDef{Library: f.Point().Library})
	})
}

func TestRegistrationsAreAnsweredAndReduce(t *testing.T) {
	check := func(r Registration) error {
		_, err := impl.Reference{}.QueryRegistry(t.Context(), r.RegistryQuery)
		return err
	}
	registrations := Registrations(steering.Settings{})
	gentest.Draws(t, registrations, check)
	gentest.Reduces(t, registrations, func(r Registration) int { return len(r.Entries) }, check)
}

func TestWeightsFollowTheirDTypes(t *testing.T) {
	likes := []spec.Tensor{spec.Vector[float32](0, 0), spec.Scalar[int32](7), spec.Scalar(false), spec.Scalar(0.0)}
	want := []spec.Tensor{spec.Vector[float32](1, -0.5), spec.Scalar[int32](0), spec.Scalar(true), spec.Scalar(0.75)}
	for i, got := range Weights(likes) {
		if !got.Equal(want[i]) {
			t.Errorf("the weight for %v is %v, want %v", likes[i], got, want[i])
		}
	}
}
