package oracles

// Implementations that give errors in one component only.

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/internal/runtimemodel"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

type erring struct {
	impl.Reference
	err error
}

type (
	errsInForward   struct{ erring }
	errsInBackward  struct{ erring }
	errsInCreators  struct{ erring }
	errsInGradients struct{ erring }
	errsInLowering  struct{ erring }
	errsInDeadness  struct{ erring }
	errsInAnalysis  struct{ erring }
	errsInRuntime   struct{ erring }
	errsInExecution struct{ erring }
)

func (e errsInForward) Forward(context.Context, *pb.NameAttrList, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, e.err
}

func (e errsInBackward) Backward(context.Context, spec.TapeEntry, []spec.Tensor) ([]spec.Tensor, error) {
	return nil, e.err
}

func (e errsInCreators) QueryRegistry(context.Context, *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	return nil, e.err
}

func (e errsInGradients) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	if gradientNode(run.Graph.GetNode()) != nil {
		return nil, e.err
	}
	return e.Reference.Execute(ctx, run)
}

func (e errsInLowering) Lower(context.Context, *pb.GraphDef, spec.LowerOptions) (*pb.GraphDef, error) {
	return nil, e.err
}

func (e errsInDeadness) MayMismatch(context.Context, *pb.GraphDef) ([]string, error) {
	return nil, e.err
}

func (e errsInAnalysis) ShortCircuitIndices(context.Context, *protocol.Instantiate) (*protocol.Indices, error) {
	return nil, e.err
}

func (e errsInRuntime) PlayRuntime(context.Context, *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return nil, e.err
}

func (e errsInExecution) Execute(context.Context, spec.Run) ([]spec.Tensor, error) { return nil, e.err }

func TestAnErrorInOneComponentFailsEachOfItsProperties(t *testing.T) {
	tapes := []string{"gradient.tape-*", "exclusions.*-changes-nothing"}
	failures := []error{
		spec.Errorf(spec.Unimplemented, "not yet"), spec.Errorf(spec.DataLoss, "lost"), errors.New("no code"),
	}
	for _, err := range append(failures, spec.Unsupportedf("not here")) {
		e := erring{err: err}
		for _, test := range []struct {
			implementation any
			properties     []string
			listsItsOps    bool // so that it may not decline them
		}{
			{errsInForward{e}, tapes, true},
			{errsInBackward{e}, tapes, true},
			{errsInCreators{e}, []string{"gradient.follows-registry", "gradient.registered-*"}, true},
			{errsInGradients{e}, []string{"gradient.[fo]*", "gradient.library-*", "gradient.s*", "gradient.registered-*"}, true},
			{errsInLowering{e}, []string{"lowering.*", "gradient.survives-lowering"}, false},
			{errsInDeadness{e}, []string{"deadness.*"}, false},
			{errsInAnalysis{e}, []string{"dataset.analysis-*", "dataset.short-circuit-is-sound", "dataset.forwarding-*"}, false},
			{errsInRuntime{e}, []string{"runtime.*", "gradient.runtime-instantiates"}, false},
			{errsInExecution{e}, []string{"execution.*", "dataset.*-match-lists"}, false},
		} {
			if !test.listsItsOps && !slices.Contains(failures, err) {
				continue
			}
			properties, selectErr := Select(test.properties...)
			if selectErr != nil {
				t.Fatal(selectErr)
			}
			for _, p := range properties {
				if outcomesOn(t, test.implementation, p)[Error] == 0 {
					t.Errorf("%T with %q does not fail %s", test.implementation, err, p.ID)
				}
			}
		}
	}
}

// renamesBadly lowers to a graph whose nodes read tensors that are not there.
type renamesBadly struct{ impl.Reference }

func (r renamesBadly) Lower(ctx context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	lowered, err := r.Reference.Lower(ctx, g, opts)
	stray := &pb.NodeDef{Name: "stray", Op: "NoOp", Input: []string{"^missing"}}
	return &pb.GraphDef{Node: append(slices.Clip(lowered.GetNode()), stray), Library: lowered.GetLibrary()}, err
}

func TestAnIllFormedLoweringFailsWhateverNeedsIt(t *testing.T) {
	for _, p := range []*Property{keepsDeadness, keepsEffects, keepsNames, runsElsewhere} {
		if len(outcomesOn(t, renamesBadly{}, p)) == 0 {
			t.Errorf("%s finds nothing wrong", p.ID)
		}
	}
}

func TestOnlyTheWantedCodeIsARefusal(t *testing.T) {
	refused := &corpus.Case{Error: spec.InvalidArgument}
	for _, err := range []error{spec.Errorf(spec.Internal, "a check failed"), errors.New("no code")} {
		if o := compare("the run", refused, nil, err); o.Status != Failed {
			t.Errorf("%v passes for INVALID_ARGUMENT", err)
		}
	}
	if o := compare("the run", &corpus.Case{}, nil, spec.Errorf(spec.OK, "an error")); o.Status != Failed {
		t.Error("an error with the code OK passes for success")
	}
}

func TestACallWithTwoReasonsToFailGivesOneOfThem(t *testing.T) {
	drafts, met := Lookup("runtime.handles-are-shared").Drafts(generators.Settings{}), 0
	for seed := range 500 {
		c, _ := drafts.Example(seed).Case()
		script, want := corpus.MessagesOf[*protocol.RuntimeScript](c)[0], corpus.MessagesOf[*protocol.RuntimeTrace](c)[0]
		at := slices.IndexFunc(want.GetResults(), func(r *protocol.RuntimeResult) bool { return len(AllowedCodes(r.Code)) > 1 })
		if at < 0 {
			continue
		}
		met++
		got, err := impl.Reference{}.PlayRuntime(t.Context(), script)
		if err != nil || runtimemodel.Compare(script, got, want) != nil {
			t.Fatalf("seed %d: the reference fails: %v", seed, err)
		}
		got.Results[at].Code = spec.Unknown.String()
		if runtimemodel.Compare(script, got, want) == nil {
			t.Errorf("seed %d: UNKNOWN passes for %s", seed, want.Results[at].Code)
		}
	}
	if met == 0 {
		t.Error("no call has two reasons to fail")
	}
}
