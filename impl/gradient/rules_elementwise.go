package gradient

import (
	"math"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// unary is the rule of an op y = f(x).
func unary(dx func(b *builder, x, y, dy tensor) tensor) rule {
	return func(b *builder, n forward) []tensor { return []tensor{dx(b, n.in[0], n.out[0], n.dy[0])} }
}

// fused is the rule of an op that has a kernel for its gradient, of y and dy.
func fused(b *builder, n forward) []tensor { return []tensor{b.op(n.op+"Grad", n.out[0], n.dy[0])} }

// ofFused is the rule of such a kernel, which is dy times a function of y. slope
// returns the derivative of that.
func ofFused(slope func(b *builder, y tensor) tensor) rule {
	return func(b *builder, n forward) []tensor {
		return []tensor{b.mul(n.dy[0], n.in[1], slope(b, n.in[0])), b.op(n.op, n.in[0], n.dy[0])}
	}
}

func minusTwice(b *builder, y tensor) tensor { return b.mul(y, b.number(-2, y)) }

// bell is the rule of an op whose slope is a bell curve of this height.
func bell(height float64) rule {
	return unary(func(b *builder, x, _, dy tensor) tensor {
		return b.mul(dy, b.cast(b.real(height), x.dtype), b.op("Exp", b.op("Neg", b.op("Square", x))))
	})
}

var unaryRules = map[string]rule{
	"Identity IdentityN Snapshot PlaceholderWithDefault ReadVariableOp": func(_ *builder, n forward) []tensor { return n.dy },
	"PartitionedCall StatefulPartitionedCall": func(b *builder, n forward) []tensor {
		return b.symbolic(n.attrs[spec.FuncAttr].GetFunc(), n)
	},

	"Sign":   func(*builder, forward) []tensor { return nil },
	"Neg":    unary(func(b *builder, _, _, dy tensor) tensor { return b.op("Neg", dy) }),
	"Abs":    unary(func(b *builder, x, _, dy tensor) tensor { return b.mul(dy, b.op("Sign", x)) }),
	"Square": unary(func(b *builder, x, _, dy tensor) tensor { return b.mul(dy, b.op("AddV2", x, x)) }),
	"Exp":    unary(func(b *builder, _, y, dy tensor) tensor { return b.mul(dy, y) }),
	"Log":    unary(func(b *builder, x, _, dy tensor) tensor { return b.op("Div", dy, x) }),
	"Log1p":  unary(func(b *builder, x, _, dy tensor) tensor { return b.op("Div", dy, b.op("AddV2", x, b.number(1, x))) }),
	"Sin":    unary(func(b *builder, x, _, dy tensor) tensor { return b.mul(dy, b.op("Cos", x)) }),
	"Cos":    unary(func(b *builder, x, _, dy tensor) tensor { return b.op("Neg", b.mul(dy, b.op("Sin", x))) }),
	"Relu":   unary(func(b *builder, _, y, dy tensor) tensor { return b.op("ReluGrad", dy, y) }),
	"Expm1":  unary(func(b *builder, x, _, dy tensor) tensor { return b.mul(dy, b.op("Exp", x)) }),
	"Erf":    bell(2 / math.SqrtPi),
	"Erfc":   bell(-2 / math.SqrtPi),
	"Cast": unary(func(b *builder, x, y, dy tensor) tensor {
		if y.dtype == spec.Bool || isFloat(x.dtype) && !isFloat(y.dtype) {
			return none
		}
		return b.cast(dy, x.dtype)
	}),

	"Tanh Sigmoid Sqrt Rsqrt Reciprocal": fused,
	"TanhGrad ReciprocalGrad":            ofFused(minusTwice),
	"SigmoidGrad":                        ofFused(func(b *builder, y tensor) tensor { return b.op("AddV2", b.number(1, y), minusTwice(b, y)) }),
	"SqrtGrad":                           ofFused(func(b *builder, y tensor) tensor { return b.op("Reciprocal", b.mul(y, minusTwice(b, y))) }),
	"RsqrtGrad": ofFused(func(b *builder, y tensor) tensor {
		return b.op("Div", b.mul(y, y, b.number(-3, y)), b.number(2, y))
	}),
	"ReluGrad": func(b *builder, n forward) []tensor { return []tensor{b.op("ReluGrad", n.dy[0], n.in[1])} },
}

func isFloat(dtype spec.DType) bool {
	return dtype == spec.Float32 || dtype == spec.Float64 || dtype == pb.DataType_DT_HALF || dtype == pb.DataType_DT_BFLOAT16
}

// lacksIntegerGradient reports whether a rule would take the logarithm of an integer,
// or negate an unsigned one. Failing there would cost a function's floats their gradients.
func lacksIntegerGradient(op string, dtype spec.DType) bool {
	return op == "Pow" && !isFloat(dtype) || dtype == spec.Uint8 || dtype == spec.Uint16 || dtype == spec.Uint32 || dtype == spec.Uint64
}

// binary is the rule of an op z = f(x, y) that broadcasts. Both gradients come in
// the shape of z.
func binary(gradients func(b *builder, x, y, z, dz tensor) (dx, dy tensor)) rule {
	return func(b *builder, n forward) []tensor {
		if lacksIntegerGradient(n.op, n.out[0].dtype) {
			return nil
		}
		dx, dy := gradients(b, n.in[0], n.in[1], n.out[0], n.dy[0])
		return []tensor{b.sumTo(dx, n.in[0]), b.sumTo(dy, n.in[1])}
	}
}

func quotient(divide string) rule {
	return binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) {
		dx = b.op(divide, dz, y)
		return dx, b.op("Neg", b.mul(dx, b.op(divide, x, y)))
	})
}

func remainder(divide string) rule {
	return binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) {
		return dz, b.op("Neg", b.mul(dz, b.op(divide, x, y)))
	})
}

// extreme gives the gradient to x where x wins, ties included.
func extreme(wins string) rule {
	return binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) { return b.route("SelectV2", b.op(wins, x, y), dz) })
}

// route divides a gradient between the two sides of a selection.
func (b *builder) route(selectOp string, condition, dz tensor) (ifTrue, ifFalse tensor) {
	zeros := b.op("ZerosLike", dz)
	return b.op(selectOp, condition, dz, zeros), b.op(selectOp, condition, zeros, dz)
}

var binaryRules = map[string]rule{
	"Add AddV2": binary(func(_ *builder, _, _, _, dz tensor) (dx, dy tensor) { return dz, dz }),
	"Sub":       binary(func(b *builder, _, _, _, dz tensor) (dx, dy tensor) { return dz, b.op("Neg", dz) }),
	"Mul":       binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) { return b.mul(dz, y), b.mul(dz, x) }),
	"MulNoNan": binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) {
		return b.op("MulNoNan", dz, y), b.op("MulNoNan", x, dz)
	}),
	"Div RealDiv":     quotient("Div"),
	"DivNoNan":        quotient("DivNoNan"),
	"FloorMod":        remainder("FloorDiv"),
	"Mod TruncateMod": remainder("TruncateDiv"),
	"Maximum":         extreme("GreaterEqual"),
	"Minimum":         extreme("LessEqual"),
	"SquaredDifference": binary(func(b *builder, x, y, _, dz tensor) (dx, dy tensor) {
		dy = b.mul(dz, minusTwice(b, b.op("Sub", x, y)))
		return b.op("Neg", dy), dy
	}),
	"Pow": binary(func(b *builder, x, y, z, dz tensor) (dx, dy tensor) {
		zero, one := b.number(0, x), b.number(1, x)
		// A power of zero is constant, even where the base has no reciprocal.
		isConstant := b.op("LogicalAnd", b.op("Equal", y, zero), b.op("IsInf", b.op("Reciprocal", x)))
		lowered := b.op("Pow", b.op("SelectV2", isConstant, one, x), b.op("Sub", y, one))
		// Where the base is not positive, the exponent gets zero and not NaN.
		isPositive := b.op("Greater", x, zero)
		logarithm := b.op("Log", b.op("SelectV2", isPositive, x, one))
		return b.mul(y, lowered, dz), b.mul(b.op("SelectV2", isPositive, z, zero), logarithm, dz)
	}),
	"Select": func(b *builder, n forward) []tensor {
		dx, dy := b.route(n.op, n.in[0], n.dy[0])
		return []tensor{none, dx, dy}
	},
	"SelectV2": func(b *builder, n forward) []tensor {
		dx, dy := b.route(n.op, n.in[0], n.dy[0])
		return []tensor{none, b.sumTo(dx, n.in[1]), b.sumTo(dy, n.in[2])}
	},
}
