// Package deadness finds the nodes whose inputs can be part live, part dead.
//
// Each edge gets a formula over unknown conditions. The invariant: in any
// iteration of any run the conditions have values under which every edge that
// arrives is live exactly if its formula holds. Edges with one formula thus never
// mismatch. What the analysis cannot work out, within its budget, becomes a new
// unknown, which keeps the invariant and costs only precision.
//
// It assumes that only Placeholders are fed, and does not look inside functions.
package deadness

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// An Analysis holds the answers for one graph. It is safe for concurrent use.
type Analysis struct {
	g    *graph.Graph
	live []formula // by endpoint
	diagram
	conditions []condition // by symbol
}

// A condition says what a symbol stands for.
type condition struct {
	frame  int32 // in whose iterations it has a value
	kind   conditionKind
	source graph.Endpoint
	equals int32 // for isIndex
}

type conditionKind uint8

const (
	isUnknown conditionKind = iota // about the source's node, which was too hard
	isTrue
	isIndex // means nothing where the condition on a lower value holds
	isLater // than the first iteration, in the loop that the source enters
)

// MayMismatch reports whether n's inputs can be part live, part dead within one
// iteration. Only false is a promise. Asking about a Merge is an error.
func (a *Analysis) MayMismatch(n graph.Node) (bool, error) {
	if n.Class() == flow.Merge {
		return false, n.Errorf(spec.InvalidArgument, "a Merge takes live and dead inputs by design")
	}
	return a.differ(n.Edges()), nil
}

// Mismatching names every node but a Merge that may mismatch, in graph order.
func (a *Analysis) Mismatching() []string {
	names := []string{}
	for id := range graph.ID(a.g.Len()) {
		if n := a.g.Node(id); n.Class() != flow.Merge && a.differ(n.Edges()) {
			names = append(names, n.Name())
		}
	}
	return names
}

func (a *Analysis) differ(edges []graph.Endpoint) bool {
	for i := 1; i < len(edges); i++ {
		if a.liveOn(edges[i]) != a.liveOn(edges[0]) {
			return true
		}
	}
	return false
}

func (a *Analysis) liveOn(e graph.Endpoint) formula { return a.live[a.g.Index(e)] }

type analyzer struct {
	Analysis
	schedule *graph.Schedule
	frame    int32 // the one being analysed
	node     graph.ID
	facts    []facts // by node
	loops    []loop  // by frame
	truths   map[graph.Endpoint]formula
	indices  map[graph.Endpoint]*index
	toBools  map[graph.Endpoint]graph.Endpoint // a tensor to a ToBool of it
	tooHard  map[hardProduct]formula
	operands []formula
	// cautious says that loops assume nothing, so that none is swept twice.
	cautious bool
}

// Analyze works out the formulas of g. Ill-formed frames give InvalidArgument.
func Analyze(ctx context.Context, g *graph.Graph) (*Analysis, error) {
	schedule, err := g.Schedule()
	if err != nil {
		return nil, err
	}
	switches := 0
	for id := range graph.ID(g.Len()) {
		if g.Node(id).Class() == flow.Switch {
			switches++
		}
	}
	a := &analyzer{
		Analysis: Analysis{g: g, live: make([]formula, g.Endpoints()), diagram: newDiagram(g.Len(), switches), conditions: make([]condition, 1, 1+switches)},
		schedule: schedule,
		facts:    make([]facts, g.Len()), loops: make([]loop, len(schedule.Frames)),
		truths: make(map[graph.Endpoint]formula, switches), indices: map[graph.Endpoint]*index{},
	}
	mostVisits := mostSweeps*len(schedule.Steps) + 100_000
	for at, visits := 0, 0; at < len(schedule.Steps); at, visits = at+1, visits+1 {
		if visits == mostVisits { // loops in loops in loops would take quadratic time
			at, a.frame, a.cautious = 0, 0, true
		}
		switch step := schedule.Steps[at]; step.Kind {
		case flow.Begin:
			a.beginLoop(step.ID, at)
		case flow.End:
			if !a.endLoop() {
				at = a.loops[a.frame].begin
			}
		default:
			a.node = step.ID
			err = a.visit(g.Node(step.ID))
		}
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	result := a.Analysis
	result.unique, result.products = nil, nil // answers only read the diagram
	return &result, nil
}

func (a *analyzer) unknown() formula { return a.unknownIn(a.frame) }

func (a *analyzer) unknownIn(frame int32) formula {
	return a.symbolFor(condition{frame: frame, source: graph.Endpoint{Node: a.node}})
}

func (a *analyzer) symbolFor(c condition) formula {
	if a.conditions = append(a.conditions, c); c.equals == 0 {
		a.sources++
	}
	return a.newSymbol()
}

// both is the conjunction or, past the budget, an unknown that stands for it.
func (a *analyzer) both(f, g formula) formula { return a.bothIn(a.frame, f, g) }

func (a *analyzer) bothIn(frame int32, f, g formula) formula {
	key := hardProduct{frame, min(f, g), max(f, g)}
	if standIn, ok := a.tooHard[key]; ok {
		return standIn
	}
	a.begin()
	if product := a.and(f, g); a.withinBudget() {
		return product
	}
	if a.tooHard == nil {
		a.tooHard = map[hardProduct]formula{}
	}
	a.tooHard[key] = a.unknownIn(frame)
	return a.tooHard[key]
}

type hardProduct struct {
	frame int32
	f, g  formula
}

// all is the conjunction of the edges' formulas, each negated if flip is never.
// It takes the oldest first, which is cheapest, and gives one set of edges one
// formula even past the budget.
func (a *analyzer) all(edges []graph.Endpoint, flip formula) formula {
	a.operands = a.operands[:0]
	for _, e := range edges {
		a.operands = append(a.operands, a.liveOn(e)^flip)
	}
	if len(edges) > 2 {
		slices.SortFunc(a.operands, func(f, g formula) int { return cmp.Or(cmp.Compare(a.top(f), a.top(g)), cmp.Compare(f, g)) })
		a.operands = slices.Compact(a.operands)
	}
	product := always
	for _, f := range a.operands {
		product = a.both(product, f)
	}
	return product
}

func (a *analyzer) either(f, g formula) formula { return a.both(f.not(), g.not()).not() }

// implies reports whether g is proven to hold wherever f does.
func (a *analyzer) implies(f, g formula) bool { return a.both(f, g.not()) == never }

// outputs returns the formulas of n's control output and then its data outputs.
func (a *analyzer) outputs(n graph.Node) []formula {
	return a.live[a.g.Index(graph.Endpoint{Node: n.ID, Port: spec.ControlPort}):][:1+len(n.OutputTypes())]
}

func (a *analyzer) set(n graph.Node, f formula) {
	outputs := a.outputs(n)
	for i := range outputs {
		outputs[i] = f
	}
}

func (a *analyzer) visit(n graph.Node) error {
	if n.Class() == flow.Merge {
		return a.visitMerge(n)
	}
	inputs := a.all(n.Edges(), always)
	a.facts[n.ID].inputs, a.facts[n.ID].steady = inputs, a.areSteady(n.Edges())
	switch n.Class() {
	case flow.ControlTrigger, flow.NextIteration: // a dead NextIteration sends nothing
		a.set(n, always)
	case flow.Recv:
		a.set(n, a.both(inputs, a.unknown()))
	case flow.Switch:
		outputs, holds := a.outputs(n), a.truth(n.Inputs()[1])
		outputs[0], outputs[1], outputs[2] = inputs, a.both(inputs, holds.not()), a.both(inputs, holds)
	case flow.SwitchN:
		outputs, selector := a.outputs(n), a.index(n.Inputs()[1])
		outputs[0] = inputs
		for port := range outputs[1:] {
			outputs[1+port] = a.both(inputs, a.selects(selector, port, len(outputs)-1))
		}
	default:
		a.set(n, inputs)
	}
	return nil
}

func (a *analyzer) visitMerge(n graph.Node) error {
	var backEdges, enters int
	entersLive := always
	for _, e := range n.Inputs() {
		switch a.g.Node(e.Node).Class() {
		case flow.NextIteration:
			backEdges++
		case flow.Enter:
			enters++
			entersLive = a.both(entersLive, a.liveOn(e))
		}
	}
	if backEdges > 1 {
		return n.Errorf(spec.InvalidArgument, "the Merge has %d back edges; it may have one", backEdges)
	}
	if enter, next, ok := a.loopVariable(n); ok {
		a.visitLoopVariable(n, enter, next)
		return nil
	}
	a.facts[n.ID].steady = a.areSteady(n.Edges())
	anyLive := a.all(n.Inputs(), never).not()
	// A dead Enter may end the Merge before a live input comes.
	if enters > 0 {
		anyLive = a.both(anyLive, a.either(entersLive, a.unknown()))
	}
	a.set(n, anyLive)
	return nil
}
