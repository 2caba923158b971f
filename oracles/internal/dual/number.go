package dual

import "math"

// A number is a hyper-dual number. It carries its derivative by each element of
// the arguments, and both it and they carry their derivative along one direction.
type number struct {
	jet
	by []jet // nil for a constant
}

// A jet is a plain dual number.
type jet struct{ value, along estimate }

// unit is the slope of what is passed on unchanged.
var unit = jet{value: exactly(1)}

func (a jet) plus(b jet) jet { return jet{a.value.plus(b.value), a.along.plus(b.along)} }

func (a jet) times(b jet) jet {
	return jet{a.value.times(b.value), a.value.times(b.along).plus(a.along.times(b.value))}
}

func constant(v float64) number { return number{jet: jet{value: exactly(v)}} }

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

func add(x, y number) number { return combined(x.plus(y.jet), x, unit, y, unit) }
func mul(x, y number) number { return combined(x.times(y.jet), x, y.jet, y, x.jet) }
func sub(x, y number) number { return add(x, scaled(y, -1)) }
func div(x, y number) number { return mul(x, inverse(y)) }

func scaled(x number, factor float64) number { return mul(x, constant(factor)) }
func square(x number) number                 { return mul(x, x) }

// chain applies a function, given its value and first two derivatives at x.
func chain(x number, f, first, second estimate) number {
	return combined(jet{f, first.times(x.along)}, x, jet{first, second.times(x.along)}, number{}, jet{})
}

// margin is how far a point must be from a kink or a pole.
const margin = 1.0 / 64

// undefined spreads to whatever is computed from it, and leaves a case undecided.
var undefined = constant(math.NaN())

func exp(x number) number {
	e := math.Exp(x.value.mid)
	y := x.value.through(e, e)
	return chain(x, y, y, y)
}

func log(x number) number {
	if x.value.mid < margin {
		return undefined
	}
	r := x.value.inverse()
	return chain(x, x.value.through(math.Log(x.value.mid), r.mid), r, r.times(r).scaled(-1))
}

func inverse(x number) number {
	if math.Abs(x.value.mid) < margin {
		return undefined
	}
	r := x.value.inverse()
	return chain(x, r, r.times(r).scaled(-1), r.times(r).times(r).scaled(2))
}

func sinCos(x estimate) (sin, cos estimate) {
	s, c := math.Sincos(x.mid)
	return x.through(s, c), x.through(c, s)
}

func sin(x number) number {
	s, c := sinCos(x.value)
	return chain(x, s, c, s.scaled(-1))
}

func cos(x number) number {
	s, c := sinCos(x.value)
	return chain(x, c, s.scaled(-1), c.scaled(-1))
}

func pow(x, y number) number { return exp(mul(y, log(x))) }

// sigmoid and tanh take their slopes from their values, as gradient functions do. That
// loses digits where they flatten out, and the error must say so.
func sigmoid(x number) number {
	s := 1 / (1 + math.Exp(-x.value.mid))
	y := x.value.through(s, s*(1-s))
	slope := y.times(exactly(1).plus(y.scaled(-1)))
	return chain(x, y, slope, slope.times(exactly(1).plus(y.scaled(-2))))
}

func tanh(x number) number {
	t := math.Tanh(x.value.mid)
	y := x.value.through(t, 1-t*t)
	slope := exactly(1).plus(y.times(y).scaled(-1))
	return chain(x, y, slope, slope.times(y).scaled(-2))
}

// bySign chooses by the sign of x, and is undefined near zero.
func bySign(x, ifPositive, ifNegative number) number {
	switch {
	case x.value.mid >= margin:
		return ifPositive
	case x.value.mid <= -margin:
		return ifNegative
	}
	return undefined
}

func maximum(x, y number) number { return bySign(sub(x, y), x, y) }
func minimum(x, y number) number { return bySign(sub(x, y), y, x) }

// stepped applies a function that is constant between the integers.
func stepped(x number, f func(float64) float64) number {
	if math.Abs(x.value.mid-math.Round(x.value.mid)) < margin {
		return undefined
	}
	return constant(f(x.value.mid))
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
	return math.Abs(a.value.mid) <= limit && math.Abs(a.along.mid) <= limit
}
