package arith

import (
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

func registerNumber[T spec.Number]() {
	add := binary(func(a, b T) T { return a + b })
	for op, kernel := range map[string]Kernel{
		"Add":          add,
		"AddV2":        add,
		"AddN":         addN(add),
		"Sub":          binary(func(a, b T) T { return a - b }),
		"Mul":          binary(func(a, b T) T { return a * b }),
		"Maximum":      binary(func(a, b T) T { return max(a, b) }),
		"Minimum":      binary(func(a, b T) T { return min(a, b) }),
		"Less":         binary(func(a, b T) bool { return a < b }),
		"LessEqual":    binary(func(a, b T) bool { return a <= b }),
		"Greater":      binary(func(a, b T) bool { return a > b }),
		"GreaterEqual": binary(func(a, b T) bool { return a >= b }),
		"Neg":          unary(func(a T) T { return -a }),
		"Abs":          unary(func(a T) T { return max(a, -a) }),
		"Square":       unary(func(a T) T { return a * a }),
		"OnesLike":     unary(func(T) T { return 1 }),
	} {
		register[T](op, "T", fixed(kernel))
	}
	register[T]("Cast", "SrcT", castFrom[T])
	register[T]("MatMul", "T", matMul[T])
	register[T]("Range", "Tidx", fixed(Kernel{Variadic: rangeOf[T]}))
	registerEquality(binary[T, bool])
	registerReductions[T]()
	registerLayout[T]()
}

func registerInteger[T spec.Integer]() {
	registerNumber[T]()
	roundsUp := func(a, b T) bool { return a%b != 0 && (a < 0) != (b < 0) }
	for op, f := range map[string]func(a, b T) T{
		"Div": func(a, b T) T { return a / b },
		"Mod": func(a, b T) T { return a % b },
		"FloorDiv": func(a, b T) T {
			if roundsUp(a, b) {
				return a/b - 1
			}
			return a / b
		},
		"FloorMod": func(a, b T) T {
			if roundsUp(a, b) {
				return a%b + b
			}
			return a % b
		},
	} {
		register[T](op, "T", fixed(integerDivision(f)))
	}
}

func registerFloat[T spec.Float]() {
	registerNumber[T]()
	divide := binary(func(a, b T) T { return a / b })
	mod := func(a, b T) T { return T(math.Mod(float64(a), float64(b))) }
	for op, kernel := range map[string]Kernel{
		"Div":      divide,
		"RealDiv":  divide,
		"Mod":      binary(mod),
		"FloorDiv": binary(func(a, b T) T { return T(math.Floor(float64(a / b))) }),
		"FloorMod": binary(func(a, b T) T {
			rest := mod(a, b)
			if rest != 0 && (rest < 0) != (b < 0) {
				return rest + b
			}
			return rest
		}),
		"Tanh":     unary(func(a T) T { return T(math.Tanh(float64(a))) }),
		"TanhGrad": binary(func(y, dy T) T { return dy * (1 - y*y) }),
	} {
		register[T](op, "T", fixed(kernel))
	}
}

func registerBool() {
	and, or := func(a, b bool) bool { return a && b }, func(a, b bool) bool { return a || b }
	register[bool]("LogicalAnd", "", fixed(binary(and)))
	register[bool]("LogicalOr", "", fixed(binary(or)))
	register[bool]("LogicalNot", "", fixed(unary(func(a bool) bool { return !a })))
	register[bool]("All", "", reduction(true, and))
	register[bool]("Any", "", reduction(false, or))
	register[bool]("OnesLike", "T", fixed(unary(func(bool) bool { return true })))
	register[bool]("Cast", "SrcT", castFromBool)
	registerEquality(binary[bool, bool])
	registerLayout[bool]()
}

func registerEquality[T spec.Element](lift func(func(a, b T) bool) Kernel) {
	for op, wantEqual := range map[string]bool{"Equal": true, "NotEqual": false} {
		strict := lift(func(a, b T) bool { return (a == b) == wantEqual })
		lenient := Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
			if _, ok := broadcastShape(x.Shape(), y.Shape()); !ok {
				return spec.Scalar(!wantEqual), nil
			}
			return strict.Binary(x, y)
		}}
		register[T](op, "T", func(attrs Attrs) *Kernel {
			if attrs.Attr("incompatible_shape_error").GetB() {
				return &strict
			}
			return &lenient
		})
	}
}

func unary[In, Out spec.Number | bool](f func(In) Out) Kernel {
	return Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) {
		if x.IsScalar() {
			return spec.Scalar(f(spec.Item[In](x))), nil
		}
		out := make([]Out, x.Size())
		for i, v := range spec.Values[In](x) {
			out[i] = f(v)
		}
		return spec.NewTensor(x.Shape(), out), nil
	}}
}

func binary[In, Out spec.Number | bool](f func(a, b In) Out) Kernel {
	return Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if x.IsScalar() && y.IsScalar() {
			return spec.Scalar(f(spec.Item[In](x), spec.Item[In](y))), nil
		}
		return broadcast(x, y, f)
	}}
}

func integerDivision[T spec.Integer](f func(a, b T) T) Kernel {
	divide := binary(f)
	return Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if x.Size() > 0 && slices.Contains(spec.Values[T](y), 0) {
			return invalid("integer division by zero")
		}
		return divide.Binary(x, y)
	}}
}

func addN(add Kernel) Kernel {
	return Kernel{Variadic: func(in []spec.Tensor) (sum spec.Tensor, err error) {
		sum = in[0]
		for _, term := range in[1:] {
			if !slices.Equal(sum.Shape(), term.Shape()) {
				return invalid("the terms have different shapes, %v and %v", sum.Shape(), term.Shape())
			}
			if sum, err = add.Binary(sum, term); err != nil {
				return spec.Dead, err
			}
		}
		return sum, nil
	}}
}
