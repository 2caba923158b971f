// Package model says what graphs and programs must compute, in the slowest and
// most obvious way. It shares tensor arithmetic with the reference, and no more.
package model

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/terms"
	"github.com/tfconform/conform/oracles/internal/opmodel"
	"github.com/tfconform/conform/oracles/internal/rounding"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// attrs is a node's attrs together with its op's defaults.
type attrs struct {
	signature *ops.Signature
	written   pb.Attrs
}

func (a attrs) Attr(name string) *pb.AttrValue { return a.signature.Value(a.written, name) }

// A calculator runs the ops that have no part in control flow, for one run.
type calculator struct {
	errors     rounding.Tracker
	containers opmodel.State
}

// compute also reports whether every right implementation has that outcome, but for the tracked errors.
func (c *calculator) compute(op string, a arith.Attrs, in []spec.Tensor) ([]spec.Tensor, bool, error) {
	switch op {
	case "NoOp", "Identity", "IdentityN", "StopGradient", "PreventGradient", "Snapshot", "PlaceholderWithDefault", "LoopCond":
		return in, true, nil
	case "Placeholder":
		return nil, true, spec.Errorf(spec.InvalidArgument, "the Placeholder is not fed")
	case "Const":
		value, err := spec.TensorFromProto(a.Attr("value").GetTensor())
		if err == nil && value.DType() != a.Attr("dtype").GetType() {
			err = spec.Errorf(spec.InvalidArgument, "the value is not of the Const's dtype")
		}
		return []spec.Tensor{value}, true, err
	case "Assert":
		if !in[0].Equal(spec.Scalar(true)) {
			return nil, true, spec.Errorf(spec.InvalidArgument, "assertion failed")
		}
		return nil, true, nil
	}
	if opmodel.IsOfContainer(op) {
		return c.onContainer(op, a, in)
	}
	if slices.ContainsFunc(in, spec.Tensor.IsOpaque) {
		return nil, false, spec.Unsupportedf("the model does no arithmetic on containers")
	}
	out, err := opmodel.Compute(op, a, in)
	if opmodel.IsOpen(err) {
		return nil, false, spec.Unsupportedf("the result of %s is left open", op)
	} else if err != nil {
		return nil, true, err
	}
	return out, c.errors.Follow(terms.Call{Op: op, Attrs: a, In: in, Out: out}), nil
}

// onContainer leaves invalid calls to execution.containers, since a program may simplify them away.
func (c *calculator) onContainer(op string, a arith.Attrs, in []spec.Tensor) ([]spec.Tensor, bool, error) {
	if !c.errors.Store(in, opmodel.Accumulates(op)) {
		return nil, false, spec.Unsupportedf("the operands of %s are too large for the model", op)
	}
	out, err := c.containers.Run(op, a, in)
	if err != nil {
		return nil, false, spec.Unsupportedf("the model answers only valid calls of %s", op)
	}
	return out, c.errors.Load(out), nil
}

// branchOf returns the way that a Case or a _SwitchN takes.
func branchOf(index spec.Tensor, ways int) (int, error) {
	if !index.IsScalar() {
		return 0, spec.Errorf(spec.InvalidArgument, "the index is not a scalar")
	}
	if i := int(spec.Item[int32](index)); 0 <= i && i < ways {
		return i, nil
	}
	return ways - 1, nil
}
