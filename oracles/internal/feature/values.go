package feature

import (
	"math"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// tensors returns the feeds, the constants and the answer.
func tensors(c *corpus.Case) []spec.Tensor {
	_, found := c.SortedFeeds()
	for n := range subgraph.EveryNode(c.Graph) {
		if n.GetOp() != "Const" {
			continue
		}
		// An empty list of axes or sizes is no data.
		t, err := spec.TensorFromProto(n.Attr["value"].GetTensor())
		if err == nil && (t.Size() > 0 || t.DType() != spec.Int32) {
			found = append(found, t)
		}
	}
	return append(found, c.Want...)
}

func hasEmptyTensor(in *inspection) bool {
	isEmpty := func(t spec.Tensor) bool { return t.Size() == 0 }
	return in.trace().Met.EmptyTensor || slices.ContainsFunc(tensors(in.Case), isEmpty)
}

func feedsComputedTensor(in *inspection) bool {
	for tensor := range in.Feeds {
		if n := in.scopes[0].Source(tensor); n != nil && n.Op != "Placeholder" {
			return true
		}
	}
	return false
}

func fetchesAFeed(in *inspection) bool {
	return slices.ContainsFunc(in.fetches(), func(name string) bool { _, isFed := in.Feeds[name]; return isFed })
}

// HasWideValue reports whether a feed, a constant or the answer has an element at or past the edge of 32 bits.
func HasWideValue(c *corpus.Case) bool { return slices.ContainsFunc(tensors(c), isWide) }

func isWide(t spec.Tensor) bool {
	switch values := t.Elements().(type) {
	case []float64:
		return slices.ContainsFunc(values, func(v float64) bool {
			return math.IsInf(v, 0) || !math.IsNaN(v) && float64(float32(v)) != v
		})
	case []int64:
		return slices.ContainsFunc(values, func(v int64) bool { return int64(int32(v)) != v })
	case []uint64:
		return slices.ContainsFunc(values, func(v uint64) bool { return v > math.MaxInt32 })
	case []uint32:
		return slices.ContainsFunc(values, func(v uint32) bool { return v > math.MaxInt32 })
	}
	return false
}

// fedShape is nil unless n is a Placeholder with that attr.
func (n node) fedShape() *pb.TensorShapeProto {
	if n.GetOp() != "Placeholder" {
		return nil
	}
	return n.GetAttr()["shape"].GetShape()
}

func (n node) hasUnknownRank() bool { return n.fedShape().GetUnknownRank() }

func (n node) hasUnknownShape() bool {
	isUnknown := func(dim *pb.TensorShapeProto_Dim) bool { return dim.GetSize() < 0 }
	return n.hasUnknownRank() || slices.ContainsFunc(n.fedShape().GetDim(), isUnknown)
}
