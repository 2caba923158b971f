package judge

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// CheckRun is the Check of a property whose cases are runs.
func CheckRun(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	o, _ := RunCase(ctx, s, c)
	if o.Status == property.Failed && o.Kind != fail.Timeout && passesInOrder(ctx, s, c) {
		// The ops and the words are then only where the fault happens to show.
		o.Site, o.Words = "nodes out of dataflow order", ""
	} else if o.Status == property.Failed && isInSinglePrecision(c, o) {
		o.Site = WideValue
	}
	return o
}

// WideValue is the site of an implementation that computes in 32 bits, which is one fault and not one in every op.
const WideValue = "a value at or past the edge of 32 bits"

// isInSinglePrecision reports whether a wrong float64 is a float32 that is nearly right.
func isInSinglePrecision(c *corpus.Case, o property.Outcome) bool {
	const tolerance = 1e-5
	at := slices.Index(c.Fetches, o.At)
	if at < 0 || at >= min(len(o.Got), len(c.Want)) || c.Want[at].DType() != spec.Float64 {
		return false
	}
	isWide := func(v float64) bool { return float64(float32(v)) != v }
	return c.Want[at].Close(o.Got[at], tolerance) && !slices.ContainsFunc(o.Got[at].Floats(), isWide)
}

func passesInOrder(ctx context.Context, s *property.Subject, c *corpus.Case) bool {
	ordered, hasMoved := *c, false
	if ordered.Graph, hasMoved = subgraph.InOrder(c.Graph); !hasMoved {
		return false
	}
	o, _ := RunCase(ctx, s, &ordered)
	return o.Status == property.Passed
}

// RunCase runs a case that s admits, and returns the outcome and the outputs.
func RunCase(ctx context.Context, s *property.Subject, c *corpus.Case) (property.Outcome, []spec.Tensor) {
	if err := Admits(s, c); err != nil {
		return property.FailedWith("", err), nil
	}
	got, err := Execute(ctx, s, c.Run)
	return Refused(s, "the run", c, Compare("the run", c, got, err)), got
}

// Instantiate is spec.Instantiator's on the case's request, under supervision.
func Instantiate(ctx context.Context, s *property.Subject, c *corpus.Case) (*spec.Body, error) {
	inst := corpus.MessagesOf[*protocol.Instantiate](c)[0]
	return property.Ask(ctx, s, spec.Instantiating, func(ctx context.Context, i spec.Instantiator) (*spec.Body, error) {
		return i.Instantiate(ctx, inst.Library, inst.Function)
	})
}

// PlayRuntime plays a script under supervision, on a distributed runtime if it has workers.
func PlayRuntime(
	ctx context.Context, s *property.Subject, script *protocol.RuntimeScript,
) (*protocol.RuntimeTrace, error) {
	if script.Workers > 0 {
		return property.Ask(ctx, s, spec.Distributing,
			func(ctx context.Context, r spec.DistributedRuntime) (*protocol.RuntimeTrace, error) {
				return r.PlayDistributed(ctx, script)
			})
	}
	return property.Ask(ctx, s, spec.Running,
		func(ctx context.Context, r spec.FunctionRuntime) (*protocol.RuntimeTrace, error) {
			return r.PlayRuntime(ctx, script)
		})
}

// Execute is spec.Executor's, under supervision.
func Execute(ctx context.Context, s *property.Subject, run spec.Run) ([]spec.Tensor, error) {
	return property.Ask(ctx, s, spec.Execution, func(ctx context.Context, e spec.Executor) ([]spec.Tensor, error) {
		return e.Execute(ctx, run)
	})
}
