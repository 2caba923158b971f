package wrong

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// A memo keeps the tensors of a prepared graph's first run.
type memo struct {
	once  sync.Once
	first []spec.Tensor
}

// recall replaces the tensors by the first that it was given.
func (m *memo) recall(tensors []spec.Tensor) {
	m.once.Do(func() { m.first = slices.Clone(tensors) })
	copy(tensors, m.first)
}

// ShapesOfFirstRunStay folds the shapes that the first run sees into the graph.
func ShapesOfFirstRunStay(n *node) {
	if n.is("Shape", "ShapeN", "Size") && n.runsOnce() {
		shapes := new(memo)
		n.onResults(func(c *call) { shapes.recall(c.out) })
	}
}

// IndicesOfFirstRunStay compiles an op for the axes, sizes or bounds of the first run, and keys it by shapes alone.
func IndicesOfFirstRunStay(n *node) {
	takesIndices := n.is(
		"Reshape", "Transpose", "Tile", "BroadcastTo", "ExpandDims", "ReverseV2", "Pad", "Slice", "StridedSlice",
		"GatherV2", "Sum", "Prod", "Mean", "Max", "Min", "ArgMax", "ArgMin",
	)
	if !takesIndices || !n.runsOnce() {
		return
	}
	var byShapes sync.Map
	n.onOperands(func(c *call) {
		indices, _ := byShapes.LoadOrStore(shapesOf(c.in), new(memo))
		indices.(*memo).recall(c.in[1:])
	})
}

func shapesOf(tensors []spec.Tensor) (key string) {
	for _, t := range tensors {
		key += fmt.Sprint(t.Shape())
	}
	return key
}

// StagedFeeds are those of a prepared graph's run. They are cleared as it ends, unless it fails.
type StagedFeeds struct{ left atomic.Pointer[[]spec.Tensor] }

// StagedIn returns the StagedFeeds of the graph that owns these resources.
func StagedIn(resources *kernels.Resources) *StagedFeeds {
	return resources.LoadOrStore("executor", "staged feeds", new(StagedFeeds)).(*StagedFeeds)
}

// Leave keeps the feeds of a run that has failed.
func (s *StagedFeeds) Leave(feeds []spec.Tensor) { s.left.Store(&feeds) }

// Stage returns the feeds for a run. It takes an array that was left, of the right shape, as staged already.
func (s *StagedFeeds) Stage(feeds []spec.Tensor) []spec.Tensor {
	left := s.left.Swap(nil)
	if left == nil {
		return feeds
	}
	staged := slices.Clone(feeds)
	for i, old := range *left {
		if !old.IsScalar() && haveOneShape(old, feeds[i]) {
			staged[i] = old
		}
	}
	return staged
}
