package op

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

func inputWeight(in Input) int {
	const negativeCode = 5 // heavier than the plain codes, which replace it
	codeWeight := func(code int) int {
		if code < 0 {
			return negativeCode
		}
		return code
	}
	route := gentest.Sum(in.Route, func(c Construct) int { return 1 + c.Times })
	sizes := gentest.Sum(in.shape, func(size int) int { return size })
	return in.back + route + sizes + gentest.Sum(in.codes, codeWeight)
}

func callWeight(c Call) int { return len(c.Attrs) + gentest.Sum(c.Inputs, inputWeight) }

func scriptWeight(s Script) int { return gentest.Sum(s.Calls, callWeight) + len(s.sequel) }

// sampleWeight counts the empty axes and the odd dtypes of indices before all else.
func sampleWeight(s Sample) int {
	const oddity = 1 << 32
	weight := callWeight(s.Call)
	for _, in := range s.Inputs {
		weight += oddity * gentest.Count(in.isIndex && in.DType != spec.Int32, !in.isIndex && len(in.codes) == 0)
	}
	return weight
}

func isWellFormed(s Script) error {
	_, err := graph.Import(s.Run().Graph)
	return err
}

func TestScriptsAreWellFormedAndReduce(t *testing.T) {
	for name, scripts := range map[string]*rapid.Generator[Script]{
		"Stateless": Stateless(steering.Settings{}), "Containers": Containers(steering.Settings{}),
	} {
		t.Run(name, func(t *testing.T) {
			gentest.Draws(t, scripts, isWellFormed)
			gentest.Reduces(t, scripts, scriptWeight, isWellFormed)
		})
	}
}

func TestSamplesAreWellFormedAndReduce(t *testing.T) {
	check := func(s Sample) error { return isWellFormed(Script{Calls: []Call{s.Call}}) }
	for name, samples := range map[string]func(steering.Settings) *rapid.Generator[Sample]{
		"Any": Any, "Smooth": Smooth, "Taped": Taped, "TapedSmooth": TapedSmooth,
	} {
		t.Run(name, func(t *testing.T) {
			gentest.Draws(t, samples(steering.Settings{}), check)
			gentest.Reduces(t, samples(steering.Settings{}), sampleWeight, check)
		})
	}
}

func TestScriptsKeepToADeclaration(t *testing.T) {
	subject := spec.Description{
		Ops:    strings.Fields("AddV2 Cast Sum Less EmptyTensorList TensorListPushBack TensorListLength"),
		DTypes: []spec.DType{spec.Float32, spec.Int32, spec.Int64, spec.Bool},
		Lacks:  []string{"AddV2:int64", "Sum.Tidx:int64"},
	}
	keeps := func(s Script) error { return gentest.KeepsTo(subject, s.Run().Graph) }
	gentest.Draws(t, Stateless(steering.Settings{Subject: subject}), keeps)
	gentest.Draws(t, Containers(steering.Settings{Subject: subject}), keeps)
}

func TestSamplesKeepToADeclaration(t *testing.T) {
	subject := spec.Description{Differentiates: []string{"Mul", "Sum"}, TapeOps: []string{"Neg", "Conv2D"}}
	among := func(declared []string) func(Sample) error {
		return func(s Sample) error {
			if !slices.Contains(declared, s.Op) {
				return fmt.Errorf("%s is not among %v", s.Op, declared)
			}
			return nil
		}
	}
	gentest.Draws(t, Smooth(steering.Settings{Subject: subject}), among(subject.Differentiates))
	gentest.Draws(t, Taped(steering.Settings{Subject: subject}), among(subject.TapeOps))
}

func TestKnownNamesAreOps(t *testing.T) {
	check := func(names Names) error {
		if slices.ContainsFunc(names, func(name string) bool { return ops.Lookup(name) == nil }) {
			return errors.New("not all are ops: " + strings.Join(names, " "))
		}
		return nil
	}
	gentest.Draws(t, KnownNames(steering.Settings{}), check)
	gentest.Reduces(t, KnownNames(steering.Settings{}), func(names Names) int { return len(names) }, check)
}
