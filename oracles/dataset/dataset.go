package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/dataset"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/internal/datasetmodel"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Datasets, datasetProperties)

var datasetProperties = append([]*property.Property{
	shortCircuitProperty("dataset.short-circuit-is-sound", spec.ShortCircuits,
		dataset.ForwarderFocus{Constants: true, Obstacles: true},
		"A short circuit names the arguments that the results are, and never passes an effect.", "dataset.1", "dataset.2"),
	shortCircuitProperty("dataset.forwarding-is-recognised", spec.ShortCircuits, dataset.ForwarderFocus{},
		"A function that only forwards its arguments has a short circuit.", "dataset.3"),
	shortCircuitProperty("dataset.constants-are-sound", spec.ConstantOutputs,
		dataset.ForwarderFocus{Constants: true, Obstacles: true},
		"A short circuit with constants gives the results' values, and never passes an effect.", "dataset.5"),
	shortCircuitProperty("dataset.constants-are-recognised", spec.ConstantOutputs,
		dataset.ForwarderFocus{Constants: true},
		"A function that only forwards arguments and constants has a short circuit.", "dataset.5"),
	refusesBrokenFunctions, movesAreLastUses, typesMustMatch, shapesMustBeCompatible,
}, pipelineProperties...)

// shortCircuitProperty declares a property whose case is a function and its only
// right short circuit. Among obstacles, finding none is right too.
func shortCircuitProperty(
	id string, capability spec.Capability, focus dataset.ForwarderFocus, claim string, clauses ...string,
) *property.Property {
	var reproducer repro.Kind // TensorFlow has no short circuit to constants.
	if capability == spec.ShortCircuits {
		reproducer = repro.FindsShortCircuit
		if focus.Obstacles {
			reproducer = repro.ChecksAnyShortCircuit
		}
	}
	return &property.Property{
		ID: id, Claim: claim, Clauses: clauses, Needs: []spec.Capability{capability},
		Drafts: property.Drafts(focus.Forwarders, func(f dataset.Forwarder) (*corpus.Case, bool) {
			right, decided := datasetmodel.Sources(f, capability == spec.ConstantOutputs)
			c := &corpus.Case{Messages: []proto.Message{f.Instantiation(), right}}
			if f.Effect != dataset.NoEffect {
				c.Cause = "the function has an effect"
			}
			return c, decided
		}),
		Fits: func(c *corpus.Case) bool {
			return judge.Holds[*protocol.Instantiate](1)(c) && judge.Holds[*protocol.Sources](1)(c)
		},
		Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			found, err := shortCircuit(ctx, s, capability, corpus.MessagesOf[*protocol.Instantiate](c)[0])
			if err != nil {
				return property.FailedWith("the analysis", err)
			}
			switch got, want := describeSources(found), describeSources(corpus.MessagesOf[*protocol.Sources](c)[0]); {
			case got == want, got == "" && focus.Obstacles:
				return property.Outcome{}
			case got == "":
				return property.Wrongf("a missed short circuit", "no short circuit is found, want [%s]", want)
			case want == "":
				return property.Wrongf("a short circuit of a function that must run",
					"the short circuit is [%s], but the function must run", got)
			default:
				return property.Wrongf("a wrong short circuit", "the short circuit is [%s], want [%s]", got, want)
			}
		},

		Reproducer: reproducer,
	}
}

func shortCircuit(
	ctx context.Context, s *property.Subject, capability spec.Capability, function *protocol.Instantiate,
) (*protocol.Sources, error) {
	if capability == spec.ConstantOutputs {
		return property.Ask(ctx, s, capability,
			func(ctx context.Context, f spec.ConstantFinder) (*protocol.Sources, error) {
				return f.ShortCircuitSources(ctx, function)
			})
	}
	indices, err := property.Ask(ctx, s, capability,
		func(ctx context.Context, c spec.ShortCircuiter) (*protocol.Indices, error) {
			return c.ShortCircuitIndices(ctx, function)
		})
	sources := &protocol.Sources{}
	for _, index := range indices.GetIndices() {
		sources.Sources = append(sources.Sources, &protocol.Sources_Source{Index: index})
	}
	return sources, err
}

func describeSources(sources *protocol.Sources) string {
	var parts []string
	for _, source := range sources.GetSources() {
		if source.GetConstant() == nil {
			parts = append(parts, fmt.Sprint("argument ", source.GetIndex()))
		} else {
			parts = append(parts, describeTensor(source.GetConstant()))
		}
	}
	return strings.Join(parts, ", ")
}

// describeTensor leaves no value out, as Tensor.String does.
func describeTensor(p *pb.TensorProto) string {
	t, err := spec.TensorFromProto(p)
	if err != nil {
		return err.Error()
	}
	if t.DType() == spec.String {
		return fmt.Sprintf("string%v %q", t.Shape(), t.Elements())
	}
	return fmt.Sprintf("%s%v %v", spec.DTypeName(t.DType()), t.Shape(), t.Elements())
}

var refusesBrokenFunctions = &property.Property{
	ID:      "dataset.analysis-refuses-broken-functions",
	Claim:   "Seeking a short circuit in a function that cannot be instantiated gives an error.",
	Clauses: []string{"dataset.4"},
	Needs:   []spec.Capability{spec.ShortCircuits},
	Drafts: property.Drafts(function.Malformations, func(m function.Malformed) (*corpus.Case, bool) {
		r, hasPlace := m.Refusal()
		return &corpus.Case{Messages: []proto.Message{r.Instantiation}, Cause: r.Defect}, hasPlace &&
			r.Call.Graph == nil && !m.MayBeFatal()
	}),
	Fits: judge.Holds[*protocol.Instantiate](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		_, err := shortCircuit(ctx, s, spec.ShortCircuits, corpus.MessagesOf[*protocol.Instantiate](c)[0])
		switch {
		case err != nil && judge.IsAnswer(err):
			return judge.RefusesOnlyTheFlaw(ctx, "the analysis", func(ctx context.Context) error {
				_, err := shortCircuit(ctx, s, spec.ShortCircuits, identityFunction)
				return err
			})
		case err != nil:
			return property.FailedWith("the analysis", err)
		}
		// What instantiation itself lets through is a finding of that component.
		if _, err := judge.Instantiate(ctx, s, c); err == nil {
			return judge.Unmet("%s instantiates the function", s.Name)
		}
		return property.Wrongf("the analysis misses an error",
			"the analysis of a function that cannot be instantiated succeeds")
	},

	Reproducer: repro.FindsShortCircuit,
}

// identityFunction is one in which no analysis can find a fault.
var identityFunction = &protocol.Instantiate{
	Function: &pb.NameAttrList{Name: "f"},
	Library: &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{{
		Signature: &pb.OpDef{
			Name:      "f",
			InputArg:  []*pb.OpDef_ArgDef{{Name: "x", Type: spec.Int32}},
			OutputArg: []*pb.OpDef_ArgDef{{Name: "y", Type: spec.Int32}},
		},
		Ret: map[string]string{"y": "x"},
	}}},
}

var movesAreLastUses = &property.Property{
	ID:      "dataset.moves-are-last-uses",
	Claim:   "No argument is read after it is moved, and every last use is a move.",
	Clauses: []string{"dataset.6"},
	Needs:   []spec.Capability{spec.ShortCircuits},
	Drafts:  property.Drafts(dataset.IndexLists, judge.LooseCase),
	Fits:    judge.Holds[*protocol.Indices](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		call := corpus.MessagesOf[*protocol.Indices](c)[0]
		moves, err := property.Ask(ctx, s, spec.ShortCircuits,
			func(ctx context.Context, c spec.ShortCircuiter) (*protocol.Moves, error) {
				return c.MoveVector(ctx, call)
			})
		if err != nil {
			return property.FailedWith("the move vector", err)
		}
		indices, canMove := call.Indices, moves.GetCanMove()
		if len(canMove) != len(indices) {
			return property.Wrongf("the move vector miscounts", "the moves of %v are %v", indices, canMove)
		}
		for i, index := range indices {
			if isUsedLater := slices.Contains(indices[i+1:], index); canMove[i] && isUsedLater {
				return property.Wrongf("a use after a move",
					"the moves of %v are %v: argument %d is used after it is moved", indices, canMove, index)
			} else if !canMove[i] && !isUsedLater {
				return property.Wrongf("a last use that is no move",
					"the moves of %v are %v: argument %d is never moved", indices, canMove, index)
			}
		}
		return property.Outcome{}
	},

	Reproducer: repro.FindsMoves,
}

var typesMustMatch = &property.Property{
	ID:      "dataset.types-must-match",
	Claim:   "Lists of dtypes are accepted if they are identical, and else refused.",
	Clauses: []string{"dataset.7"},
	Needs:   []spec.Capability{spec.ElementChecks},
	Drafts: property.Drafts(dataset.TypeLists, func(e dataset.Expectation[spec.DType]) (*corpus.Case, bool) {
		return &corpus.Case{Messages: []proto.Message{&protocol.TypeLists{Expected: e.Expected,
			Received: e.Received}}}, true
	}),
	Fits: judge.Holds[*protocol.TypeLists](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		lists := corpus.MessagesOf[*protocol.TypeLists](c)[0]
		return verifies(ctx, s, "dtypes", slices.Equal(lists.Expected, lists.Received),
			func(ctx context.Context, v spec.ElementVerifier) error {
				return v.VerifyTypesMatch(ctx, lists.Expected, lists.Received)
			})
	},

	Reproducer: repro.VerifiesTypes,
}

var shapesMustBeCompatible = &property.Property{
	ID:      "dataset.shapes-must-be-compatible",
	Claim:   "Lists of shapes are accepted if some tensors fit both, and else refused.",
	Clauses: []string{"dataset.8"},
	Needs:   []spec.Capability{spec.ElementChecks},
	Drafts: property.Drafts(dataset.ShapeLists, func(e dataset.Expectation[*pb.TensorShapeProto]) (*corpus.Case, bool) {
		return &corpus.Case{Messages: []proto.Message{&protocol.ShapeLists{Expected: e.Expected,
			Received: e.Received}}}, true
	}),
	Fits: judge.Holds[*protocol.ShapeLists](1),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		lists := corpus.MessagesOf[*protocol.ShapeLists](c)[0]
		return verifies(ctx, s, "shapes", slices.EqualFunc(lists.Expected, lists.Received, datasetmodel.SomeTensorFits),
			func(ctx context.Context, v spec.ElementVerifier) error {
				return v.VerifyShapesCompatible(ctx, lists.Expected, lists.Received)
			})
	},

	Reproducer: repro.VerifiesShapes,
}

// verifies places a failure at the call, which checks dtypes or shapes.
func verifies(
	ctx context.Context, s *property.Subject, call string, agree bool,
	verify func(context.Context, spec.ElementVerifier) error,
) property.Outcome {
	_, err := property.Ask(ctx, s, spec.ElementChecks,
		func(ctx context.Context, v spec.ElementVerifier) (struct{}, error) { return struct{}{}, verify(ctx, v) })
	want := spec.InvalidArgument
	if agree {
		want = spec.OK
	}
	o := compareCodes("the check", want, err)
	o.Site = call
	return o
}
