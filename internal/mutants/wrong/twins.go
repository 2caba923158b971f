package wrong

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/pb"
)

// TwinsIgnoreFlags merges nodes that differ in a bool attr, such as keep_dims or transpose_a.
func TwinsIgnoreFlags(n *node) { mergeTwinsBut[*pb.AttrValue_B](n) }

// TwinsIgnoreIntegers merges nodes that differ in an int attr, such as an axis or a slice's mask.
func TwinsIgnoreIntegers(n *node) { mergeTwinsBut[*pb.AttrValue_I](n) }

// mergeTwinsBut replaces n by an earlier node that is like it, but for attrs of one kind.
func mergeTwinsBut[Ignored any](n *node) {
	if !n.isArithmetic() {
		return
	}
	seemEqual := func(a, b *pb.AttrValue) bool {
		_, isIgnored := a.GetValue().(Ignored)
		return isIgnored || proto.Equal(a, b)
	}
	for _, twin := range n.earlier() {
		if n.hasOperandsOf(twin) && maps.EqualFunc(n.attrs, twin.attrs, seemEqual) {
			n.forward(twin.outputs()...)
			return
		}
	}
}

func (n *node) hasOperandsOf(twin *node) bool {
	return n.op == twin.op &&
		slices.Equal(n.types, twin.types) &&
		slices.Equal(n.after, twin.after) &&
		slices.EqualFunc(n.in, twin.in, areInterchangeable)
}

func areInterchangeable(a, b value) bool {
	if a.is("Const") && b.is("Const") {
		return slices.Equal(a.after, b.after) && a.constant().Equal(b.constant())
	}
	return a == b
}

func (n *node) outputs() (values []value) {
	for port := range n.types {
		values = append(values, value{n, port})
	}
	return values
}

// ReadsMergeAcrossCalls merges two reads of a variable if no op between them writes it,
// and overlooks that a call, a conditional or a loop may.
func ReadsMergeAcrossCalls(n *node) {
	if !n.is("ReadVariableOp") {
		return
	}
	hasRun, isCallBetween := n.prerequisites(), false
	for _, user := range slices.Backward(n.earlier()) {
		switch {
		case !hasRun[user] || user.isIdentity() || !user.reads(n.in[0]):
		case user.class.IsFunctional():
			isCallBetween = true
		case user.is("ReadVariableOp") && isCallBetween:
			n.forward(user.output())
			return
		default:
			return
		}
	}
}
