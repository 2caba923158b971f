package check

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/harness/reducer"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A reduction keeps the smallest case so far that fails as the first did.
type reduction struct {
	ctx     context.Context
	test    test
	toCase  func(spec.Run) *corpus.Case // nil if the run has no one right answer
	best    *corpus.Case
	outcome oracles.Outcome
	budget  int

	// origin is the first case, or an inlined form of it that fails in the same way.
	origin  spec.Run
	allowed traits
	// wasWrong says, of the tensors that have been asked about, which are wrong in the origin.
	wasWrong map[string]bool
}

func (c *checker) newReduction(first *corpus.Case, o oracles.Outcome, test test, toCase func(spec.Run) *corpus.Case) *reduction {
	// A crash costs two processes, and a hang three deadlines.
	budget := map[oracles.Kind]int{oracles.Wrong: 2000, oracles.Error: 2000, oracles.Crash: 40}[o.Kind]
	return &reduction{
		ctx: c.ctx, test: test, toCase: toCase, best: first, outcome: o, budget: budget,
		origin: first.Run, allowed: traitsOf(first.Graph), wasWrong: map[string]bool{o.At: true},
	}
}

// fails reports whether a run shows the first case's fault, and keeps it if it is no larger.
func (r *reduction) fails(run spec.Run) (failed, stop bool) {
	if r.budget <= 0 || r.ctx.Err() != nil {
		return false, true
	}
	if !traitsOf(run.Graph).isWithin(r.allowed) {
		return false, false
	}
	candidate, o := r.try(run)
	if !r.isAlike(o) || !r.isWrongInOrigin(o) {
		return false, false
	}
	if candidate.Nodes() <= r.best.Nodes() {
		r.best, r.outcome = candidate, o
	}
	return true, false
}

func (r *reduction) try(run spec.Run) (*corpus.Case, oracles.Outcome) {
	r.budget--
	candidate := r.toCase(run)
	if candidate == nil {
		return nil, oracles.Outcome{Status: oracles.Vacuous}
	}
	o := r.test(candidate)
	if o.Kind == oracles.Timeout {
		r.budget = 0
	}
	return candidate, o
}

func (r *reduction) isAlike(o oracles.Outcome) bool {
	return triage.Trial{Outcome: o}.FailsLike(triage.Trial{Outcome: r.outcome})
}

// isWrongInOrigin reports whether the fetch that is wrong, if one is, was so before any edit.
func (r *reduction) isWrongInOrigin(o oracles.Outcome) bool {
	if o.Got == nil {
		return true
	}
	if _, isKnown := r.wasWrong[o.At]; !isKnown {
		run := r.origin
		run.Fetches = []string{o.At}
		_, there := r.try(run)
		r.wasWrong[o.At] = r.isAlike(there)
	}
	return r.wasWrong[o.At]
}

// goesOnFrom makes an inlined form of the best case the origin, if it fails in the same way.
// That takes evidence where it has other ops: the same wrong numbers, or the same error.
func (r *reduction) goesOnFrom(inlined spec.Run) bool {
	if r.budget <= 0 {
		return false
	}
	_, o := r.try(inlined)
	if !r.isAlike(o) || o.At != r.outcome.At {
		return false
	}
	// Any two faults agree on a dead tensor or a wrong truth value.
	isTelling := func(t spec.Tensor) bool { return !t.IsDead() && t.DType() != spec.Bool }
	isSame := o.Kind == oracles.Error ||
		slices.ContainsFunc(o.Got, isTelling) && slices.EqualFunc(o.Got, r.outcome.Got, spec.Tensor.Equal)
	has := traitsOf(inlined.Graph)
	if !isSame && !has.isWithin(r.allowed) {
		return false
	}
	maps.Copy(r.allowed, has)
	r.origin, r.wasWrong = inlined, map[string]bool{o.At: true}
	return true
}

// recordReduced is record for a test that needs no answer from the reference.
func (c *checker) recordReduced(id string, whole *corpus.Case, o oracles.Outcome, test test) {
	if o.Status == oracles.Failed {
		r := c.newReduction(whole, o, test, func(run spec.Run) *corpus.Case { return &corpus.Case{Run: run} })
		r.halve(piece{Run: whole.Run})
		r.polish()
		whole, o = r.best, r.outcome
	}
	c.record(id, "", cmp.Or(o.Shown, whole), o)
}

// reduceRun cuts a failing run down to the nodes that cause the failure, and feeds
// them what they got in it.
func (a answerer) reduceRun(answered *corpus.Case, o oracles.Outcome, test test) (*corpus.Case, oracles.Outcome) {
	a.RunTimeout /= 8 // many an edit makes a loop endless
	r := a.newReduction(answered, o, test, func(run spec.Run) *corpus.Case {
		c, _ := a.answer(run)
		return c
	})
	keepWrongFetch := func() {
		if run := r.best.Run; r.outcome.At != "" && len(run.Fetches) > 1 {
			run.Fetches = []string{r.outcome.At}
			r.fails(run)
		}
	}
	keepWrongFetch()
	r.halve(piece{r.best.Run, a.observe})
	// The cause may lie within a function, and not in the call.
	if inlined := r.best.Run; inlined.Graph.Library != nil {
		var err error
		inlined.Graph, err = lowering.Lower(a.ctx, inlined.Graph, spec.LowerOptions{})
		if err == nil && r.goesOnFrom(inlined) {
			r.halve(piece{inlined, a.observe})
		}
	}
	keepWrongFetch()
	r.polish()
	return r.best, r.outcome
}

func (r *reduction) halve(start piece) {
	reducer.Reduce(start, func(p piece) (failed, stop bool) { return r.fails(p.Run) })
}

func (r *reduction) polish() {
	reducer.Reduce(detail{r.best.Run}, func(d detail) (failed, stop bool) { return r.fails(d.Run) })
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

// A piece is reduced by whole stretches of nodes, which Placeholders replace.
type piece struct {
	spec.Run
	// observe gives the values to feed. If it is nil, any tensor may go unfed.
	observe func(imported, spec.Run) map[string]spec.Tensor
}

// Smaller leaves out each half of the nodes, then each quarter, and so on.
func (p piece) Smaller() iter.Seq[piece] {
	return func(yield func(piece) bool) {
		g, err := importGraph(p.Graph)
		if err != nil {
			return
		}
		var values map[string]spec.Tensor
		if p.observe != nil {
			values = p.observe(g, p.Run)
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
				if !yield(p.without(g, stretch, values)) {
					return
				}
			}
		}
	}
}

func (p piece) without(g imported, stretch []string, values map[string]spec.Tensor) piece {
	gone, feeds := map[string]bool{}, map[string]spec.Tensor{}
	maps.Copy(feeds, p.Feeds)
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
		case p.observe == nil && len(p.Feeds) == 0:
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
	return piece{spec.Run{Graph: rest, Feeds: feeds}, p.observe}
}
