// Package model says what graphs and programs must compute, in the slowest and
// most obvious way. It shares tensor arithmetic with the reference, and no more.
package model

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// Within these bounds no op rounds or overflows, even in float32 and whatever the
// order of its sums: a product of two such numbers has at most 24 bits.
const (
	largest       = 1 << 12
	largestFactor = 1 << 6 // in a MatMul, whose products are not seen
	finest        = 1.0 / 16
)

// isExact reports whether every right implementation gives exactly out.
func isExact(op string, in []spec.Tensor, out spec.Tensor) bool {
	if op == "MatMul" && (!within(in[0], largestFactor) || !within(in[1], largestFactor)) {
		return false
	}
	return within(out, largest)
}

func within(t spec.Tensor, bound float64) bool {
	switch t.DType() {
	case spec.Float32:
		return allWithin[float32](t, bound)
	case spec.Float64:
		return allWithin[float64](t, bound)
	case spec.Int32:
		return allWithin[int32](t, bound)
	case spec.Int64:
		return allWithin[int64](t, bound)
	}
	return true
}

func allWithin[T spec.Number](t spec.Tensor, bound float64) bool {
	outside := func(v T) bool {
		x := float64(v)
		return !(math.Abs(x) <= bound) || x/finest != math.Trunc(x/finest)
	}
	if t.IsScalar() {
		return !outside(spec.Item[T](t))
	}
	return !slices.ContainsFunc(spec.Values[T](t), outside)
}

// attrs is a node's attrs together with its op's defaults.
type attrs struct {
	signature *ops.Signature
	written   pb.Attrs
}

func (a attrs) Attr(name string) *pb.AttrValue { return a.signature.Value(a.written, name) }

// compute runs an op that has no part in control flow.
func compute(op string, a arith.Attrs, in []spec.Tensor) (out []spec.Tensor, exact bool, err error) {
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
	kernel, err := arith.New(op, a)
	if err != nil {
		return nil, true, err
	}
	value, err := kernel.Apply(in)
	if err != nil {
		return nil, true, err
	}
	return []spec.Tensor{value}, isExact(op, in, value), nil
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
