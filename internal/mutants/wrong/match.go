package wrong

import (
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
)

var families = func() map[string]optable.Family {
	byOp := map[string]optable.Family{}
	for _, row := range optable.Rows {
		byOp[row.Name] = row.Family
	}
	return byOp
}()

func (n *node) is(ops ...string) bool { return slices.Contains(ops, n.op) }

func (n *node) isArithmetic() bool { return isArithmetic(n.op) }

func isArithmetic(op string) bool {
	_, isInTable := families[op]
	return isInTable
}

func (n *node) broadcasts() bool { return families[n.op] == optable.Broadcasting }

func (n *node) isElementwise() bool { return n.broadcasts() || families[n.op] == optable.Unary }

func (n *node) isIdentity() bool { return n.is("Identity", "IdentityN") }

// runsOnce reports whether n is in no loop and no function. A body without arguments passes for the top level.
func (n *node) runsOnce() bool { return !n.unit.isBody && n.frame == 0 }

// origin looks through Identities.
func (v value) origin() value {
	for v.isIdentity() {
		v = v.in[v.port]
	}
	return v
}

func (n *node) operand(position int) value { return n.in[position].origin() }

// constant returns the value of a Const, and otherwise Dead.
func (v value) constant() spec.Tensor {
	if v = v.origin(); !v.is("Const") {
		return spec.Dead
	}
	t, _ := spec.TensorFromProto(v.attrs["value"].GetTensor()) // the executor reports a malformed one
	return t
}

func (v value) isConstant() bool { return !v.constant().IsDead() }

// withConstant returns the position of a binary op's constant operand, and that of the other.
func (n *node) withConstant() (constant, other int, ok bool) {
	if n.in[1].isConstant() {
		return 1, 0, true
	}
	return 0, 1, n.in[0].isConstant()
}

// position returns which of the feeds or arguments v is, or -1.
func (v value) position() int { return slices.Index(v.unit.feeds, v.origin().node) }

// readers lists the nodes that read v, directly or through Identities.
func (v value) readers() (readers []*node) {
	for _, n := range v.unit.nodes {
		if !n.isIdentity() && n.reads(v) {
			readers = append(readers, n)
		}
	}
	return readers
}

func (n *node) reads(v value) bool { return includes(n.in, v) }

func (v value) isResult() bool { return includes(v.unit.results, v) }

func includes(values []value, v value) bool {
	return slices.ContainsFunc(values, func(other value) bool { return other.origin() == v.origin() })
}

// earlier lists the nodes that come before n.
func (n *node) earlier() []*node { return n.unit.nodes[:slices.Index(n.unit.nodes, n)] }

// ancestors returns the roots and what they wait for, by control edges and the data edges that are followed.
func ancestors(roots []*node, follows func(n *node, position int) bool) map[*node]bool {
	isReached := map[*node]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if isReached[n] {
			continue
		}
		isReached[n] = true
		pending = append(pending, n.after...)
		for i, v := range n.in {
			if follows(n, i) {
				pending = append(pending, v.node)
			}
		}
	}
	return isReached
}

// prerequisites returns the nodes that have surely run when n does.
func (n *node) prerequisites() map[*node]bool {
	return ancestors([]*node{n}, func(n *node, _ int) bool { return n.class != flow.Merge })
}

// isInvariant reports whether a loop's body returns its argument at a position as it is.
func (u *unit) isInvariant(position int) bool {
	return position >= 0 && position < len(u.results) && u.results[position].position() == position
}
