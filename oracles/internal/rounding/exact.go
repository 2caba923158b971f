package rounding

// When no right implementation rounds or overflows.

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/terms"
	"github.com/tfconform/conform/spec"
)

// A float is plain if it is a multiple of finest, up to largestPlain. Even in float32, a
// result of plain operands that is plain itself has not been rounded.
const (
	largestPlain = 1 << 12
	finest       = 1.0 / 16
	// largestSum is how far products of two plain floats add up exactly, in any order.
	largestSum = 1 << 16
	// largestInteger has a square that int32 holds.
	largestInteger = 1 << 15
	shortestVector = 4
)

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

func isFloat(t spec.Tensor) bool { return t.DType() == spec.Float32 || t.DType() == spec.Float64 }

// HasNonFinite reports whether t holds a NaN or an infinity.
func HasNonFinite(t spec.Tensor) bool {
	return isFloat(t) && anyElement(t, func(x float64) bool { return !isFinite(x) })
}

// isUnplain passes over the floats that are not finite.
func isUnplain(t spec.Tensor) bool {
	return isFloat(t) && anyElement(t, func(x float64) bool {
		return isFinite(x) && (math.Abs(x) > largestPlain || x/finest != math.Trunc(x/finest))
	})
}

func hasLargeInteger(t spec.Tensor) bool {
	return !isFloat(t) && anyElement(t, func(x float64) bool { return math.Abs(x) > largestInteger })
}

// keepsEveryBit reports whether a call on exact operands has exact results.
func keepsEveryBit(c terms.Call, row optable.Row) bool {
	switch {
	case row.Rounding == optable.Exact || !slices.ContainsFunc(c.Out, isFloat):
		return true
	case slices.ContainsFunc(c.In, isUnplain) || slices.ContainsFunc(c.Out, isUnplain):
		return false
	case row.Rounding == optable.Quotient && row.Family == optable.Broadcasting:
		// A vector kernel's reciprocal is approximate even of a power of two.
		return c.In[1].Size() < shortestVector && !anyElement(c.In[1], func(x float64) bool { return !isPowerOfTwo(x) })
	case row.Rounding == optable.Terms:
		return hasSmallTerms(c)
	}
	return !row.Rounding.IsApproximate()
}

// hasSmallTerms works out their sizes only if a rough limit does not settle it.
func hasSmallTerms(c terms.Call) bool {
	count, largest := 0, 1.0
	for _, in := range c.In {
		count, largest = count+in.Size(), max(largest, largestFloat(in))
	}
	isLarge := func(size float64) bool { return isFinite(size) && size > largestSum }
	return !isLarge(float64(count)*largest*largest) || !slices.ContainsFunc(c.Sizes(), isLarge)
}

// mayOverflow reports whether some of a product's factors give a large float, which a later zero would hide.
func mayOverflow(c terms.Call) bool {
	atLeastOne := func(x float64) float64 { return max(1, math.Abs(x)) }
	c.In = []spec.Tensor{terms.MapFloats(c.In[0], atLeastOne), c.In[1]}
	return slices.ContainsFunc(c.Sizes(), func(size float64) bool { return size > largestRounded })
}

// isPowerOfTwo rules out zeros too, whose sign would decide that of an infinity.
func isPowerOfTwo(x float64) bool {
	fraction, _ := math.Frexp(x)
	return math.Abs(fraction) == 0.5
}

// isSureOfNonFinite reports whether a call's answer on NaN and infinities is beyond doubt.
func isSureOfNonFinite(c terms.Call, row optable.Row) bool {
	isCastToInteger := c.Op == "Cast" && !isFloat(c.Out[0]) && c.Out[0].DType() != spec.Bool
	return row.Has(optable.SureOfNonFinite) && !isCastToInteger
}

// largestFloat returns the largest size among the finite floats of t.
func largestFloat(t spec.Tensor) (largest float64) {
	if isFloat(t) {
		anyElement(t, func(x float64) bool {
			if isFinite(x) {
				largest = max(largest, math.Abs(x))
			}
			return false
		})
	}
	return largest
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
