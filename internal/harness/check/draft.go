package check

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A draft is what is left of a user's graph, for triage to reduce.
type draft struct {
	spec.Run
	allowed traits
	// answerer gives the values to feed. If it is nil, any tensor may go unfed.
	answerer *answerer
	isCoarse bool // only whole stretches of nodes are left out
}

// Case leaves the answer to the test, so that each run of the reference counts as a check.
func (d draft) Case() (*corpus.Case, bool) {
	return &corpus.Case{Run: d.Run}, traitsOf(d.Graph).isWithin(d.allowed)
}

// Smaller lists the large edits first.
func (d draft) Smaller() iter.Seq[property.Draft] {
	return func(yield func(property.Draft) bool) {
		offer := func(run spec.Run) bool { return yield(draft{run, d.allowed, d.answerer, d.isCoarse}) }
		if pruned := d.pruned(); pruned.eachWithoutStretch(offer) && !d.isCoarse {
			eachWithoutDetail(pruned.Run, offer)
		}
	}
}

// pruned names the fetches that have one right value, and keeps only what those need.
func (d draft) pruned() draft {
	if d.answerer != nil {
		if answered, _ := d.answerer.answer(d.Run); answered != nil {
			d.Run = answered.Run
		}
	}
	return d
}

// eachWithoutStretch puts Placeholders in the place of each half of the nodes, then of
// each quarter, and so on. It reports whether it got to the end.
func (d draft) eachWithoutStretch(yield func(spec.Run) bool) bool {
	g, err := importGraph(d.Graph)
	if err != nil {
		return true
	}
	var values map[string]spec.Tensor
	if d.answerer != nil {
		values = d.answerer.observe(g, d.Run)
	}
	var names []string
	for _, id := range g.Order() {
		if n := g.Node(id); n.Op() != "Placeholder" {
			names = append(names, n.Name())
		}
	}
	slices.Reverse(names) // what comes after the cause is the surest to go
	for size := len(names) / 2; size > 0; size /= 2 {
		for stretch := range slices.Chunk(names, size) {
			if !yield(d.without(g, stretch, values)) {
				return false
			}
		}
	}
	return true
}

// observe returns the tensors outside loops that are live in a run.
func (a answerer) observe(g imported, run spec.Run) map[string]spec.Tensor {
	schedule, err := g.Schedule()
	run.Fetches = nil
	for id := graph.ID(0); err == nil && int(id) < g.Len(); id++ {
		for port, dtype := range g.Node(id).OutputTypes() {
			if isPlain(dtype) && schedule.FrameOf(id) == 0 {
				run.Fetches = append(run.Fetches, spec.TensorName(g.Node(id).Name(), port))
			}
		}
	}
	values, _ := a.execute(g.Graph, run, &probe{}) // with none, nothing is cut off
	live := map[string]spec.Tensor{}
	for i, value := range values {
		if !value.IsDead() {
			live[run.Fetches[i]] = value
		}
	}
	return live
}

func (d draft) without(g imported, stretch []string, values map[string]spec.Tensor) spec.Run {
	gone, feeds := map[string]bool{}, map[string]spec.Tensor{}
	maps.Copy(feeds, d.Feeds)
	for _, name := range stretch {
		gone[name] = true
	}
	rest := without(g.def, gone, func(tensor string) *pb.NodeDef {
		e, _ := g.FindTensor(tensor) // it is an input of a valid graph
		name := subgraph.NodeOf(tensor)
		value, isLive := values[spec.TensorName(name, int(e.Port))]
		if e.Port > 0 {
			name = g.freshName(name + "/value" + strconv.Itoa(int(e.Port)))
		}
		switch {
		case isLive:
			feeds[name+":0"] = value
			return placeholderFor(name, value)
		case d.answerer == nil && len(d.Feeds) == 0:
			return placeholder(name, spec.BaseDType(g.TypeOf(e)), nil)
		}
		return nil
	})
	var computed []string
	for _, n := range rest.Node {
		if n.Op != "Placeholder" {
			computed = append(computed, n.Name)
		}
	}
	rest = subgraph.Ancestors(rest, computed...)
	isFed := map[string]bool{}
	for _, n := range rest.Node {
		isFed[n.Name+":0"] = n.Op == "Placeholder"
	}
	maps.DeleteFunc(feeds, func(name string, _ spec.Tensor) bool { return !isFed[name] })
	return spec.Run{Graph: rest, Feeds: feeds}
}
