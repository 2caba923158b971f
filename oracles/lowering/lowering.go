package lowering

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Lowering, []*property.Property{
	preservesResults, keepsDeadness, keepsEffects, endsOnRecursion, runsElsewhere,
	keepsNames, avoidsTakenNames, isWellFormed, isIdempotent, obeysMarks,
})

var preservesResults = &property.Property{
	ID:      "lowering.preserves-results",
	Claim:   "Lowering removes every If, While, Case and call, and changes no result.",
	Clauses: []string{"lowering.1", "lowering.2"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts:  property.Drafts(program.Any, answers.LowerableCase),
	FromRun: lowerableGraph,
	Mutates: true,
	// An error may hang on what lowering is free to drop, so it counts only in a
	// case that was made for this property.
	Fits: fitsLowering(func(c *corpus.Case, f feature.Set) bool {
		return c.Want != nil && f&(feature.DeadFetch|feature.HasVariable|feature.Recursion) == 0
	}),
	Check: checkLowered,
}

var keepsDeadness = &property.Property{
	ID:      "lowering.keeps-deadness",
	Claim:   "A node with a dead input stays dead once it is lowered, and a live one stays live.",
	Clauses: []string{"lowering.3"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts:  property.Drafts(program.FlowsWithCalls, lowerableFlow),
	FromRun: lowerableGraph,
	Fits:    fitsLowering(func(_ *corpus.Case, f feature.Set) bool { return f&feature.DeadFetch != 0 }),
	Check:   checkLowered,
}

var keepsEffects = &property.Property{
	ID:      "lowering.keeps-effects",
	Claim:   "Lowering loses no control return, and keeps effects in their order.",
	Clauses: []string{"lowering.4"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts:  property.Drafts(program.Effectful, lowerableFlow),
	FromRun: lowerableGraph,
	Fits: fitsLowering(func(c *corpus.Case, f feature.Set) bool {
		return c.Want != nil && f&feature.HasVariable != 0
	}),
	Check: checkLowered,
}

var endsOnRecursion = &property.Property{
	ID:      "lowering.ends-on-recursion",
	Claim:   "Lowering a recursive function ends, and changes no result.",
	Clauses: []string{"lowering.1", "lowering.2"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts: property.Drafts(program.Recursive, func(p program.Program) (*corpus.Case, bool) {
		c, ok := answers.LowerableCase(p)
		return c, ok && feature.Of(c)&feature.Recursion != 0
	}),
	Fits:  fitsLowering(func(c *corpus.Case, f feature.Set) bool { return c.Want != nil && f&feature.Recursion != 0 }),
	Check: checkLowered,
}

var runsElsewhere = &property.Property{
	ID:           "lowering.runs-elsewhere",
	Claim:        "The lowered graph runs right on a second implementation.",
	Clauses:      []string{"lowering.8"},
	Needs:        []spec.Capability{spec.Lowering},
	NeedsAgainst: []spec.Capability{spec.Execution},
	Drafts:       property.Drafts(program.Plain, answers.PortableCase),
	Fits:         fitsLowering(func(*corpus.Case, feature.Set) bool { return false }),
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		lowered, o := judge.LowerRightly(ctx, s, c)
		if lowered == nil {
			return o
		}
		o = judge.CheckRun(ctx, s.Against, lowered)
		o.Stage = fail.Execution
		return o
	},
}

// fitsLowering takes the cases that name the property, and other graph cases if
// they are its concern.
func fitsLowering(concerns func(*corpus.Case, feature.Set) bool) func(*corpus.Case) bool {
	return func(c *corpus.Case) bool {
		return c.Graph != nil && c.HasAnswer() &&
			(c.Property != "" ||
				slices.ContainsFunc(c.Graph.GetNode(), feature.IsFunctional) && concerns(c, feature.Of(c)))
	}
}

func lowerableFlow(p program.Program) (*corpus.Case, bool) {
	if !answers.HasFunctions(p.Block) {
		return nil, false
	}
	return lowerableGraph(p.Run())
}

// lowerableGraph leaves out functions that return a dead tensor or abandon an effect,
// which have no one right outcome once lowered.
func lowerableGraph(run spec.Run) (*corpus.Case, bool) {
	if run.Graph.Library == nil {
		return nil, false
	}
	c, ok := answers.GraphCaseIf(run, func(t *model.Trace) bool { return t.IsDecided() && !t.Abandoned })
	return c, ok && c.Want != nil
}

func checkLowered(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	lowered, o := judge.Lower(ctx, s, c)
	if lowered == nil {
		return o
	}
	if o = runLowered(ctx, s, c, *lowered); o.Status == property.Failed {
		// Frames that are amiss show in many ways, which are all one fault.
		if err := answers.CheckFrames(lowered.Graph); err != nil {
			o.Stage, o.Symptom, o.Code = fail.Lowering, fail.IllFormed, spec.OK
			defect := judge.IllFormed(err)
			o.Signature, o.Site, o.Phrase, o.Shown = defect.Signature, defect.Site, defect.Phrase, nil
			o.Detail = defect.Summary + "\n" + o.Detail
		}
	}
	return o
}

func runLowered(ctx context.Context, s *property.Subject, c *corpus.Case, lowered spec.Run) property.Outcome {
	// The model goes first, so that a fault is not hidden by an executor that shares it.
	o := judge.RunLoweredOnModel(c, lowered)
	if o.Status == property.Failed || !s.Has(spec.Execution) || judge.Takes(s, lowered.Graph) != nil {
		return o
	}
	got, err := judge.Execute(ctx, s, lowered)
	if own := judge.Compare("the lowered graph", c, got, err); own.Status != property.Unsupported {
		if own.Status == property.Failed && o.Status == property.Passed { // which leaves the executor to blame
			shown := *c
			shown.Run = lowered
			own.Stage, own.Shown = fail.Execution, &shown
		}
		return own
	}
	return o
}
