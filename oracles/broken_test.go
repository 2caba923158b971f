package oracles

import (
	"context"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/oracles/funcruntime"
	"github.com/tfconform/conform/oracles/internal/oracletest"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A brokenTape runs one op, and ends every gradient and look-up with fail.
type brokenTape struct {
	impl.Reference
	op   string
	fail func() error
}

func (b brokenTape) Describe() spec.Description { return spec.Description{TapeOps: []string{b.op}} }

func (brokenTape) Forward(_ context.Context, _ *pb.NameAttrList, inputs []spec.Tensor) ([]spec.Tensor, error) {
	return inputs, nil
}

func (b brokenTape) Backward(context.Context, spec.TapeEntry, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, b.fail()
}

func (b brokenTape) QueryRegistry(context.Context, *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	return nil, b.fail()
}

func TestATapeThatCrashesFailsEachOfItsProperties(t *testing.T) {
	for _, test := range []struct{ property, op string }{
		{"gradient.tape-matches-dual-numbers", "Sin"},
		{"exclusions.withholding-changes-nothing", "Sin"},
		{"exclusions.withholding-changes-nothing", "Lgamma"}, // which the model lacks
		{"gradient.follows-registry", "Sin"},
	} {
		tape := brokenTape{op: test.op, fail: func() error { panic("no gradient") }}
		if got := oracletest.OutcomesOn(t, tape, Lookup(test.property)); got[fail.Crash] == 0 {
			t.Errorf("%s of %s: a panic gives %v", test.property, test.op, got)
		}
	}
}

// mute gives nil and no error wherever it can.
type mute struct{ impl.Reference }

func (mute) Instantiate(context.Context, *pb.FunctionDefLibrary, *pb.NameAttrList) (*spec.Body, error) {
	return nil, nil
}

func (mute) Execute(context.Context, spec.Run) ([]spec.Tensor, error) {
	return nil, nil
}

func (mute) Lower(context.Context, *pb.GraphDef, spec.LowerOptions) (*pb.GraphDef, error) {
	return nil, nil
}

func (mute) MayMismatch(context.Context, *pb.GraphDef) ([]string, error) {
	return nil, nil
}

func (mute) ShortCircuitIndices(context.Context, *protocol.Instantiate) (*protocol.Indices, error) {
	return nil, nil
}

func (mute) MoveVector(context.Context, *protocol.Indices) (*protocol.Moves, error) {
	return nil, nil
}

func (mute) ShortCircuitSources(context.Context, *protocol.Instantiate) (*protocol.Sources, error) {
	return nil, nil
}

func (mute) IterateElement(context.Context, *protocol.ElementIteration) (*protocol.Iteration, error) {
	return nil, nil
}

func (mute) DefineFunction(context.Context, *protocol.Definition) (*pb.FunctionDef, error) {
	return nil, nil
}

func (mute) ArgTypes(context.Context, *protocol.ArgQuery) (*protocol.ArgTypes, error) {
	return nil, nil
}

func (mute) DriveFrame(context.Context, *protocol.FrameScript) (*protocol.CallLog, error) {
	return nil, nil
}

func (mute) DriveLibraries(context.Context, *protocol.LibraryScript) (*protocol.CallLog, error) {
	return nil, nil
}

func (mute) QueryRegistry(context.Context, *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	return nil, nil
}

func (mute) Forward(context.Context, *pb.NameAttrList, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, nil
}

func (mute) Backward(context.Context, spec.TapeEntry, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, nil
}

func (mute) PlayRuntime(context.Context, *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return nil, nil
}

func (mute) PlayDistributed(context.Context, *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return nil, nil
}

func TestNoAnswerAndNoErrorIsAFailure(t *testing.T) {
	failing := map[string]bool{}
	for _, p := range All {
		failing[p.ID] = oracletest.OutcomesOn(t, mute{}, p)[fail.Wrong] > 0
	}
	for _, id := range []string{Lookup("function.instantiation-specialises").ID, Lookup("function.arg-types-follow-attrs").ID, Lookup("function.helpers-build-definitions").ID, matchesModel.ID, Lookup("dataset.moves-are-last-uses").ID} {
		if !failing[id] {
			t.Errorf("%s finds nothing wrong", id)
		}
	}
}

func TestEveryPropertyDrawsForAnyDeclaration(t *testing.T) {
	blank, everyFeature := []string{""}, []string{}
	for _, f := range AllFeatures {
		everyFeature = append(everyFeature, f.Name)
	}
	for _, d := range []spec.Description{
		{Ops: blank, Lowers: blank, Differentiates: blank, TapeOps: blank},
		{DTypes: []spec.DType{spec.String}},
		{Ops: []string{"While"}, DTypes: []spec.DType{spec.Bool}, Lacks: everyFeature},
	} {
		for _, p := range All {
			t.Run(p.ID, func(t *testing.T) {
				defer func() {
					if cause := recover(); cause != nil {
						t.Errorf("for %+v: %v", d, cause)
					}
				}()
				drafts := p.Drafts(generators.Settings{Subject: d})
				for seed := range 3 {
					drafts.Example(seed).Case()
				}
			})
		}
	}
}

type gappyTrace struct{ impl.Reference }

func (gappyTrace) PlayRuntime(_ context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return &protocol.RuntimeTrace{Results: make([]*protocol.RuntimeResult, len(script.Calls))}, nil
}

func TestANilResultInATraceIsAFailure(t *testing.T) {
	for _, p := range []*property.Property{funcruntime.Properties[0], Lookup("gradient.runtime-instantiates")} {
		if got := oracletest.OutcomesOn(t, gappyTrace{}, p); got[fail.Wrong] == 0 {
			t.Errorf("%s gives %v", p.ID, got)
		}
	}
}
