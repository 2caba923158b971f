package oracles

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var executionProperties = []*Property{matchesModel, ignoresSchedule, feedsAnyTensor, runsLoweredGraphs, refusesMalformedRuns, sendsReachReceivers}

// incidental are the features that many a fault can do with or without.
var incidental = hasIf | hasCase | hasWhile | hasSwitch | hasSwitchN | hasMerge | hasFrame | hasConstantEnter |
	nestedFunctional | wiredInFunction | severalFrames | constantSelector | passThrough | noArguments | failingCase

// unremarkable are those that say nothing of a fault in execution.
var unremarkable = hasMerge | hasConstantEnter | failingCase

var (
	flowOps     = []string{"Switch", "Merge"}
	freeFlow    = append([]string{spec.FreeFormSwitch}, flowOps...)
	variableOps = []string{"VarHandleOp", "AssignVariableOp", "ReadVariableOp"}
)

var matchesModel = &Property{
	ID:       "execution.matches-model",
	Claim:    "A graph gives the values, dead tensors, errors and effects that the model gives.",
	Clauses:  []string{"execution.1", "execution.2", "execution.3", "execution.4"},
	Needs:    []spec.Capability{spec.Execution},
	Telling:  ^unremarkable,
	Detailed: true,
	Drafts: anyOf(
		draftKind{10, nil, graphDrafts(program.Any, functionalCase, graphCase)},
		draftKind{3, nil, graphDrafts(program.Expressions, functionalCase, graphCase)},
		draftKind{1, []string{"If", spec.DirectCall, spec.Recursion}, graphDrafts(program.Recursive, functionalCase, graphCase)},
		draftKind{4, freeFlow, graphDrafts(program.Flows, flowCase, graphCase)},
		draftKind{2, freeFlow, graphDrafts(program.FlowsWithCalls, flowCase, graphCase)},
		draftKind{1, variableOps, graphDrafts(program.Effectful, flowCase, graphCase)},
	),
	FromRun: graphCase,
	Fits:    func(c *corpus.Case) bool { return c.Graph != nil && c.HasAnswer() },
	Check:   checkRun,
}

var ignoresSchedule = &Property{
	ID:       "execution.ignores-schedule",
	Claim:    "The order of nodes and of control inputs, and parallel_iterations, change no result.",
	Clauses:  []string{"execution.5"},
	Needs:    []spec.Capability{spec.Execution},
	Telling:  ^unremarkable,
	Detailed: true,
	Drafts: anyOf(
		draftKind{1, nil, graphDrafts(program.WithSeed(program.Any), rescheduled(functionalCase), graphCase)},
		draftKind{2, freeFlow, graphDrafts(program.WithSeed(program.Flows), rescheduled(flowCase), graphCase)},
		draftKind{1, variableOps, graphDrafts(program.WithSeed(program.Effectful), rescheduled(flowCase), graphCase)},
	),
	Fits:  noSavedCase,
	Check: checkRun,
}

var feedsAnyTensor = &Property{
	ID:       "execution.feeds-any-tensor",
	Claim:    "A feed takes the place of any tensor outside loops, and cuts off what computed it.",
	Clauses:  []string{"execution.1"},
	Needs:    []spec.Capability{spec.Execution},
	Telling:  ^unremarkable,
	Detailed: true,
	Drafts: graphDrafts(program.WithSeed(program.FlowsOrPlain), func(v program.Seeded) (*corpus.Case, bool) {
		if run, isCut := v.CutRun(); isCut {
			return graphCase(run)
		}
		return nil, false
	}, graphCase),
	Fits:  noSavedCase,
	Check: checkRun,
}

var runsLoweredGraphs = &Property{
	ID:           "execution.runs-lowered-graphs",
	Claim:        "What a second implementation has lowered rightly runs right.",
	Clauses:      []string{"lowering.8"},
	Needs:        []spec.Capability{spec.Execution},
	NeedsAgainst: []spec.Capability{spec.Lowering},
	Telling:      ^unremarkable,
	Detailed:     true,
	Drafts:       drafts(program.Plain, portableCase),
	Fits:         noSavedCase,
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		lowered, o := lowerRightly(ctx, s.Against, c)
		if lowered == nil {
			return aside(o) // the second implementation's fault
		}
		o = checkRun(ctx, s, lowered)
		o.Shown = lowered
		return o
	},
}

func rescheduled(toCase func(program.Program) (*corpus.Case, bool)) func(program.Seeded) (*corpus.Case, bool) {
	return func(v program.Seeded) (*corpus.Case, bool) {
		c, ok := toCase(v.Program)
		if ok {
			v.Reschedule(c.Graph)
		}
		return c, ok
	}
}

func checkRun(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
	o, _ := execute(ctx, s, c)
	return o
}

func execute(ctx context.Context, s *Subject, c *corpus.Case) (Outcome, []spec.Tensor) {
	if err := s.admits(c); err != nil {
		return FailedWith("", err), nil
	}
	got, err := s.execute(ctx, c.Run)
	o := s.refused("the run", c, compare("the run", c, got, err))
	if o.Kind == Error {
		o.Wording = wording(err, c.Graph)
	}
	return o, got
}

// programCase answers a program, counting on failures that are at least so sure. Only
// lowering, which asks for certain ones, is known not to simplify arithmetic.
func programCase(p program.Program, sure model.Failure) (*corpus.Case, bool) {
	answer, decided := model.Evaluate(p)
	if !decided || answer.Failure != model.None && answer.Failure < sure || answer.Avoidable && sure < model.Certain {
		return nil, false
	}
	c := &corpus.Case{Run: p.Run(), Exact: true}
	if answer.Failure == model.None {
		c.Want = append([]spec.Tensor{}, answer.Values...)
	} else {
		c.Error = answer.Code
	}
	return c, len(c.Fetches)+len(c.Targets) > 0
}

// generatedFirings is far more than a generated graph that ends can take.
const generatedFirings = 50_000

// flowFirings is when the model gives up on answering a graph. It is low, because
// many of the graphs that a reducer tries never end.
const flowFirings = 4000

func functionalCase(p program.Program) (*corpus.Case, bool) {
	return programCase(p, model.UnlessLowered)
}

func flowCase(p program.Program) (*corpus.Case, bool) { return graphCase(p.Run()) }

// graphCase answers a run by executing its graph on the model.
func graphCase(run spec.Run) (*corpus.Case, bool) {
	return graphCaseIf(run, (*model.Trace).IsDecided)
}

func graphCaseIf(run spec.Run, isDecided func(*model.Trace) bool) (*corpus.Case, bool) {
	g, err := model.NewGraph(run.Graph)
	if err != nil || len(run.Fetches)+len(run.Targets) == 0 || targetsPlaceholder(run) {
		return nil, false
	}
	defer g.Release()
	opts := model.Options{MostFirings: flowFirings}
	trace, err := g.Run(run.Feeds, run.Fetches, run.Targets, opts)
	switch {
	case !isDecided(trace):
		return nil, false
	case spec.CodeOf(err) == spec.Internal: // a function returned a dead tensor
		return &corpus.Case{Run: run, Error: spec.Internal}, true
	case err != nil, slices.ContainsFunc(trace.Values, spec.Tensor.IsOpaque):
		return nil, false
	}
	// What a function's unneeded nodes would do, an implementation may do.
	if opts.Unpruned = true; run.Graph.Library != nil {
		if unpruned, err := g.Run(run.Feeds, run.Fetches, run.Targets, opts); err != nil || !unpruned.IsDecided() {
			return nil, false
		}
	}
	return &corpus.Case{Run: run, Want: trace.Values, Exact: true}, true
}

func evaluate(run spec.Run) ([]spec.Tensor, bool) {
	if c, ok := graphCase(run); ok && c.Want != nil {
		return c.Want, true
	}
	return nil, false
}

// targetsPlaceholder reports what TensorFlow fails on, since it runs a target even if that is fed.
func targetsPlaceholder(run spec.Run) bool {
	return len(run.Targets) > 0 && slices.ContainsFunc(run.Graph.GetNode(), func(n *pb.NodeDef) bool {
		return n.GetOp() == "Placeholder" && slices.Contains(run.Targets, n.GetName())
	})
}

func runModel(run spec.Run, opts model.Options) (*model.Trace, error) {
	g, err := model.NewGraph(run.Graph)
	if err != nil {
		return &model.Trace{}, err
	}
	defer g.Release()
	return g.Run(run.Feeds, run.Fetches, run.Targets, opts)
}

// isWantedError reports whether err is the implementation's own, and has the code that the case asks for.
func isWantedError(c *corpus.Case, err error) bool {
	return c.Error != spec.OK && c.Error == spec.CodeOf(err) && isAnswer(err)
}

// compare holds what an activity gave against the case's answer, if it has one.
func compare(activity string, c *corpus.Case, got []spec.Tensor, err error) Outcome {
	switch {
	case isWantedError(c, err):
		return Outcome{}
	case err != nil:
		o := FailedWith(activity, err)
		if o.Kind == Error && c.Error != spec.OK {
			o.Summary += fmt.Sprintf(" (want %v)", c.Error)
		}
		return o
	case c.Error != spec.OK:
		return Wrongf(activity+" misses an error", "%s gives %v, want the error %v", activity, got, c.Error)
	case len(got) != len(c.Fetches):
		return Wrongf(activity+" miscounts", "%s gives %d tensors for %d fetches", activity, len(got), len(c.Fetches))
	}
	for i, want := range c.Want {
		difference := c.Difference(i, got[i])
		if difference == nil {
			continue
		}
		signature := "a wrong value"
		if want.IsDead() {
			signature = "a value for a dead tensor"
		} else if got[i].IsDead() {
			signature = "a dead tensor for a value"
		}
		o := Wrongf(activity+" gives "+signature, "%s gives %s = %v", activity, c.Fetches[i], difference)
		o.At, o.Got, o.Detail = c.Fetches[i], got, diffOutputs(c, got)
		return o
	}
	return Outcome{}
}

func diffOutputs(c *corpus.Case, got []spec.Tensor) string {
	lines := []string{"(-want +got)\n"}
	for i, name := range c.Fetches {
		if difference := c.Difference(i, got[i]); difference != nil {
			lines = append(lines, difference.Diff(name))
		} else {
			lines = append(lines, fmt.Sprintf("  %s = %v\n", name, c.Want[i]))
		}
	}
	return strings.Join(lines, "")
}
