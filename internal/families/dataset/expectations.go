package dataset

import (
	"iter"
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// IndexLists draws indices with and without repeats and gaps.
func IndexLists(steering.Settings) *rapid.Generator[function.Loose] {
	return rapid.Custom(func(t *rapid.T) function.Loose {
		d := dice.New(t)
		limit := dice.Pick(d, 2, 4, 8, 70)
		indices := lists.Times(d.Below(12), func() int32 { return int32(d.Below(limit)) })
		return function.Loose{Message: &protocol.Indices{Indices: indices}}
	})
}

// Expectation is a list that is expected, and one that is received.
type Expectation[E any] struct{ Expected, Received []E }

// Smaller lists the pair without each position.
func (e Expectation[E]) Smaller() iter.Seq[Expectation[E]] {
	var smaller []Expectation[E]
	for i := range min(len(e.Expected), len(e.Received)) {
		smaller = append(smaller, Expectation[E]{lists.Without(e.Expected, i), lists.Without(e.Received, i)})
	}
	return slices.Values(smaller)
}

// expectations draws lists that differ little, if at all.
func expectations[E any](draw func(dice.Dice) E, vary func(dice.Dice, E) E) *rapid.Generator[Expectation[E]] {
	return rapid.Custom(func(t *rapid.T) Expectation[E] {
		d := dice.New(t)
		first := lists.Times(d.Below(5), func() E { return draw(d) })
		second := lists.Map(first, func(e E) E {
			if d.OneIn(3) {
				return vary(d, e)
			}
			return e
		})
		if d.OneIn(8) {
			second = append(second, draw(d))
		}
		if d.OneIn(2) {
			first, second = second, first
		}
		return Expectation[E]{first, second}
	})
}

// TypeLists draws lists of dtypes, reference dtypes among them.
func TypeLists(steering.Settings) *rapid.Generator[Expectation[spec.DType]] {
	draw := func(d dice.Dice) spec.DType { return spec.DType(d.Between(1, int(spec.Uint64))) }
	return expectations(draw, func(d dice.Dice, dtype spec.DType) spec.DType { return dice.Pick(d, draw(d), dtype+spec.RefOffset) })
}

// ShapeLists draws lists of shapes with unknown ranks and sizes, and with sizes at
// which a compact representation would take a number for "unknown".
func ShapeLists(steering.Settings) *rapid.Generator[Expectation[*pb.TensorShapeProto]] {
	size := func(d dice.Dice) int { return dice.Pick(d, -1, 0, 1, 2) }
	draw := func(d dice.Dice) *pb.TensorShapeProto {
		shape := pb.NewShape(lists.Times(dice.Pick(d, 0, 1, 1, 2, 2, 3, 4, 7), func() int { return size(d) })...)
		if len(shape.Dim) > 0 && d.OneIn(4) {
			dim := dice.Pick(d, shape.Dim...)
			dim.Size = dice.Pick[int64](d, math.MaxUint16, math.MaxUint32) + int64(d.Between(-1, 1))
		}
		if d.OneIn(8) {
			return anyShape
		}
		return shape
	}
	return expectations(draw, func(d dice.Dice, shape *pb.TensorShapeProto) *pb.TensorShapeProto {
		if len(shape.Dim) == 0 || d.OneIn(4) {
			return dice.Pick(d, anyShape, draw(d), &pb.TensorShapeProto{Dim: append(slices.Clip(shape.Dim), pb.NewShape(size(d)).Dim...)})
		}
		return &pb.TensorShapeProto{Dim: lists.With(shape.Dim, d.Below(len(shape.Dim)), pb.NewShape(size(d)).Dim[0])}
	})
}
