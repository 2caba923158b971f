package opmodel

// How far the floats of a right implementation may be from the model's.

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
)

// quotientEpsilons covers a product with a reciprocal, which optimizers put in the place of a division.
const quotientEpsilons = 2

// boundOf returns the bound of a call's result, or nil if every bit of that is fixed.
func boundOf(c op.Call, out spec.Tensor) spec.Bound {
	if len(out.Floats()) == 0 {
		return nil
	}
	bound := out.RoundingBound(0) // which lets a subnormal be flushed
	for i, rounding := range roundingOf(c, out) {
		bound[i] += rounding
	}
	if slices.Max(bound) == 0 {
		return nil
	}
	return bound
}

func roundingOf(c op.Call, out spec.Tensor) spec.Bound {
	switch optable.Of(c.Op).Rounding {
	case optable.Quotient, optable.Regrouped:
		return out.RoundingBound(quotientEpsilons)
	case optable.Function, optable.Exponential:
		return out.RoundingBound(optable.FunctionEpsilons)
	case optable.Wave:
		return waveBound(c.Inputs[0].Tensor(), out)
	case optable.Power:
		return powerBound(out)
	case optable.Normalised:
		return out.RoundingBound(2 * optable.FunctionEpsilons)
	case optable.Factors:
		return out.RoundingBound(termsOfEach(c, out))
	case optable.Average:
		return sumBound(c, out, func(int) float64 { return termsOfEach(c, out) + 1 })
	case optable.Terms:
		if hasShortOperands(c) {
			return nil
		}
		terms := onFloats(c, func(float64) float64 { return 1 })
		return sumBound(c, out, func(i int) float64 { return terms[i] })
	}
	return nil
}

// waveBound allows for the model's own error too: package math reduces a large angle to within
// an epsilon of float64, however near the result is to zero.
func waveBound(angles, out spec.Tensor) spec.Bound {
	const large = 1 << 29
	bound := out.RoundingBound(optable.FunctionEpsilons)
	for i, angle := range angles.Floats() {
		if math.Abs(angle) >= large && !math.IsInf(angle, 0) {
			bound[i] += spec.Epsilon(spec.Float64)
		}
	}
	return bound
}

// powerBound allows for exp(y * log(x)), which magnifies the rounding of its exponent.
func powerBound(power spec.Tensor) spec.Bound {
	return power.BoundBy(func(_ int, v float64) float64 {
		if v == 0 {
			return 0
		}
		epsilons := optable.FunctionEpsilons + math.Abs(math.Log(math.Abs(v)))
		return epsilons * spec.Epsilon(power.DType()) * math.Abs(v)
	})
}

// sumBound allows so many roundings of each element, each as large as its terms are together.
func sumBound(c op.Call, sum spec.Tensor, roundings func(i int) float64) spec.Bound {
	magnitudes := onFloats(c, math.Abs)
	return sum.BoundBy(func(i int, _ float64) float64 {
		return roundings(i) * spec.Epsilon(sum.DType()) * magnitudes[i]
	})
}

// termsOfEach returns how many elements a reduction makes into one.
func termsOfEach(c op.Call, out spec.Tensor) float64 {
	return float64(c.Inputs[0].Tensor().Size() / out.Size())
}

// hasShortOperands reports whether the floats are whole quarters, whose sums and products do not round.
func hasShortOperands(c op.Call) bool {
	return !slices.ContainsFunc(c.Inputs, func(in op.Input) bool {
		return slices.ContainsFunc(in.Tensor().Floats(), func(v float64) bool {
			return math.Abs(math.Mod(v, 0.25)) > 0
		})
	})
}

// onFloats returns what a call gives once each float of its operands is changed.
func onFloats(c op.Call, change func(float64) float64) []float64 {
	in := make([]spec.Tensor, len(c.Inputs))
	for i, input := range c.Inputs {
		switch t := input.Tensor(); t.DType() {
		case spec.Float32:
			in[i] = changed[float32](t, change)
		case spec.Float64:
			in[i] = changed[float64](t, change)
		default:
			in[i] = t
		}
	}
	out, _ := apply(c.Op, call{Call: c, in: in}) // it has taken operands of these shapes
	return out[0].Floats()
}

func changed[T spec.Float](t spec.Tensor, change func(float64) float64) spec.Tensor {
	values := make([]T, t.Size())
	for i, v := range t.Floats() {
		values[i] = T(change(v))
	}
	return spec.NewTensor(t.Shape(), values)
}
