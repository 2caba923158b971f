package oracles

import (
	"context"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec/limits"
)

// heedingLimits puts the Check of each property under withinLimits.
func heedingLimits(properties []*Property) []*Property {
	for _, p := range properties {
		check := p.Check
		p.Check = func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
			return withinLimits(c, func() Outcome { return check(ctx, s, c) })
		}
	}
	return properties
}

// withinLimits makes a check inconclusive if a lowered limit may have decided it. A limit can
// stop the model as well as the implementation, and in the trace of a script it looks like
// any other error.
func withinLimits(c *corpus.Case, check func() Outcome) (o Outcome) {
	watch := limits.NewWatch()
	defer func() {
		passed := watch.Passed()
		if passed == nil {
			return
		}
		hasPanicked := recover() != nil // a model takes its own arithmetic for granted
		if hasPanicked || o.Status == Failed || o.Status != Inconclusive && len(c.Messages) > 0 {
			o = FailedWith("", passed)
		}
	}()
	return check()
}
