// Package model says what graphs and programs must compute, in the slowest and
// most obvious way. It shares tensor arithmetic with the reference, and no more.
package model

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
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
	if op == "MatMul" && (!within(in[0], largestFactor, false) || !within(in[1], largestFactor, false)) || out.Size() > longest {
		return false
	}
	if !slices.ContainsFunc(in, HasNonFinite) {
		return within(out, largest, false)
	}
	if op == "RealDiv" && !isPlainDivisor(in[1]) || op == "Cast" && (out.DType() == spec.Int32 || out.DType() == spec.Int64) {
		return false
	}
	return optable.Of(op).Has(optable.SureOfNonFinite) && within(out, largest, true)
}

// isPlainDivisor rules out zeros, whose sign would decide that of an infinity.
func isPlainDivisor(t spec.Tensor) bool {
	return !anyElement(t, func(x float64) bool { return x == 0 || !isFinite(x) })
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// HasNonFinite reports whether t holds a NaN or an infinity.
func HasNonFinite(t spec.Tensor) bool {
	return (t.DType() == spec.Float32 || t.DType() == spec.Float64) && anyElement(t, func(x float64) bool { return !isFinite(x) })
}

func within(t spec.Tensor, bound float64, orNonFinite bool) bool {
	return !anyElement(t, func(x float64) bool {
		if !isFinite(x) {
			return !orNonFinite
		}
		return math.Abs(x) > bound || x/finest != math.Trunc(x/finest)
	})
}

func anyElement(t spec.Tensor, holds func(float64) bool) bool {
	switch t.DType() {
	case spec.Float32:
		return anyOf[float32](t, holds)
	case spec.Float64:
		return anyOf[float64](t, holds)
	case spec.Int32:
		return anyOf[int32](t, holds)
	case spec.Int64:
		return anyOf[int64](t, holds)
	}
	return false
}

func anyOf[T spec.Number](t spec.Tensor, holds func(float64) bool) bool {
	if t.IsScalar() {
		return holds(float64(spec.Item[T](t)))
	}
	return slices.ContainsFunc(spec.Values[T](t), func(v T) bool { return holds(float64(v)) })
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
	if rule := listRules[op]; rule != nil {
		if value, isKnown := rule(a, in); isKnown {
			return []spec.Tensor{value}, true, nil
		}
		return nil, false, spec.Unsupportedf("the model knows only short lists of float32 scalars")
	}
	kernel, err := arith.New(op, a)
	if err != nil {
		return nil, true, err
	}
	if out, err = kernel.ApplyAll(in); err != nil {
		if slices.ContainsFunc(in, spec.Tensor.IsOpaque) {
			return nil, false, spec.Unsupportedf("the model does no arithmetic on lists")
		}
		return nil, true, err
	}
	return out, !slices.ContainsFunc(out, func(value spec.Tensor) bool { return !isExact(op, in, value) }), nil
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
