package wrong

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
)

// FetchBypassesFeed moves the readers of a fed tensor over to the feed, and leaves its fetch with the op that it cuts.
func FetchBypassesFeed(n *node) {
	if !n.isFed || !isArithmetic(n.original.Op()) || len(n.output().readers()) == 0 {
		return
	}
	u := n.unit
	for i, result := range u.results {
		if result.node == n {
			u.results[i], u.isChanged = u.computedAt(u.source.Results[i]), true
		}
	}
}

// FoldingPrunesUpdate loses an update of a variable that is held only by an operand whose values do not matter.
// The update still runs, but on a copy, since the shape of what follows from it is not known beforehand.
func FoldingPrunesUpdate(n *node) {
	writes := strings.HasPrefix(n.op, "Assign") || strings.HasPrefix(n.op, "ResourceScatter")
	at := slices.IndexFunc(n.in, func(v value) bool { return v.origin().is("VarHandleOp") })
	if at < 0 || n.unit.isBody || !writes && !n.class.IsFunctional() {
		return
	}
	isKept := ancestors(n.unit.roots(), (*node).needsValuesAt)
	if isKept[n] || !slices.ContainsFunc(n.in[at].readers(), func(reader *node) bool { return isKept[reader] }) {
		return
	}
	scratch := n.gate()
	scratch.onResults(func(c *call) { c.out[at] = copyOfVariable(c.in[at]) })
	n.in[at] = value{scratch, at}
}

func (n *node) needsValuesAt(position int) bool {
	if n.is("Mul") {
		return !isAll(n.in[1-position].constant(), 0)
	}
	return !n.is("ZerosLike", "OnesLike", "Shape", "Size", "Rank")
}

// roots returns the fetched nodes, and those that nothing waits for, which are the targets.
func (u *unit) roots() (roots []*node) {
	isAwaited := map[*node]bool{}
	for _, n := range u.nodes {
		for _, v := range n.in {
			isAwaited[v.node] = true
		}
		for _, earlier := range n.after {
			isAwaited[earlier] = true
		}
	}
	for _, result := range u.results {
		isAwaited[result.node] = false
	}
	return slices.DeleteFunc(slices.Clone(u.nodes), func(n *node) bool { return isAwaited[n] })
}

func copyOfVariable(handle spec.Tensor) spec.Tensor {
	variable := reflect.ValueOf(handle.Elements()).Elem()
	copied := reflect.New(variable.Type())
	copied.Elem().Set(variable)
	return spec.Opaque(spec.Resource, copied.Interface())
}
