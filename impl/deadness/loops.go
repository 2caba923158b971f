package deadness

// Loops go by induction. Each variable is first assumed to be as live as its
// Enter, and to arrive in every iteration. The body is analysed, and the
// assumptions that it does not bear out are dropped, until the rest hold.

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
)

type facts struct {
	inputs formula // that all inputs are live
	// steady says that the node runs, live or dead, in every iteration.
	steady bool
	// The assumptions on a loop variable's Merge that have been dropped.
	mayRevive, mayVanish bool
}

type loop struct {
	begin     int     // position in the schedule
	oldest    uint32  // no symbol of the frame is older
	later     formula // that the iteration is not the first; always until needed
	variables []variable
	mayStall  bool // an Enter of it, or of a loop in it, may never arrive
}

type variable struct{ merge, enter, next graph.ID }

// mostSweeps bounds how often a large graph is analysed before its loops assume nothing.
const mostSweeps = 8

// isSteady reports whether e arrives in every iteration of the frame it is read in.
func (a *analyzer) isSteady(e graph.Endpoint) bool {
	switch source := a.g.Node(e.Node); source.Class() {
	case flow.NextIteration:
		return false
	case flow.Enter:
		return source.Attr("is_constant").GetB() && a.facts[e.Node].steady
	}
	return a.facts[e.Node].steady
}

func (a *analyzer) areSteady(edges []graph.Endpoint) bool {
	for _, e := range edges {
		if !a.isSteady(e) {
			return false
		}
	}
	return true
}

// loopVariable recognises a Merge of just a first value and a back edge.
func (a *analyzer) loopVariable(n graph.Node) (enter, next graph.ID, ok bool) {
	if len(n.Inputs()) != 2 {
		return 0, 0, false
	}
	first, back := a.g.Node(n.Inputs()[0].Node), a.g.Node(n.Inputs()[1].Node)
	if first.Class() == flow.NextIteration {
		first, back = back, first
	}
	ok = first.Class() == flow.Enter && back.Class() == flow.NextIteration && !first.Attr("is_constant").GetB()
	return first.ID, back.ID, ok
}

func (a *analyzer) beginLoop(frame int32, at int) {
	a.frame = frame
	l := &a.loops[frame]
	if l.oldest == 0 {
		l.begin, l.oldest = at, a.symbols+1
	}
	l.variables = l.variables[:0]
}

func (a *analyzer) visitLoopVariable(n graph.Node, enter, next graph.ID) {
	l, facts := &a.loops[a.frame], &a.facts[n.ID]
	l.variables = append(l.variables, variable{n.ID, enter, next})
	if a.cautious {
		facts.mayRevive, facts.mayVanish = true, true
	}
	facts.steady = !facts.mayVanish && a.facts[enter].steady && len(n.Controls()) == 0
	live := a.facts[enter].inputs
	if facts.mayRevive {
		if l.later == always {
			l.later = a.symbolFor(condition{frame: a.frame, kind: isLater, source: graph.Endpoint{Node: enter}})
		}
		live = a.either(live, l.later) // a back edge arrives only live
	}
	a.set(n, live)
}

// endLoop reports whether the assumptions held; if not, the body needs another sweep.
func (a *analyzer) endLoop() bool {
	frame, l := &a.schedule.Frames[a.frame], &a.loops[a.frame]
	mayContinue, surelyContinues := never, never
	for _, next := range frame.NextIterations {
		mayContinue = a.either(mayContinue, a.facts[next].inputs)
		if a.facts[next].steady {
			surelyContinues = a.either(surelyContinues, a.facts[next].inputs)
		}
	}
	held := true
	for _, v := range l.variables {
		facts, next := &a.facts[v.merge], &a.facts[v.next]
		if !facts.mayRevive && !a.implies(next.inputs, a.facts[v.enter].inputs) {
			facts.mayRevive, held = true, false
		}
		if facts.steady && (!next.steady || !a.implies(mayContinue, next.inputs)) {
			facts.mayVanish, held = true, false
		}
	}
	if !held {
		l.variables = l.variables[:0]
		return false
	}
	for _, enter := range frame.Enters {
		l.mayStall = l.mayStall || !a.facts[enter].steady
	}
	a.loops[frame.Parent].mayStall = a.loops[frame.Parent].mayStall || l.mayStall
	a.leave(frame, l, surelyContinues)
	a.frame = frame.Parent
	return true
}

// leave restates the Exits in the parent frame's terms. An Exit is live if its
// input is in some iteration, and dead if its input is dead in the last.
func (a *analyzer) leave(frame *graph.Frame, l *loop, surelyContinues formula) {
	shared := map[formula]formula{}
	for _, exit := range frame.Exits {
		a.node = exit
		facts := &a.facts[exit]
		live, known := shared[facts.inputs]
		if !known || !facts.steady {
			canLive := a.inSomeIteration(facts.inputs)
			canDie := a.inSomeIteration(a.both(facts.inputs.not(), surelyContinues.not()))
			live = canLive
			if !a.implies(canLive, canDie.not()) {
				open := a.bothIn(frame.Parent, canDie, a.unknownIn(frame.Parent))
				live = a.bothIn(frame.Parent, canLive, open.not())
			}
		}
		if facts.steady {
			shared[facts.inputs] = live
		}
		a.set(a.g.Node(exit), live)
		facts.steady = facts.steady && !l.mayStall
	}
}

// inSomeIteration returns a formula of the outer frames that f implies.
func (a *analyzer) inSomeIteration(f formula) formula {
	a.begin()
	hidden := func(symbol uint32) bool { return a.conditions[symbol].frame == a.frame }
	if outer := a.exists(f, a.loops[a.frame].oldest, hidden, map[formula]formula{}); a.withinBudget() {
		return outer
	}
	return always
}
