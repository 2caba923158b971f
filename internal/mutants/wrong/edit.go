package wrong

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// These edits keep a node's place in control flow: it is dead when it was, and waits for what it did.

func (u *unit) add(n *node) *node {
	u.isChanged = true
	return u.list(n)
}

// addLike adds a node with the op and attrs of another.
func (u *unit) addLike(model *node, in ...value) *node {
	return u.add(&node{op: model.op, attrs: model.attrs, types: model.types, in: in})
}

func (u *unit) addIdentity(in ...value) *node {
	n := u.add(&node{})
	n.becomeIdentity(in)
	return n
}

func (n *node) becomeIdentity(in []value) {
	n.op, n.class, n.in, n.types = "IdentityN", flow.Ordinary, in, nil
	for _, v := range in {
		n.types = append(n.types, v.dtype())
	}
	n.attrs = pb.Attrs{"T": pb.TypesAttr(n.types...)}
}

// gate adds a node that runs just when n may.
func (n *node) gate() *node {
	gate := n.unit.addIdentity(slices.Clone(n.in)...)
	gate.after = slices.Clone(n.after)
	return gate
}

// forward has n give these values in the place of its own.
func (n *node) forward(values ...value) {
	n.after = []*node{n.gate()}
	n.becomeIdentity(values)
}

// rewire has n read v as its operand at a position.
func (n *node) rewire(position int, v value) {
	n.after = []*node{n.gate()}
	n.in[position] = v
}

func (n *node) setAttr(name string, to *pb.AttrValue) {
	n.attrs = maps.Clone(n.attrs)
	n.attrs[name] = to
}

// intercept has all readers of v get what edit makes of it. The call's further operands are the others.
func (v value) intercept(edit func(*call) spec.Tensor, others ...value) {
	u := v.unit
	between := u.addIdentity(append([]value{v}, others...)...)
	between.onResults(func(c *call) { c.out[0] = edit(c) })
	redirect := func(values []value) {
		for i := range values {
			if values[i] == v {
				values[i] = between.output()
			}
		}
	}
	for _, n := range u.nodes {
		if n != between {
			redirect(n.in)
		}
	}
	redirect(u.results)
}

// onOperands has n's kernel call edit first.
func (n *node) onOperands(edit func(*call)) { n.editOperands, n.unit.isChanged = edit, true }

// onResults has n's kernel call edit once it has succeeded.
func (n *node) onResults(edit func(*call)) { n.editResults, n.unit.isChanged = edit, true }
