package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/subgraph"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

const (
	matchesModel     = "execution.matches-model"
	runsLowered      = "execution.runs-lowered-graphs"
	preservesResults = "lowering.preserves-results"
	conservative     = "deadness.conservative"
)

// A comparison holds the implementation to a case that the reference has answered.
type comparison struct {
	id string
	test
	needsCalls bool
}

// checkRuns returns how many nodes of src took part in a run that was compared.
func (c *checker) checkRuns(src *source, lowers bool) (executed int) {
	var comparisons []comparison
	if c.offers(spec.Execution) {
		comparisons = []comparison{{matchesModel, c.runAsItIs, false}}
	}
	if c.subject.Has(spec.Execution) && !c.testsItself() {
		comparisons = append(comparisons, comparison{runsLowered, c.runLoweredByReference, true})
	}
	if lowers {
		comparisons = append(comparisons, comparison{preservesResults, c.lowerAndRun, true})
	}
	if len(comparisons) == 0 && !c.subject.Has(spec.Deadness) {
		return 0
	}
	t := c.newTrials(src.framed, comparisons)
	executed = t.run(src)
	t.noteGaps()

	// One node that cannot run stops a whole call, but only itself once that is inlined.
	if c.subject.Has(spec.Execution) && t.leavesOutACall() {
		def, err := lowering.Lower(c.ctx, src.lowerable.def, spec.LowerOptions{})
		if inlined, importErr := importGraph(def); errors.Join(err, importErr) == nil && checkFrames(inlined.Graph) == nil {
			c.newTrials(inlined, []comparison{{runsLowered, c.runAsItIs, false}}).run(src)
		}
	}
	return executed
}

// mostOverruns is how often the reference may run out of time or memory on one graph.
const mostOverruns = 3

// trials are the runs of one graph.
type trials struct {
	answerer
	*partBuilder
	comparisons []comparison
	obstacles   []string // by node: why it runs on no input
	lastFailure []string // by node: why it did not run on some input
	compared    []bool   // by node
	overruns    int
}

func (c *checker) newTrials(g imported, comparisons []comparison) *trials {
	s := &support{subject: c.subject.Description, library: g.Library, bodies: map[string]*bodyFacts{}}
	t := &trials{
		answerer: answerer{checker: c, support: s}, partBuilder: newPartBuilder(g), comparisons: comparisons,
		obstacles: make([]string, g.Len()), lastFailure: make([]string, g.Len()), compared: make([]bool, g.Len()),
	}
	for n := range t.inOrder {
		switch t.obstacles[n.ID] = s.obstacle(n); {
		case t.obstacles[n.ID] != "":
		case isReserved(n.Name()):
			t.obstacles[n.ID] = reservedName
		case n.Op() == "VarHandleOp" && (!isPlain(n.Attr("dtype").GetType()) || !c.subject.TakesOps("AssignVariableOp")):
			t.obstacles[n.ID] = "the variable cannot be given a generated value"
		}
	}
	return t
}

func (t *trials) run(src *source) (executed int) {
	ranks := 3
	if t.Library.Len() > 0 || t.Has(graph.Switch) || t.Has(graph.SwitchN) {
		ranks = 1 // a float may decide a branch, which wants a scalar
	}
	const nodesPerCase = 4000 // a larger graph gets fewer inputs, down to one of each truth value
	size := (&corpus.Case{Run: spec.Run{Graph: t.def}}).Nodes()
	rounds := min(t.Cases, max(2, t.Cases*nodesPerCase/(size+1)))
	for round := 0; round < rounds && t.overruns < mostOverruns && t.ctx.Err() == nil && t.trouble == nil; round++ {
		part, answered := t.settle(inputs{seed: t.Seed, round: round, rank: round % ranks, ownInputs: !src.isMadeUp})
		t.checkMismatches(part)
		if answered == nil || !t.compare(answered) {
			continue
		}
		for _, def := range answered.Graph.Node {
			if n, err := t.Find(def.Name); err == nil && !t.compared[n.ID] && (t.fates[n.ID] == kept || n.Op() == "Placeholder") {
				t.compared[n.ID] = true
				executed++
			}
		}
	}
	return executed
}

// settle returns the part that runs on these inputs, and the case made of it, if any.
func (t *trials) settle(in inputs) (part spec.Run, answered *corpus.Case) {
	obstacles, a, spare := slices.Clone(t.obstacles), t.answerer, in
	a.standIn = func(name string, port int) (spec.Tensor, bool) {
		if n, err := t.Find(name); err == nil && port < len(n.OutputTypes()) && isPlain(n.OutputTypes()[port]) {
			return spare.valueOf(n, port), true
		}
		return spec.Dead, false
	}
	defer func() {
		for id, obstacle := range obstacles {
			t.lastFailure[id] = cmp.Or(t.lastFailure[id], obstacle)
		}
	}()
	for range attemptsFor(t.Len()) {
		part = t.build(obstacles, in)
		answered, inTheWay := a.answer(part)
		if len(inTheWay) == 0 {
			return part, answered
		}
		for _, name := range slices.Sorted(maps.Keys(inTheWay)) {
			if !t.blame(name, inTheWay[name], obstacles) || t.overruns == mostOverruns {
				t.Skip("execution", "", "on the reference: "+inTheWay[name].Error())
				return spec.Run{}, nil
			}
		}
	}
	t.Skip("execution", "", "on some inputs too many nodes fail on the reference")
	return spec.Run{}, nil
}

// blame gives the named node an obstacle, and reports whether that is progress.
func (t *trials) blame(name string, failure error, obstacles []string) bool {
	isSlow := errors.Is(failure, errTooSlow)
	if isSlow || limits.MemoryMiB.Caused(failure) {
		t.overruns++
	}
	n, err := t.Find(name)
	if err != nil || obstacles[n.ID] != "" {
		return false
	}
	blamed := []graph.ID{n.ID}
	if frame := t.schedule.FrameOf(n.ID); isSlow && frame != 0 {
		blamed = t.schedule.Frames[frame].Enters
	}
	for _, id := range blamed {
		// These would cost as much again on the next inputs.
		if obstacles[id] = "on the reference: " + reasonOf(failure); isSlow || errors.Is(failure, spec.ErrLimit) {
			t.obstacles[id] = obstacles[id]
		}
	}
	return true
}

// compare reports whether the implementation was held to the case in any way.
func (t *trials) compare(answered *corpus.Case) (compared bool) {
	for _, how := range t.comparisons {
		if t.goesOn(how.id) && (answered.Graph.Library != nil || !how.needsCalls) {
			o := how.test(answered)
			compared = compared || o.Status == oracles.Passed || o.Status == oracles.Failed
			shown := answered
			if o.Status == oracles.Failed {
				shown, o = t.reduceRun(answered, o, how.test)
			}
			t.record(how.id, "", cmp.Or(o.Shown, shown), o)
		}
	}
	return compared
}

// checkMismatches holds deadness analysis to what a run of the model shows.
func (t *trials) checkMismatches(part spec.Run) {
	if part.Graph == nil || !t.Has(graph.Switch) && !t.Has(graph.SwitchN) || !t.checker.subject.Has(spec.Deadness) || !t.goesOn(conservative) {
		return
	}
	test := func(c *corpus.Case) oracles.Outcome {
		seen, err := oracles.MismatchesIn(c.Run)
		if err != nil {
			return oracles.Outcome{Status: oracles.Vacuous, Summary: reasonOf(err)}
		}
		o := oracles.Lookup(conservative).Check(t.ctx, t.checker.subject, seen)
		if o.Shown = seen; o.Kind == oracles.Error { // it may refuse
			o.Status = oracles.Unsupported
		}
		return o
	}
	part.Graph = subgraph.WithNodes(part.Graph, part.Graph.Node)
	whole := &corpus.Case{Run: part}
	t.recordReduced(conservative, whole, test(whole), test)
}

func (t *trials) noteGaps() {
	for id, why := range t.lastFailure {
		if n := t.Node(graph.ID(id)); !t.compared[id] && n.Op() != "Placeholder" && !isReserved(n.Name()) {
			t.Skip("execution", n.Name(), cmp.Or(why, "no result that was compared depends on it"))
		}
	}
}

func (t *trials) leavesOutACall() bool {
	for n := range t.inOrder {
		if n.Class().IsFunctional() && !t.compared[n.ID] && t.overruns == 0 {
			return true
		}
	}
	return false
}

// testsItself reports whether the reference is under test, and need not do a thing twice.
func (c *checker) testsItself() bool {
	return c.subject.Name == c.reference.Name && !c.subject.Supervised
}

func (c *checker) runAsItIs(answered *corpus.Case) oracles.Outcome {
	return c.replay(c.subject, answered)
}

func (c *checker) runLoweredByReference(answered *corpus.Case) oracles.Outcome {
	lowered, o := c.loweredBy(c.reference, answered)
	if lowered != nil {
		o = c.replay(c.subject, lowered)
		o.Shown = lowered
	}
	return o
}

// lowerAndRun has the reference run the lowered graph too, so that a fault is not
// hidden by an executor that shares it.
func (c *checker) lowerAndRun(answered *corpus.Case) oracles.Outcome {
	lowered, o := c.loweredBy(c.subject, answered)
	if lowered == nil {
		return o
	}
	if o = c.replay(c.reference, lowered); o.Status != oracles.Failed && c.subject.Has(spec.Execution) && !c.testsItself() {
		if own := c.replay(c.subject, lowered); own.Status != oracles.Unsupported {
			o = own
		}
	}
	if o.Status == oracles.Failed {
		o.Summary = "once lowered, " + o.Summary
	}
	return o
}

func (c *checker) loweredBy(s *oracles.Subject, answered *corpus.Case) (*corpus.Case, oracles.Outcome) {
	lowered := *answered
	var err error
	if lowered.Graph, err = s.Lower(c.ctx, answered.Graph, spec.LowerOptions{}); err != nil {
		return nil, oracles.FailedWith("lowering", err)
	}
	lowered.Graph = subgraph.WithNodes(lowered.Graph, lowered.Graph.GetNode())
	return &lowered, oracles.Outcome{}
}

// replay is oracles.Replay with the wider tolerance that deep graphs need.
func (c *checker) replay(s *oracles.Subject, answered *corpus.Case) oracles.Outcome {
	o, got := oracles.Replay(c.ctx, s, answered, nil)
	if o.Kind != oracles.Wrong || len(got) != len(answered.Want) {
		return o
	}
	for i, want := range answered.Want {
		if !want.Close(got[i], tolerance) {
			o.At = answered.Fetches[i]
			return o
		}
	}
	return oracles.Outcome{}
}
