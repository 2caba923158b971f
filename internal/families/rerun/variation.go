package rerun

import (
	"iter"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

// A Variation says how one run differs from the base of its series. What it does to a feed
// or a fetch follows from that one's name, so it stays the same while the graph is reduced.
type Variation struct {
	seed                    uint64
	values, shapes, fetches bool // what may differ
	trips                   bool // whether it sets off the tripwire
	leastSize               int  // of a dimension
}

func drawVariation(d dice.Dice, settings steering.Settings) Variation {
	v := Variation{seed: uint64(d.Below(1 << 16)), values: !d.OneIn(5), shapes: d.OneIn(2), fetches: d.OneIn(5)}
	if !settings.Takes(spec.EmptyTensor) {
		v.leastSize = 1
	}
	return v
}

// plainer lists v with one kind of difference less.
func (v Variation) plainer() []Variation {
	less := []Variation{v, v, v, v}
	less[0].trips, less[1].fetches, less[2].shapes, less[3].values = false, false, false, false
	return slices.DeleteFunc(less, func(other Variation) bool { return other == v })
}

// Candidates lists runs of base's graph that v may stand for, the boldest first. Many do not suit
// the graph, which only a model can tell.
func (v Variation) Candidates(base spec.Run) iter.Seq[spec.Run] {
	const reshapings, attempts = 4, 6
	return func(yield func(spec.Run) bool) {
		for attempt := range uint64(attempts) {
			try := v
			try.seed, try.shapes = v.seed*attempts+attempt, v.shapes && attempt < reshapings
			if !yield(try.applyTo(base)) {
				return
			}
		}
	}
}

func (v Variation) applyTo(base spec.Run) spec.Run {
	run, nodes := base, subgraph.NodesByName(base.Graph)
	run.Feeds = maps.Clone(base.Feeds)
	for name, feed := range base.Feeds {
		node := nodes[subgraph.NodeOf(name)]
		if wire := tripwireAt(node); wire != nil {
			if v.trips {
				run.Feeds[name] = wire.tripping
			}
			continue
		}
		random, shape := v.random(name), feed.Shape()
		if v.shapes && node.GetOp() == "Placeholder" && random.IntN(4) > 0 {
			shape = v.reshaped(feed)
		}
		if !slices.Equal(shape, feed.Shape()) || v.values && random.IntN(4) > 0 {
			run.Feeds[name] = drawTensor(random, feed.DType(), shape)
		}
	}
	if v.fetches {
		run.Fetches = v.someOf(base.Fetches)
	}
	return run
}

// random gives a stream of its own to each name.
func (v Variation) random(name string) *rand.Rand {
	return rand.New(rand.NewPCG(v.seed, xxh3.HashString(name)))
}

// reshaped treats equal sizes and equal dtypes alike, so that feeds which fitted each other mostly still do.
func (v Variation) reshaped(feed spec.Tensor) []int {
	shape, ofDType := feed.Shape(), v.random(feed.DType().String())
	// A vector of integers may be a shape or a list of axes, whose rank some kernels do not check.
	mayGainAxis := len(shape) == 0 || feed.DType() != spec.Int32 && feed.DType() != spec.Int64
	switch {
	case mayGainAxis && ofDType.IntN(2) == 0:
		return slices.Insert(slices.Clone(shape), 0, 2+v.random("new axis").IntN(2))
	case len(shape) > 0 && ofDType.IntN(8) == 0:
		return slices.Clone(shape[1:])
	}
	return lists.Map(shape, func(size int) int {
		sizes := []int{size, size, size + 1, size + 2, 1, 9, v.leastSize}
		return sizes[rand.NewPCG(v.seed, uint64(size)).Uint64()%uint64(len(sizes))]
	})
}

// drawTensor keeps to small numbers, which are exact and also serve as indices and trip counts.
func drawTensor(random *rand.Rand, dtype spec.DType, shape []int) spec.Tensor {
	least, most := 0, 4
	switch dtype {
	case spec.Float32, spec.Float64:
		least, most = -12, 12
	case spec.Int32, spec.Int64:
		least = -1
	case spec.Bool:
		most = 1
	}
	codes := lists.Times(literal.Size(shape), func() int { return least + random.IntN(most-least+1) })
	return literal.Decode(dtype, shape, codes)
}

// someOf returns some of the fetches, and at least one, in another order.
func (v Variation) someOf(fetches []string) []string {
	some := slices.DeleteFunc(slices.Clone(fetches), func(name string) bool { return v.random(name).IntN(3) == 0 })
	if len(some) == 0 {
		return fetches
	}
	slices.Reverse(some)
	return some
}
