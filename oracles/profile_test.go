package oracles

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
)

func TestAShortfallHoldsOnlyWhatTheProfileHas(t *testing.T) {
	picky := spec.Description{Lacks: strings.Fields(`assert control-gated-merge other-error-code computed-axis computed-concat-or-gather-axis
		irregular-operand truncating-cast unbounded-container unshaped-items-read zero-trip-loop`)}
	lowerer := spec.Description{Capabilities: []spec.Capability{spec.Lowering, spec.Execution}, Lowers: []string{"If"}}
	reference, flat := spec.Describe(impl.Reference{}), spec.Describe(impl.Reference{})
	without := func(ops []string, names ...string) []string {
		return slices.DeleteFunc(slices.Clone(ops), func(op string) bool { return slices.Contains(names, op) })
	}
	flat.Differentiates, flat.TapeOps = without(flat.Differentiates, "Floor", "Sin", spec.GradientOp), without(flat.TapeOps, "Cos")
	for _, test := range []struct {
		profile string
		d       spec.Description
		want    []string
	}{
		{"base", picky, []string{"zero-trip-loop"}},
		{"functional", picky, strings.Fields("assert other-error-code computed-axis computed-concat-or-gather-axis irregular-operand truncating-cast zero-trip-loop")},
		{"execution", picky, picky.Lacks},
		{"full", reference, nil},
		{"full", flat, []string{"the gradient of Floor", "the gradient of Sin", "the gradient of SymbolicGradient", "taping Cos"}},
		{"execution", flat, nil},
		{"execution", lowerer, nil},
		{"deadness", lowerer, nil},
		{"lowering", lowerer, []string{"lowering all ops but the 1 declared"}},
		{"full", lowerer, []string{"lowering all ops but the 1 declared"}},
	} {
		profile, err := LookupProfile(test.profile)
		if got := profile.Shortfall(test.d); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.profile, got, test.want)
		}
	}
}

func TestTheExecutionProfileHasAllThatAnExecutorAloneCanPass(t *testing.T) {
	profile, _ := LookupProfile("execution")
	own, err := profile.Select()
	if err != nil {
		t.Fatal(err)
	}
	all, _ := Select("execution.*")
	for _, p := range all {
		if want := slices.Equal(p.Needs, []spec.Capability{spec.Execution}); slices.Contains(own, p) != want {
			t.Errorf("%s needs %q, so its being in the profile should be %t", p.ID, p.Needs, want)
		}
	}
}
