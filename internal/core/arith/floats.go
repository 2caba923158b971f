package arith

import (
	"math"

	"github.com/tfconform/conform/spec"
)

func registerFloat[T spec.Float]() {
	registerNumber[T]()
	registerActivations[T]()
	registerAvgPooling[T]()
	for op, f := range map[string]func(float64) float64{
		"Exp": math.Exp, "Log": math.Log, "Log1p": math.Log1p, "Expm1": math.Expm1,
		"Sin": math.Sin, "Cos": math.Cos, "Tanh": math.Tanh, "Erf": math.Erf, "Erfc": math.Erfc,
		"Sigmoid": func(a float64) float64 { return 1 / (1 + math.Exp(-a)) },
	} {
		register[T](op, "T", fixed(costlyUnary(func(a T) T { return T(f(float64(a))) })))
	}
	for op, f := range map[string]func(float64) float64{
		"Floor": math.Floor, "Ceil": math.Ceil, "Round": math.RoundToEven, "Sqrt": math.Sqrt,
		"Reciprocal": func(a float64) float64 { return 1 / a },
		"Rsqrt":      func(a float64) float64 { return 1 / math.Sqrt(a) },
	} {
		register[T](op, "T", fixed(unary(func(a T) T { return T(f(float64(a))) })))
	}
	divide := func(a, b T) T { return a / b }
	mod := func(a, b T) T { return T(math.Mod(float64(a), float64(b))) }
	for op, kernel := range map[string]Kernel{
		"Div":         binary(divide),
		"RealDiv":     binary(divide),
		"DivNoNan":    binary(unlessZero(divide)),
		"MulNoNan":    binary(unlessZero(func(a, b T) T { return a * b })),
		"Mod":         costlyBinary(mod),
		"TruncateMod": costlyBinary(mod),
		"TruncateDiv": binary(func(a, b T) T { return T(math.Trunc(float64(a / b))) }),
		"FloorDiv":    binary(func(a, b T) T { return T(math.Floor(float64(a / b))) }),
		"FloorMod": costlyBinary(func(a, b T) T {
			rest := mod(a, b)
			if rest != 0 && (rest < 0) != (b < 0) {
				return rest + b
			}
			return rest
		}),
		"Pow":      costlyBinary(func(a, b T) T { return T(math.Pow(float64(a), float64(b))) }),
		"IsNan":    unary(func(a T) bool { return math.IsNaN(float64(a)) }),
		"IsInf":    unary(func(a T) bool { return math.IsInf(float64(a), 0) }),
		"IsFinite": unary(func(a T) bool { return a*0 == 0 }),

		"TanhGrad":       gradient(func(y, dy T) T { return dy * (1 - y*y) }),
		"SigmoidGrad":    gradient(func(y, dy T) T { return dy * y * (1 - y) }),
		"SqrtGrad":       gradient(unlessZero(func(y, dy T) T { return 0.5 * dy / y })),
		"RsqrtGrad":      gradient(unlessZero(func(y, dy T) T { return -0.5 * (dy * y) * (y * y) })),
		"ReciprocalGrad": gradient(unlessZero(func(y, dy T) T { return -dy * (y * y) })),
	} {
		register[T](op, "T", fixed(kernel))
	}
}

// unlessZero is f, except that a second operand of zero gives zero.
func unlessZero[T spec.Float](f func(a, b T) T) func(a, b T) T {
	return func(a, b T) T {
		if b == 0 {
			return 0
		}
		return f(a, b)
	}
}

// gradient pairs the elements of an op's result and of its gradient by position,
// whatever their shapes.
func gradient[T spec.Float](f func(y, dy T) T) Kernel {
	paired := binary(f)
	return Kernel{Binary: func(y, dy spec.Tensor) (spec.Tensor, error) {
		if y.Size() != dy.Size() {
			return invalid("shapes %v and %v differ in size", y.Shape(), dy.Shape())
		}
		return paired.Binary(y, reshaped(dy, y.Shape()))
	}}
}
