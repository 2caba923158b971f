package deadness

// A formula is a node of a reduced, ordered decision diagram, so equivalent
// formulas are equal. Its lowest bit negates it.
type formula uint32

const (
	always formula = 0
	never  formula = 1
)

func (f formula) not() formula { return f ^ 1 }

// A decision is high if its symbol holds and low otherwise; high is never
// negated. Newer symbols lie nearer the root, which makes it a constant-time
// step to nest one more condition.
type decision struct {
	symbol    uint32 // 0 for the terminal
	low, high formula
}

// The budget, in steps. With few predicates and indices one operation may take it
// all, so that the answer is exact; with more, it grows with the graph.
const (
	fewSources     = 12
	stepsWithFew   = 1 << 23
	stepsWithMany  = 1 << 19
	stepsPerNode   = 16
	stepsAtOneTime = 1 << 16
	stepsWhenSpent = 1 << 4 // what each operation may still take after that
)

type diagram struct {
	decisions []decision
	unique    map[decision]formula
	products  map[uint64]formula
	symbols   uint32
	sources   int // the tensors and unknowns that the symbols are about
	nodes     int // of the graph
	spent     int
	allowed   int // the value of spent at which the current operation gives up
}

// newDiagram makes room for what a graph with so many nodes and Switches tends to
// need, because growing a large map costs more than filling it.
func newDiagram(nodes, switches int) diagram {
	return diagram{
		nodes: nodes, decisions: make([]decision, 1, 1+3*switches),
		unique: make(map[decision]formula, 3*switches), products: make(map[uint64]formula, 3*switches),
	}
}

func (d *diagram) newSymbol() formula {
	d.symbols++
	return d.decide(d.symbols, never, always)
}

func (d *diagram) decide(symbol uint32, low, high formula) formula {
	if low == high {
		return low
	}
	negated := high & 1
	key := decision{symbol, low ^ negated, high ^ negated}
	f, ok := d.unique[key]
	if !ok {
		f = formula(len(d.decisions)) << 1
		d.decisions, d.unique[key] = append(d.decisions, key), f
	}
	return f ^ negated
}

func (d *diagram) top(f formula) uint32 { return d.decisions[f>>1].symbol }

// split returns f where symbol, which is not below f's top, is false and true.
func (d *diagram) split(f formula, symbol uint32) (low, high formula) {
	if n := &d.decisions[f>>1]; n.symbol == symbol {
		return n.low ^ f&1, n.high ^ f&1
	}
	return f, f
}

// begin starts an operation. Its result is void unless withinBudget afterwards.
func (d *diagram) begin() {
	limit := stepsWithMany + stepsPerNode*d.nodes
	if d.sources <= fewSources {
		d.allowed = max(limit, stepsWithFew)
	} else {
		d.allowed = min(limit, d.spent+stepsAtOneTime)
	}
	d.allowed = max(d.allowed, d.spent+stepsWhenSpent)
}

func (d *diagram) withinBudget() bool { return d.spent <= d.allowed }

func (d *diagram) and(f, g formula) formula {
	if f > g {
		f, g = g, f
	}
	switch {
	case f == always || f == g:
		return g
	case f == never || f == g.not():
		return never
	}
	key := uint64(f)<<32 | uint64(g)
	if product, ok := d.products[key]; ok {
		return product
	}
	if d.spent++; !d.withinBudget() {
		return never
	}
	symbol := max(d.top(f), d.top(g))
	fLow, fHigh := d.split(f, symbol)
	gLow, gHigh := d.split(g, symbol)
	product := d.decide(symbol, d.and(fLow, gLow), d.and(fHigh, gHigh))
	if d.withinBudget() {
		d.products[key] = product
	}
	return product
}

func (d *diagram) or(f, g formula) formula { return d.and(f.not(), g.not()).not() }

// exists returns the formula that holds if f does for some values of the symbols
// that are hidden. None of those is older than oldest.
func (d *diagram) exists(f formula, oldest uint32, hidden func(symbol uint32) bool, seen map[formula]formula) formula {
	symbol := d.top(f)
	if symbol < oldest {
		return f
	}
	if result, ok := seen[f]; ok {
		return result
	}
	if d.spent++; !d.withinBudget() {
		return never
	}
	low, high := d.split(f, symbol)
	low, high = d.exists(low, oldest, hidden, seen), d.exists(high, oldest, hidden, seen)
	if hidden(symbol) {
		seen[f] = d.or(low, high)
	} else {
		seen[f] = d.decide(symbol, low, high)
	}
	return seen[f]
}
