package adapters_test

import (
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestACompanionIsStartedOnlyForItsCapabilities(t *testing.T) {
	host := startFake(t, adapters.Options{Companion: adapters.Companion{Argv: []string{"no-such-program"}, Capabilities: []spec.Capability{spec.Excluding}}})
	if _, err := host.HashFunction(t.Context(), &pb.FunctionDef{}); err != nil || !host.Describe().Has(spec.Excluding) {
		t.Errorf("got %v, with the capabilities %v", err, host.Describe().Capabilities)
	}
	_, err := host.GradientExclusions(t.Context(), "Exp")
	wantOutcome(t, err, spec.ErrAdapter, "no-such-program")
}

func TestACompanionEndsWithItsHost(t *testing.T) {
	host := startFake(t, adapters.Options{Companion: adapters.Companion{Argv: self(t, "serve", "json"), Capabilities: []spec.Capability{spec.Equality}}})
	if equal, err := host.FunctionsEqual(t.Context(), &pb.FunctionDef{}, &pb.FunctionDef{}); err != nil || !equal {
		t.Errorf("got %v, %v", equal, err)
	}
	if err := host.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := host.FunctionsEqual(t.Context(), &pb.FunctionDef{}, &pb.FunctionDef{})
	wantOutcome(t, err, spec.ErrAdapter, "closed")
}
