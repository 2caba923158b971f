package gradient

// The rules of the ops whose indices are tuples.

import (
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// gatherBack reads the slices to which a scatter has written. That takes a vector of indices
// for a column, where GatherNd would take it for one tuple.
func (b *builder) gatherBack(n forward, from, indices tensor) tensor {
	missingAxes := b.op("Maximum", b.op("Sub", b.integer(2), b.op("Rank", indices)), b.integer(0))
	ones := b.op("Fill", b.column(missingAxes), b.integer(1))
	return b.like(n, "GatherNd", from, b.op("Reshape", indices, b.op("ConcatV2", b.shape(indices), ones, b.integer(0))))
}

// scatterExtreme shares the gradient among the values that tie.
func scatterExtreme(b *builder, n forward) []tensor {
	x, indices, updates := n.in[0], n.in[1], n.in[2]
	kept := b.cast(b.op("Equal", x, n.out[0]), x.dtype)
	taken := b.cast(b.op("Equal", updates, b.gatherBack(n, n.out[0], indices)), x.dtype)
	share := b.op("Div", n.dy[0], b.like(n, "TensorScatterAdd", kept, indices, taken))
	return []tensor{b.mul(kept, share), none, b.mul(taken, b.gatherBack(n, share, indices))}
}

var scatterRules = map[string]rule{
	"GatherNd": func(b *builder, n forward) []tensor {
		asBatch := func(t tensor) tensor { return b.op("ExpandDims", t, b.integer(0)) }
		shape := b.node("Shape", pb.Attrs{"out_type": pb.TypeAttr(spec.Int64)}, n.in[0])[0]
		return []tensor{b.like(n, "ScatterNd", asBatch(b.cast(n.in[1], spec.Int64)), asBatch(n.dy[0]), shape)}
	},
	"ScatterNd": func(b *builder, n forward) []tensor { return []tensor{1: b.gatherBack(n, n.dy[0], n.in[0])} },
	"TensorScatterAdd": func(b *builder, n forward) []tensor {
		return []tensor{n.dy[0], none, b.gatherBack(n, n.dy[0], n.in[1])}
	},
	"TensorScatterSub": onFloats(func(b *builder, n forward) []tensor {
		return []tensor{n.dy[0], none, b.op("Neg", b.gatherBack(n, n.dy[0], n.in[1]))}
	}),
	"TensorScatterUpdate": func(b *builder, n forward) []tensor {
		ofUpdates := b.gatherBack(n, n.dy[0], n.in[1])
		return []tensor{b.like(n, n.op, n.dy[0], n.in[1], b.op("ZerosLike", ofUpdates)), none, ofUpdates}
	},
	"TensorScatterMax TensorScatterMin": onFloats(scatterExtreme),
}
