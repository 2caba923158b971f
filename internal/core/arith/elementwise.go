package arith

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// ErrDivisionByZero is the error of every op that divides integers.
var ErrDivisionByZero = invalidError("integer division by zero")

var errNegativePower = invalidError("an integer has no negative powers")

func registerNumber[T spec.Number]() {
	add := binary(func(a, b T) T { return a + b })
	for op, kernel := range map[string]Kernel{
		"Add":                add,
		"AddV2":              add,
		"AddN":               folding(sameShape(add).Binary),
		"Sub":                binary(func(a, b T) T { return a - b }),
		"Mul":                binary(func(a, b T) T { return a * b }),
		"Maximum":            binary(func(a, b T) T { return max(a, b) }),
		"Minimum":            binary(func(a, b T) T { return min(a, b) }),
		"Less":               binary(func(a, b T) bool { return a < b }),
		"LessEqual":          binary(func(a, b T) bool { return a <= b }),
		"Greater":            binary(func(a, b T) bool { return a > b }),
		"GreaterEqual":       binary(func(a, b T) bool { return a >= b }),
		"Neg":                unary(func(a T) T { return -a }),
		"Abs":                unary(func(a T) T { return max(a, -a) }),
		"Square":             unary(func(a T) T { return a * a }),
		"OnesLike":           unary(func(T) T { return 1 }),
		"Sign":               unary(sign[T]),
		"Relu":               unary(func(a T) T { return max(a, 0) }),
		"ReluGrad":           sameShape(binary(func(dy, x T) T { return dy * max(0, sign(zeroIfNaN(x))) })),
		"Relu6":              unary(func(a T) T { return min(max(a, 0), 6) }),
		"Relu6Grad":          sameShape(binary(relu6Grad[T])),
		"Where":              {Unary: where[T]},
		"SquaredDifference":  binary(func(a, b T) T { return (a - b) * (a - b) }),
		"UnsortedSegmentSum": {Variadic: segmentSum[T]},
	} {
		register[T](op, "T", fixed(kernel))
	}
	register[T]("Cast", "SrcT", castFrom[T])
	register[T]("MatMul", "T", matMul[T])
	register[T]("BatchMatMul", "T", batchMatMul[T](slices.Equal))
	register[T]("BatchMatMulV2", "T", batchMatMul[T](broadcasts))
	register[T]("BiasAdd", "T", biasAdd(add))
	register[T]("BiasAddGrad", "T", biasAddGrad[T])
	register[T]("Range", "Tidx", fixed(Kernel{Variadic: rangeOf[T]}))
	register[T]("Einsum", "T", einsum[T])
	register[T]("TopKV2", "T", topK[T])
	register[T]("MirrorPadGrad", "T", mirrorPadGrad[T])
	registerConvolutions[T]()
	registerMaxPooling[T]()
	registerScatters[T]()
	registerEquality(binary[T, bool])
	registerReductions[T]()
	registerLayout[T]()
}

func registerInteger[T spec.Integer]() {
	registerNumber[T]()
	roundsUp := func(a, b T) bool { return a%b != 0 && (a < 0) != (b < 0) }
	for op, f := range map[string]func(a, b T) T{
		"Div":         func(a, b T) T { return a / b },
		"Mod":         func(a, b T) T { return a % b },
		"TruncateDiv": func(a, b T) T { return a / b },
		"TruncateMod": func(a, b T) T { return a % b },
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
		register[T](op, "T", fixed(guarded(binary(f), func(b T) bool { return b == 0 }, ErrDivisionByZero)))
	}
	register[T]("Pow", "T", fixed(guarded(costlyBinary(power[T]), func(b T) bool { return b < 0 }, errNegativePower)))
	register[T]("Round", "T", fixed(unary(func(a T) T { return a })))
}

func power[T spec.Integer](base, exponent T) T {
	result := T(1)
	for ; exponent > 0; base, exponent = base*base, exponent/2 {
		if exponent%2 == 1 {
			result *= base
		}
	}
	return result
}

func plus[T spec.Number](a, b T) T { return a + b }

func sign[T spec.Number](a T) T {
	one := T(1)
	switch {
	case a > 0:
		return one
	case a < 0:
		return -one
	}
	return a
}

func zeroIfNaN[T spec.Number](a T) T {
	if math.IsNaN(float64(a)) {
		return 0
	}
	return a
}

func registerString() {
	register[string]("Add", "T", fixed(Kernel{Binary: joinStrings}))
	registerEquality(onStrings[bool])
	registerLayout[string]()
}

// joinStrings counts before it allocates, since an operand may hold one long string
// any number of times at no cost.
func joinStrings(x, y spec.Tensor) (spec.Tensor, error) {
	bytes := 0
	_, err := broadcasting(func(a, b string) bool {
		bytes += len(a) + len(b)
		return true
	})(x, y)
	if err = cmp.Or(err, limits.MemoryMiB.CheckBytes(bytes)); err != nil {
		return spec.Dead, err
	}
	return broadcasting(func(a, b string) string { return a + b })(x, y)
}

func onStrings[Out spec.Element](f func(a, b string) Out) Kernel {
	return costly(Kernel{Binary: broadcasting(f)}, f)
}

func registerBool() {
	and, or := func(a, b bool) bool { return a && b }, func(a, b bool) bool { return a || b }
	register[bool]("LogicalAnd", "", fixed(binary(and)))
	register[bool]("LogicalOr", "", fixed(binary(or)))
	register[bool]("LogicalNot", "", fixed(unary(func(a bool) bool { return !a })))
	register[bool]("All", "", reduction(true, and))
	register[bool]("Any", "", reduction(false, or))
	register[bool]("OnesLike", "T", fixed(unary(func(bool) bool { return true })))
	register[bool]("Where", "T", fixed(Kernel{Unary: where[bool]}))
	register[bool]("ArgMax", "T", onBytes(argExtreme[uint8](true)))
	register[bool]("ArgMin", "T", onBytes(argExtreme[uint8](false)))
	register[bool]("Cast", "SrcT", onBytes(castFrom[uint8]))
	registerEquality(binary[bool, bool])
	registerLayout[bool]()
}

func registerEquality[T spec.Element](lift func(func(a, b T) bool) Kernel) {
	for op, wantEqual := range map[string]bool{"Equal": true, "NotEqual": false} {
		strict := lift(func(a, b T) bool { return (a == b) == wantEqual })
		lenient := Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
			if !broadcasts(x.Shape(), y.Shape()) {
				return spec.Scalar(!wantEqual), nil
			}
			return strict.Binary(x, y)
		}}
		if strict.Stoppable != nil {
			lenient.Stoppable = func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
				if !broadcasts(in[0].Shape(), in[1].Shape()) {
					return lenient.Binary(in[0], in[1])
				}
				return strict.Stoppable(ctx, in)
			}
		}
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
	onArrays := broadcasting(f)
	return Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if x.IsScalar() && y.IsScalar() {
			return spec.Scalar(f(spec.Item[In](x), spec.Item[In](y))), nil
		}
		return onArrays(x, y)
	}}
}

// guarded is k, except that it fails if it would use a bad second operand.
func guarded[T spec.Integer](k Kernel, isBad func(T) bool, failure error) Kernel {
	fails := func(x, y spec.Tensor) bool {
		if y.IsScalar() && !isBad(spec.Item[T](y)) {
			return false
		}
		return x.Size() > 0 && slices.ContainsFunc(spec.Values[T](y), isBad)
	}
	checked := Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if fails(x, y) {
			return spec.Dead, failure
		}
		return k.Binary(x, y)
	}}
	if k.Stoppable != nil {
		checked.Stoppable = func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
			if fails(in[0], in[1]) {
				return spec.Dead, failure
			}
			return k.Stoppable(ctx, in)
		}
	}
	return checked
}

// sameShape is k without broadcasting.
func sameShape(k Kernel) Kernel {
	return Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if !slices.Equal(x.Shape(), y.Shape()) {
			return invalid("the operands have different shapes, %v and %v", x.Shape(), y.Shape())
		}
		return k.Binary(x, y)
	}}
}

// folding combines any number of operands from left to right.
func folding(combine func(x, y spec.Tensor) (spec.Tensor, error)) Kernel {
	fold := func(ctx context.Context, in []spec.Tensor) (result spec.Tensor, err error) {
		result = in[0]
		for _, operand := range in[1:] {
			if operand.HasArray() && ctx.Err() != nil {
				return spec.Dead, ctx.Err()
			}
			if result, err = combine(result, operand); err != nil {
				return spec.Dead, err
			}
		}
		return result, nil
	}
	return *stoppable(fold)
}
