package gradient

// The gradient of Prod at a factor is the product of the other factors. That may well be in
// range where the whole product is not, so the whole is never formed as it stands.

import (
	"math"

	"github.com/tfconform/conform/spec"
)

// factors builds the nodes that work along the axes of one Prod.
type factors struct {
	*builder
	axes tensor
}

func product(b *builder, _ forward, x, axes, dy tensor) tensor {
	f := factors{b, axes}
	if !isFloat(x.dtype) {
		return f.integerGradient(x, dy)
	}
	return b.cast(f.floatGradient(b.cast(x, spec.Float64), b.cast(dy, spec.Float64)), x.dtype)
}

func (f factors) sumOfOthers(terms tensor) tensor {
	return f.op("Sub", f.reduceKeeping("Sum", terms, f.axes), terms)
}

func (f factors) countOfOthers(holds tensor) tensor { return f.sumOfOthers(f.cast(holds, spec.Int32)) }

// productOfOthers needs factors that are not zero, and whose product is in range.
func (f factors) productOfOthers(x tensor) tensor {
	return f.op("Div", f.reduceKeeping("Prod", x, f.axes), x)
}

// integerGradient sets the largest factor aside. The product of the rest is the smallest of
// the gradients, so it fits if any does.
func (f factors) integerGradient(x, dy tensor) tensor {
	one := f.number(1, x)
	isZero := f.op("Equal", x, f.number(0, x))
	nonZero := f.op("SelectV2", isZero, one, x)
	size := f.op("Abs", f.cast(nonZero, spec.Float64))
	isLargest := f.op("Equal", size, f.reduceKeeping("Max", size, f.axes))
	candidates := f.op("SelectV2", isLargest, f.positions(x), f.integer(-1))
	isAside := f.op("Equal", candidates, f.reduceKeeping("Max", candidates, f.axes))
	aside := f.reduceKeeping("Sum", f.op("SelectV2", isAside, nonZero, f.number(0, x)), f.axes)
	rest := f.productOfOthers(f.op("SelectV2", isAside, one, nonZero))
	return f.mul(dy, rest, f.op("SelectV2", isAside, one, aside), f.otherZeros(x, isZero))
}

// floatGradient multiplies mantissas and adds exponents. Zeros, infinities and NaNs have
// neither, and are counted.
func (f factors) floatGradient(x, dy tensor) tensor {
	one := f.real(1)
	isZero, isInf, isNaN := f.op("Equal", x, f.real(0)), f.op("IsInf", x), f.op("IsNan", x)
	ordinary := f.op("SelectV2", isInf, f.op("Sign", x), f.op("SelectV2", f.op("LogicalOr", isZero, isNaN), one, x))
	ifAnyOther := func(holds tensor, value float64) tensor {
		return f.op("SelectV2", f.op("Greater", f.countOfOthers(holds), f.integer(0)), f.real(value), one)
	}

	// Whole exponents scale exactly, and keep the product of 1,024 mantissas in range. Longer
	// products need mantissas that are closer to one.
	steps := f.op("SelectV2", f.op("Greater", f.termsOf(x, dy), f.integer(1024)), f.real(1<<22), one)
	mantissa, exponent := f.split(ordinary, steps)
	dyMantissa, dyExponent := f.split(dy, one)
	unscaled := f.mul(dyMantissa, f.productOfOthers(mantissa), f.otherZeros(x, isZero),
		ifAnyOther(isInf, math.Inf(1)), ifAnyOther(isNaN, math.NaN()))
	return f.timesPowerOfTwo(unscaled, f.op("AddV2", f.sumOfOthers(exponent), dyExponent))
}

// otherZeros is the product of the zeros among the other factors: one if there are none, else
// zero. Up to three are really multiplied, by Newton's identities, so that higher derivatives
// are right too.
func (f factors) otherZeros(x, isZero tensor) tensor {
	const most = 3
	zero, count := f.number(0, x), f.countOfOthers(isZero)
	zeros := f.op("SelectV2", isZero, x, zero)
	products := []tensor{f.number(1, x)} // the kth is the sum of all products of k zeros
	var powerSums []tensor
	result := f.op("SelectV2", f.op("Equal", count, f.integer(0)), products[0], zero)
	for k, power := int32(1), products[0]; k <= most; k++ {
		power = f.mul(power, zeros)
		powerSums = append(powerSums, f.sumOfOthers(power))
		alternating := zero
		for i := k; i >= 1; i-- {
			alternating = f.op("Sub", f.mul(products[k-i], powerSums[i-1]), alternating)
		}
		products = append(products, f.op("Div", alternating, f.number(k, x)))
		result = f.op("SelectV2", f.op("Equal", count, f.integer(k)), products[k], result)
	}
	return result
}

// split returns a mantissa near one or minus one, and an exponent of two that is a multiple
// of 1/steps and has no gradient. A zero, an infinity or a NaN is its own mantissa.
func (b *builder) split(x, steps tensor) (mantissa, exponent tensor) {
	logarithm := b.mul(b.op("Log", b.op("Abs", x)), b.real(math.Log2E))
	exponent = b.op("Div", b.op("Round", b.mul(logarithm, steps)), steps)
	exponent = b.op("StopGradient", b.op("SelectV2", b.op("IsFinite", exponent), exponent, b.real(0)))
	return b.timesPowerOfTwo(x, b.op("Neg", exponent)), exponent
}

// timesPowerOfTwo scales in two steps, neither of which is by zero or infinity.
func (b *builder) timesPowerOfTwo(x, exponent tensor) tensor {
	const widest = 2 * 1023
	two := b.real(2)
	exponent = b.op("Maximum", b.op("Minimum", exponent, b.real(widest)), b.real(-widest))
	half := b.op("FloorDiv", exponent, two)
	power := func(exponent tensor) tensor { return b.op("StopGradient", b.op("Pow", two, exponent)) }
	return b.mul(x, power(half), power(b.op("Sub", exponent, half)))
}
