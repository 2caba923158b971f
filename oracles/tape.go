package oracles

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/arith"
	"github.com/tfconform/conform/oracles/internal/dual"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// tapeMatchesDuals keeps the exclusions from holding of a tape that gives nothing. Its
// case is a call, the gradients of its outputs, and those wanted of its inputs.
var tapeMatchesDuals = &Property{
	ID:      "gradient.tape-matches-dual-numbers",
	Claim:   "A tape's gradient of an op is the derivative that dual numbers give.",
	Clauses: []string{"gradient.8"},
	Needs:   []spec.Capability{spec.Taping},
	Drafts: drafts(generators.TapedSmoothOps, func(call generators.OpPoint) (*corpus.Case, bool) {
		p := call.Point()
		a, decided := dual.Differentiate(p)
		c := &corpus.Case{Messages: []proto.Message{tapeCall(p), tapeTensors(a.Upstream), tapeTensors(a.Gradients)}, Cause: call.Op}
		return c, decided && len(a.Upstream) > 0 // a tape never gets to an op without outputs
	}),
	Fits: func(c *corpus.Case) bool {
		return holds[*protocol.TapeCall](1)(c) && holds[*protocol.TapeTensors](2)(c)
	},
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		want, err := spec.TensorsFromProtos(corpus.MessagesOf[*protocol.TapeTensors](c)[1].Tensors)
		if err != nil {
			return unmet("the wanted gradients: %w", err)
		}
		r, o := record(ctx, s, corpus.MessagesOf[*protocol.TapeCall](c)[0])
		if o.Status == Passed && !slices.EqualFunc(want, r.gradients, isGradient) {
			return Wrongf("a wrong gradient", "the tape's gradient of %s is %v, want %v", r.Op.Name, r.gradients, want)
		}
		return o
	},
}

func tapeCall(p generators.Point) *protocol.TapeCall {
	return &protocol.TapeCall{Op: p.F, Inputs: tapeTensors(p.Args)}
}

func tapeTensors(tensors []spec.Tensor) *protocol.TapeTensors {
	return &protocol.TapeTensors{Tensors: spec.TensorProtos(tensors)}
}

// isGradient takes no gradient for one of zeros.
func isGradient(want, got spec.Tensor) bool {
	switch {
	case !generators.IsFloat(want):
		return true
	case got.IsDead():
		got, _ = arith.Zeros(want.DType(), want.Shape()) // want is such a tensor
	}
	return isSameGradient(want, got)
}
