package oracles

import (
	"context"
	"errors"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var loweringProperties = []*Property{preservesResults}

var preservesResults = &Property{
	ID:      "lowering.preserves-results",
	Claim:   "Lowering removes every If, While, Case and call, and changes no result.",
	Clauses: []string{"lowering.1", "lowering.2"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts: drafts(generators.Programs, func(p generators.Program) (*corpus.Case, bool) {
		c, ok := programCase(p, model.Certain)
		return c, ok && c.Graph.Library != nil
	}),
	Fits: func(c *corpus.Case) bool {
		if c.Graph == nil || !slices.ContainsFunc(c.Graph.GetNode(), isFunctional) {
			return false
		}
		// An error or a dead result may hang on what lowering is free to drop, so
		// those count only in a case that was made for this property.
		return c.Want != nil && !slices.ContainsFunc(c.Want, spec.Tensor.IsDead) || c.Property != "" && c.HasAnswer()
	},
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		lowered, o := lower(ctx, s, c)
		if lowered == nil {
			return o
		}
		// The model goes first, so that a fault is not hidden by an executor that shares it.
		if o = runLoweredOnModel(c, *lowered); o.Status == Failed || !s.Has(spec.Execution) {
			return o
		}
		got, err := s.execute(ctx, *lowered)
		if own := compare("the lowered graph", c, got, err); own.Status != Unsupported {
			return own
		}
		return o
	},
}

// lower returns the case's run on the lowered graph, or else the outcome.
func lower(ctx context.Context, s *Subject, c *corpus.Case) (*spec.Run, Outcome) {
	if err := s.takes(c.Graph); err != nil {
		return nil, failedWith("", err)
	}
	run := c.Run
	var err error
	if run.Graph, err = s.lower(ctx, c.Graph); err != nil {
		// An ill-formed graph may be refused early, with the error that its run would give.
		return nil, compare("lowering", c, nil, err)
	}
	for _, n := range run.Graph.GetNode() {
		if isFunctional(n) && !mayStay(n, c.Graph.GetLibrary()) {
			return nil, wrong("not lowered", "lowering leaves node %q, whose op is %s", n.GetName(), n.GetOp())
		}
	}
	return &run, Outcome{}
}

func runLoweredOnModel(c *corpus.Case, lowered spec.Run) Outcome {
	const activity = "on the model, the lowered graph"
	trace, err := runModel(lowered, generatedFirings)
	if errors.Is(err, model.ErrTooLong) {
		// Either the case is long, or lowering has made a loop endless.
		original, originalErr := runModel(c.Run, 10*generatedFirings)
		if errors.Is(originalErr, model.ErrTooLong) {
			return failedWith("", spec.Unsupportedf("the case runs too long for the model"))
		}
		if limit := 100 * original.Firings; limit > generatedFirings {
			trace, err = runModel(lowered, limit)
		}
		if errors.Is(err, model.ErrTooLong) {
			return wrong("endless once lowered", "%s does not end", activity)
		}
	}
	if err == nil && trace.Racy {
		if original, _ := runModel(c.Run, 10*generatedFirings); !original.Racy {
			return wrong("racy once lowered", "%s gives results that depend on the schedule", activity)
		}
	}
	return compare(activity, c, trace.Values, err)
}

// mayStay reports whether lowering has a stated reason to leave a node.
func mayStay(n *pb.NodeDef, library *pb.FunctionDefLibrary) bool {
	attrs := n.GetAttr()
	if len(attrs["_tpu_replicate"].GetS()) > 0 || len(attrs["_xla_compile_id"].GetS()) > 0 || attrs["_XlaMustCompile"].GetB() {
		return true
	}
	callee := attrs["f"].GetFunc().GetName()
	if isDirectCall(n) {
		callee = n.GetOp()
	}
	f := findFunction(library, callee)
	return f != nil && (f.GetAttr()["_noinline"].GetB() || isRecursive(library, f))
}
