package dual

import "math"

// A number is a hyper-dual number. It carries its derivative by each element of
// the arguments, and both it and they carry their derivative along one direction.
type number struct {
	jet
	by []jet // nil for a constant
}

// A jet is a plain dual number.
type jet struct{ value, along float64 }

func (a jet) plus(b jet) jet  { return jet{a.value + b.value, a.along + b.along} }
func (a jet) times(b jet) jet { return jet{a.value * b.value, a.value*b.along + a.along*b.value} }

func constant(v float64) number { return number{jet: jet{value: v}} }

// combined returns a number of this value that changes by xSlope with x and by
// ySlope with y.
func combined(value jet, x number, xSlope jet, y number, ySlope jet) number {
	z := number{jet: value}
	if count := max(len(x.by), len(y.by)); count > 0 {
		z.by = make([]jet, count)
	}
	for i, d := range x.by {
		z.by[i] = d.times(xSlope)
	}
	for i, d := range y.by {
		z.by[i] = z.by[i].plus(d.times(ySlope))
	}
	return z
}

func add(x, y number) number { return combined(x.plus(y.jet), x, jet{value: 1}, y, jet{value: 1}) }
func mul(x, y number) number { return combined(x.times(y.jet), x, y.jet, y, x.jet) }
func sub(x, y number) number { return add(x, scaled(y, -1)) }
func div(x, y number) number { return mul(x, inverse(y)) }

func scaled(x number, factor float64) number { return mul(x, constant(factor)) }
func square(x number) number                 { return mul(x, x) }

// chain applies a function, given its value and first two derivatives at x.
func chain(x number, f, first, second float64) number {
	return combined(jet{f, first * x.along}, x, jet{first, second * x.along}, number{}, jet{})
}

// margin is how far a point must be from a kink or a pole.
const margin = 1.0 / 64

// undefined spreads to whatever is computed from it, and leaves a case undecided.
var undefined = constant(math.NaN())

func exp(x number) number {
	e := math.Exp(x.value)
	return chain(x, e, e, e)
}

func log(x number) number {
	if x.value < margin {
		return undefined
	}
	return chain(x, math.Log(x.value), 1/x.value, -1/(x.value*x.value))
}

func inverse(x number) number {
	if math.Abs(x.value) < margin {
		return undefined
	}
	r := 1 / x.value
	return chain(x, r, -r*r, 2*r*r*r)
}

func sin(x number) number { return chain(x, math.Sin(x.value), math.Cos(x.value), -math.Sin(x.value)) }
func cos(x number) number { return sin(add(x, constant(math.Pi/2))) }

func pow(x, y number) number  { return exp(mul(y, log(x))) }
func sigmoid(x number) number { return inverse(add(constant(1), exp(scaled(x, -1)))) }

// bySign chooses by the sign of x, and is undefined near zero.
func bySign(x, ifPositive, ifNegative number) number {
	switch {
	case x.value >= margin:
		return ifPositive
	case x.value <= -margin:
		return ifNegative
	}
	return undefined
}

func maximum(x, y number) number { return bySign(sub(x, y), x, y) }
func minimum(x, y number) number { return bySign(sub(x, y), y, x) }

// stepped applies a function that is constant between the integers.
func stepped(x number, f func(float64) float64) number {
	if math.Abs(x.value-math.Round(x.value)) < margin {
		return undefined
	}
	return constant(f(x.value))
}

// isWithin is false of a number with a NaN.
func (x number) isWithin(limit float64) bool {
	for _, d := range x.by {
		if !d.isWithin(limit) {
			return false
		}
	}
	return x.jet.isWithin(limit)
}

func (a jet) isWithin(limit float64) bool {
	return math.Abs(a.value) <= limit && math.Abs(a.along) <= limit
}
