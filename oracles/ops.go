package oracles

import (
	"context"
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/op"
	"github.com/tfconform/conform/oracles/internal/opmodel"
	"github.com/tfconform/conform/spec"
)

var opProperties = []*Property{
	scriptProperty("execution.arithmetic", "ops.1", op.Stateless,
		"A stateless op gives the value or the error that the model gives."),
	scriptProperty("execution.containers", "ops.2", op.Containers,
		"Lists, arrays, stacks, optionals and variables give the values and errors that the model gives."),
}

func scriptProperty(id, clause string, scripts func(generators.Settings) *rapid.Generator[op.Script], claim string) *Property {
	return &Property{
		ID: id, Claim: claim, Clauses: []string{clause},
		Needs:  []spec.Capability{spec.Execution},
		Drafts: drafts(scripts, scriptCase),
		// The plain graph cases, its own findings among them, are replayed by matchesModel.
		Fits: func(c *corpus.Case) bool { return c.Property == id && c.Graph != nil && c.HasAnswer() },
		Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
			o, _ := execute(ctx, s, c)
			if o.Status == Failed && c.Cause == opmodel.SkippedItems {
				o.Signature = "the run goes wrong"
			}
			return o
		},
	}
}

func scriptCase(script op.Script) (*corpus.Case, bool) {
	answer, decided := opmodel.Evaluate(script)
	if !decided {
		return nil, false
	}
	c := &corpus.Case{
		Run: answer.Script.Run(), Want: answer.Values, Bounds: answer.Bounds, Exact: true,
		Error: answer.Code, Cause: answer.Cause,
	}
	// An implementation that computes in 32 bits has one fault, not one in every op.
	if c.Error == spec.OK && c.Cause == script.About && slices.ContainsFunc((&inspection{Case: c}).tensors(), isWide) {
		c.Cause = "a value at or past the edge of 32 bits"
	}
	return c, true
}

func isWide(t spec.Tensor) bool {
	switch values := t.Elements().(type) {
	case []float64:
		return slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) || !math.IsNaN(v) && float64(float32(v)) != v })
	case []int64:
		return slices.ContainsFunc(values, func(v int64) bool { return int64(int32(v)) != v })
	case []uint64:
		return slices.ContainsFunc(values, func(v uint64) bool { return v > math.MaxInt32 })
	case []uint32:
		return slices.ContainsFunc(values, func(v uint32) bool { return v > math.MaxInt32 })
	}
	return false
}
