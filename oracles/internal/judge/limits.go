package judge

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// Component joins the lists of a stage's properties, and puts the Check of each under withinLimits.
// A failure is of that stage, unless the Check says otherwise.
func Component(stage fail.Stage, lists ...[]*property.Property) []*property.Property {
	properties := slices.Concat(lists...)
	for _, p := range properties {
		check := p.Check
		p.Stage = stage
		p.Check = func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			o := withinLimits(ctx, c, func(ctx context.Context) property.Outcome { return check(ctx, s, c) })
			if (o.Symptom == fail.WrongValue || o.Symptom == fail.Fails) && differentiates(c) {
				o.Stage = fail.Gradients
			}
			o.Stage = cmp.Or(o.Stage, stage)
			return o
		}
	}
	return properties
}

// differentiates reports whether a case runs a gradient, whose nodes it does not show.
func differentiates(c *corpus.Case) bool {
	isGradient := func(n *pb.NodeDef) bool { return n.GetOp() == spec.GradientOp }
	return len(c.Fetches) > 0 && slices.ContainsFunc(slices.Collect(subgraph.EveryNode(c.Graph)), isGradient)
}

// withinLimits makes a check inconclusive if a lowered limit may have decided it. A limit can
// stop the model as well as the implementation, and in the trace of a script it looks like
// any other error.
func withinLimits(
	ctx context.Context, c *corpus.Case, check func(context.Context) property.Outcome,
) (o property.Outcome) {
	watch, isScript := limits.NewWatch(), len(c.Messages) > 0
	if isScript { // a later step may wait for ever for the one that was refused
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer limits.OnPassed(cancel)()
	}
	defer func() {
		passed := watch.Passed()
		if passed == nil {
			return
		}
		hasPanicked := recover() != nil // a model takes its own arithmetic for granted
		if hasPanicked || o.Status == property.Failed || isScript {
			o = property.FailedWith("", passed)
		}
	}()
	return check(ctx)
}
