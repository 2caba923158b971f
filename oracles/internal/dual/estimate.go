package dual

import (
	"math"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
)

// An estimate is a real number with the error that computing it in floats may give. A rounding
// is at most half an epsilon and counts as a whole one, since the model rounds too.
type estimate struct {
	mid      float64
	epsilons float64 // the absolute error, in units of the dtype's spec.Epsilon
}

func exactly(v float64) estimate { return estimate{mid: v} }

// plus charges for the size of the terms and not of their sum, so that any order of summation is covered.
func (a estimate) plus(b estimate) estimate {
	sum := estimate{a.mid + b.mid, a.epsilons + b.epsilons}
	if a.mid != 0 && b.mid != 0 {
		sum.epsilons += math.Abs(a.mid) + math.Abs(b.mid)
	}
	return sum
}

func (a estimate) times(b estimate) estimate {
	product := estimate{a.mid * b.mid, math.Abs(a.mid)*b.epsilons + math.Abs(b.mid)*a.epsilons}
	product.epsilons += a.epsilons * b.epsilons * spec.Epsilon(spec.Float64) // all there is if both should be zero
	if math.Abs(a.mid) != 1 && math.Abs(b.mid) != 1 {
		product.epsilons += math.Abs(product.mid)
	}
	return product
}

// scaled multiplies by a power of two, which does not round.
func (a estimate) scaled(factor float64) estimate {
	return estimate{a.mid * factor, a.epsilons * math.Abs(factor)}
}

func (a estimate) inverse() estimate {
	r := 1 / a.mid
	return estimate{r, r*r*a.epsilons + math.Abs(r)}
}

// through applies a library's function, given its value and slope at a.
func (a estimate) through(value, slope float64) estimate {
	return estimate{value, math.Abs(slope)*a.epsilons + optable.FunctionEpsilons*math.Abs(value)}
}
