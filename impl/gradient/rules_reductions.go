package gradient

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func (b *builder) reduceKeeping(op string, x, axes tensor) tensor {
	return b.node(op, pb.Attrs{"keep_dims": pb.BoolAttr(true)}, x, axes)[0]
}

// reduction is the rule of an op that reduces x along axes. It gets dy with those
// axes kept, at size one.
func reduction(dx func(b *builder, n forward, x, axes, dy tensor) tensor) rule {
	return func(b *builder, n forward) []tensor {
		x, axes, dy := n.in[0], n.in[1], n.dy[0]
		if !n.attrs["keep_dims"].GetB() {
			rank := b.op("Rank", x)
			fromFront := b.op("FloorMod", b.cast(axes, spec.Int32), rank)
			dy = b.op("Reshape", dy, b.op("DynamicStitch", b.upTo(rank), fromFront, b.shape(x), b.op("OnesLike", fromFront)))
		}
		return []tensor{dx(b, n, x, axes, dy)}
	}
}

// termsOf counts the elements of x that go into each element of a reduction.
func (b *builder) termsOf(x, reduced tensor) tensor {
	return b.op("FloorDiv", b.op("Size", x), b.op("Maximum", b.op("Size", reduced), b.integer(1)))
}

// counting returns a dtype that holds the values of dtype, and any count of elements.
func counting(dtype spec.DType) spec.DType {
	switch dtype {
	case spec.Int8, spec.Int16, spec.Uint8, spec.Uint16:
		return spec.Int32
	}
	return dtype
}

// matrixProduct is the rule of an op whose attrs say which operands are transposed.
func matrixProduct(attrX, attrY string) rule {
	return func(b *builder, n forward) []tensor {
		x, y, dz := n.in[0], n.in[1], n.dy[0]
		flipX, flipY := n.attrs[attrX].GetB(), n.attrs[attrY].GetB()
		// multiply gives the product of left and right or, if flipped, its transpose.
		multiply := func(flipped bool, left tensor, flipLeft bool, right tensor, flipRight bool) tensor {
			if flipped {
				left, flipLeft, right, flipRight = right, !flipRight, left, !flipLeft
			}
			return b.node(n.op, pb.Attrs{attrX: pb.BoolAttr(flipLeft), attrY: pb.BoolAttr(flipRight)}, left, right)[0]
		}
		dx, dy := multiply(flipX, dz, false, y, !flipY), multiply(flipY, x, !flipX, dz, false)
		if n.op == "BatchMatMulV2" {
			return []tensor{b.sumTo(dx, x), b.sumTo(dy, y)}
		}
		return []tensor{dx, dy}
	}
}

var reductionRules = map[string]rule{
	"AddN": func(_ *builder, n forward) []tensor { return slices.Repeat(n.dy, len(n.in)) },
	"Sum":  reduction(func(b *builder, _ forward, x, _, dy tensor) tensor { return b.op("BroadcastTo", dy, b.shape(x)) }),
	"Mean": reduction(func(b *builder, _ forward, x, _, dy tensor) tensor {
		wide := counting(x.dtype)
		shares := b.op("Div", b.op("BroadcastTo", b.cast(dy, wide), b.shape(x)), b.cast(b.termsOf(x, dy), wide))
		return b.cast(shares, x.dtype)
	}),
	"Prod": reduction(product),
	// Elements that tie share the gradient.
	"Max Min": reduction(func(b *builder, n forward, x, axes, dy tensor) tensor {
		extreme, wide := b.shapedLike(n.out[0], dy), counting(x.dtype)
		wins := b.cast(b.op("Equal", x, extreme), wide)
		shares := b.mul(wins, b.op("Div", b.cast(dy, wide), b.reduceKeeping("Sum", wins, axes)))
		// An infinite gradient must not make NaN of the zeros of those that lose.
		loses := b.op("LogicalOr", b.op("Less", x, extreme), b.op("Greater", x, extreme))
		return b.op("SelectV2", loses, b.number(0, x), b.cast(shares, x.dtype))
	}),
	// A row of zeros in front serves the ids that are negative.
	"UnsortedSegmentSum": func(b *builder, n forward) []tensor {
		ids, dy, firstAxis := n.in[1], n.dy[0], b.integer(0)
		rows := b.op("ConcatV2", b.reduceKeeping("Sum", b.op("ZerosLike", dy), firstAxis), dy, firstAxis)
		return []tensor{b.op("GatherV2", rows, b.op("AddV2", b.op("Maximum", ids, b.number(-1, ids)), b.number(1, ids)), firstAxis)}
	},
	"BiasAdd": func(b *builder, n forward) []tensor {
		return []tensor{n.dy[0], b.node("BiasAddGrad", n.only("data_format"), n.dy[0])[0]}
	},
	"BiasAddGrad": func(b *builder, n forward) []tensor {
		return b.node("BiasAdd", n.only("data_format"), b.op("ZerosLike", n.in[0]), n.dy[0])
	},
	"Cumsum": func(b *builder, n forward) []tensor {
		attrs := pb.Attrs{"exclusive": n.attrs["exclusive"], "reverse": pb.BoolAttr(!n.attrs["reverse"].GetB())}
		return b.node(n.op, attrs, n.dy[0], n.in[1])
	},
	"Einsum":                    einsum,
	"MatMul":                    matrixProduct("transpose_a", "transpose_b"),
	"BatchMatMul BatchMatMulV2": matrixProduct("adj_x", "adj_y"),
}
