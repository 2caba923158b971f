package wrong

import (
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
)

// DivisionLeavesLoop computes an invariant quotient before its loop, which may make no trip.
func DivisionLeavesLoop(n *node) {
	hoistInvariants(n, "Div", "FloorDiv", "TruncateDiv", "Mod", "FloorMod", "TruncateMod")
}

// LookUpLeavesLoop takes an invariant part of a tensor before its loop, which may make no trip.
func LookUpLeavesLoop(n *node) { hoistInvariants(n, "GatherV2", "GatherNd", "Slice", "StridedSlice") }

// CheapBranchesBothRun computes both sides of a small conditional, as for a Select.
func CheapBranchesBothRun(n *node) {
	const mostOps = 4
	if n.class != flow.If {
		return
	}
	var work []*node
	for _, branch := range n.callees() {
		for _, inner := range branch.nodes {
			if inner.isArithmetic() {
				work = append(work, inner)
			}
		}
	}
	if len(work) > mostOps {
		return
	}
	h := hoister{n, func(v value) (value, bool) { return n.argument(1 + v.position()), v.isFed }}
	for _, inner := range work {
		h.hoist(inner)
	}
}

// hoistInvariants takes a While, or a node of a wired loop.
func hoistInvariants(n *node, ops ...string) {
	if n.frame != 0 && n.is(ops...) {
		enter := n.unit.imported[n.unit.source.Schedule.Frames[n.frame].Enters[0]]
		hoister{enter, beforeEnter}.hoist(n)
	}
	if n.class != flow.While {
		return
	}
	callees := n.callees()
	if callees == nil {
		return
	}
	body := callees[1]
	h := hoister{n, func(v value) (value, bool) { return n.argument(v.position()), body.isInvariant(v.position()) }}
	for _, inner := range body.nodes {
		if inner.is(ops...) {
			h.hoist(inner)
		}
	}
}

// argument is an input of n, or no value if there is none at that position.
func (n *node) argument(position int) value {
	if position < 0 || position >= len(n.in) {
		return value{}
	}
	return n.in[position]
}

func beforeEnter(v value) (value, bool) {
	return v.argument(0), v.class == flow.Enter && v.attrs["is_constant"].GetB()
}

// A hoister copies nodes out of a loop or a branch. The originals stay, since only a failure can tell the difference.
type hoister struct {
	entrance *node
	outside  func(inner value) (_ value, isKnown bool)
}

func (h hoister) hoist(inner *node) {
	const deepest = 4
	if h.canCopy(inner.output(), deepest) {
		h.copy(inner.output(), h.entrance.gate())
	}
}

func (h hoister) canCopy(v value, depth int) bool {
	v = v.origin()
	if outer, isKnown := h.outside(v); isKnown {
		return outer.node != nil
	}
	isStuck := func(operand value) bool { return !h.canCopy(operand, depth-1) }
	return v.is("Const") || depth > 0 && v.isArithmetic() && !slices.ContainsFunc(v.in, isStuck)
}

func (h hoister) copy(v value, gate *node) value {
	v = v.origin()
	if outer, isKnown := h.outside(v); isKnown {
		return outer
	}
	copied := h.entrance.unit.addLike(v.node)
	copied.after = []*node{gate}
	for _, operand := range v.in {
		copied.in = append(copied.in, h.copy(operand, gate))
	}
	return value{copied, v.port}
}
