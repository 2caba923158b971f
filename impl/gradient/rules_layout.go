package gradient

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// positions numbers the elements of x from zero.
func (b *builder) positions(x tensor) tensor { return b.shapedLike(b.upTo(b.op("Size", x)), x) }

// sumBack adds each element of dy to the position of x from which it came. A
// negative source is no position.
func (b *builder) sumBack(dy, sources, x tensor) tensor {
	return b.shapedLike(b.op("UnsortedSegmentSum", dy, sources, b.op("Size", x)), x)
}

// copying is the rule of an op that copies elements of its first input any number
// of times. Running it on their positions shows where each went.
func copying(attrs ...string) rule {
	return func(b *builder, n forward) []tensor {
		sources := b.node(n.op, n.only(attrs...), slices.Concat([]tensor{b.positions(n.in[0])}, n.in[1:])...)[0]
		return []tensor{b.sumBack(n.dy[0], sources, n.in[0])}
	}
}

// undoneBy is the rule of an op whose gradient another op gives, from the same further operands.
func undoneBy(op string) rule {
	return func(b *builder, n forward) []tensor { return []tensor{b.like(n, op, slices.Concat(n.dy, n.in[1:])...)} }
}

// stitch gives no gradient to a row that a later one replaces.
func stitch(b *builder, n forward) []tensor {
	indices, data := n.in[:len(n.in)/2], n.in[len(n.in)/2:]
	gradients, firsts, total := make([]tensor, len(indices)), []tensor{}, b.integer(0)
	numbered, one := slices.Clone(indices), b.integer(1)
	for _, x := range data {
		// Numbering from one leaves zero to the rows that no index names.
		numbered, firsts = append(numbered, b.op("AddV2", b.positions(x), b.op("AddV2", total, one))), append(firsts, total)
		total = b.op("AddV2", total, b.op("Size", x))
	}
	all := b.op("UnsortedSegmentSum", n.dy[0], b.op("Sub", b.op(n.op, numbered...), one), total)
	for i, x := range data {
		gradients = append(gradients, b.op("GatherV2", all, b.op("AddV2", b.positions(x), firsts[i]), b.integer(0)))
	}
	return gradients
}

func concat(b *builder, n forward) (gradients []tensor) {
	last := len(n.in) - 1
	shapes := b.node("ShapeN", nil, n.in[:last]...)
	for i, offset := range b.node("ConcatOffset", nil, slices.Concat([]tensor{b.cast(n.in[last], spec.Int32)}, shapes)...) {
		gradients = append(gradients, b.op("Slice", n.dy[0], offset, shapes[i]))
	}
	return gradients
}

var sliceMasks = []string{"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask"}

var layoutRules = map[string]rule{
	"Reshape ExpandDims Squeeze": unary(func(b *builder, x, _, dy tensor) tensor { return b.shapedLike(dy, x) }),
	"BroadcastTo":                unary(func(b *builder, x, _, dy tensor) tensor { return b.sumTo(dy, x) }),
	"Tile":                       copying(),
	"GatherV2":                   copying("batch_dims"),
	"DynamicStitch":              stitch,
	"ConcatV2":                   concat,
	"Fill": func(b *builder, n forward) []tensor {
		return []tensor{none, b.op("Sum", n.dy[0], b.upTo(b.op("Rank", n.dy[0])))}
	},
	"Transpose": func(b *builder, n forward) []tensor {
		order := b.op("FloorMod", b.cast(n.in[1], spec.Int32), b.op("Size", n.in[1]))
		return []tensor{b.op("Transpose", n.dy[0], b.op("InvertPermutation", order))}
	},
	"ReverseV2": undoneBy("ReverseV2"),
	"Split": func(b *builder, n forward) []tensor {
		if len(n.dy) == 1 {
			return []tensor{none, n.dy[0]}
		}
		return []tensor{none, b.op("ConcatV2", append(slices.Clip(n.dy), n.in[0])...)}
	},
	"SplitV": func(b *builder, n forward) []tensor {
		if len(n.dy) == 1 {
			return n.dy
		}
		return []tensor{b.op("ConcatV2", append(slices.Clip(n.dy), n.in[2])...)}
	},
	"MirrorPad":      undoneBy("MirrorPadGrad"),
	"MirrorPadGrad":  undoneBy("MirrorPad"),
	"SpaceToBatchND": undoneBy("BatchToSpaceND"),
	"BatchToSpaceND": undoneBy("SpaceToBatchND"),
	"MatrixBandPart": undoneBy("MatrixBandPart"),
	"TopKV2": func(b *builder, n forward) []tensor {
		rowByRow := pb.Attrs{"batch_dims": pb.IntAttr(-1)}
		sources := b.node("GatherV2", rowByRow, b.positions(n.in[0]), n.out[1], b.integer(-1))
		return []tensor{b.sumBack(n.dy[0], sources[0], n.in[0])}
	},
	"Pack": func(b *builder, n forward) []tensor {
		return b.node("Unpack", pb.Attrs{"axis": n.attrs["axis"], "num": pb.IntAttr(len(n.in))}, n.dy[0])
	},
	"Unpack": func(b *builder, n forward) []tensor {
		if len(n.dy) == 0 {
			return nil
		}
		return b.node("Pack", n.only("axis"), n.dy...)
	},
	"Pad PadV2": func(b *builder, n forward) []tensor {
		before := b.op("GatherV2", b.cast(n.in[1], spec.Int32), b.integer(0), b.integer(1))
		return []tensor{b.op("Slice", n.dy[0], before, b.shape(n.in[0]))}
	},
	"Slice": func(b *builder, n forward) []tensor {
		before := b.cast(n.in[1], spec.Int32)
		after := b.op("Sub", b.op("Sub", b.shape(n.in[0]), before), b.shape(n.dy[0]))
		return []tensor{b.op("Pad", n.dy[0], b.node("Pack", pb.Attrs{"axis": pb.IntAttr(1)}, before, after)[0])}
	},
	"StridedSlice": func(b *builder, n forward) []tensor {
		wide := func(t tensor) tensor { return b.cast(t, spec.Int64) }
		return b.node("StridedSliceGrad", n.only(sliceMasks...), wide(b.shape(n.in[0])), wide(n.in[1]), wide(n.in[2]), wide(n.in[3]), n.dy[0])
	},
	"StridedSliceGrad": func(b *builder, n forward) []tensor {
		return []tensor{4: b.node("StridedSlice", n.only(sliceMasks...), n.dy[0], n.in[1], n.in[2], n.in[3])[0]}
	},
}
