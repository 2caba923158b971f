package judge

import (
	"context"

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
	}
	return o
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
