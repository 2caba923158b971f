package deadness

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
)

// isVariable reports whether e is a reference, which two readers may see differently.
func (a *analyzer) isVariable(e graph.Endpoint) bool { return a.g.TypeOf(e) > spec.RefOffset }

// forwarded returns the input whose value e has whenever it is live, if any.
func (a *analyzer) forwarded(e graph.Endpoint) (graph.Endpoint, bool) {
	n := a.g.Node(e.Node)
	input := -1
	switch n.Op() {
	case "Identity", "StopGradient", "Snapshot", "LoopCond", "Enter", "Switch", "_SwitchN":
		input = 0
	case "IdentityN":
		input = int(e.Port)
	}
	if input < 0 || a.isVariable(n.Inputs()[input]) {
		return e, false
	}
	return n.Inputs()[input], true
}

// scalarConstant returns e's value if it is a Const of rank 0, and else Dead.
func (a *analyzer) scalarConstant(e graph.Endpoint) spec.Tensor {
	n := a.g.Node(e.Node)
	if n.Op() != "Const" || len(n.Attr("value").GetTensor().GetTensorShape().GetDim()) > 0 {
		return spec.Dead
	}
	if value, err := spec.TensorFromProto(n.Attr("value").GetTensor()); err == nil && value.DType() == a.g.TypeOf(e) {
		return value
	}
	return spec.Dead
}

// truth returns the formula for "e is true". It means nothing unless e is a
// scalar, but then a Switch on it fails the run.
func (a *analyzer) truth(e graph.Endpoint) formula {
	if a.isVariable(e) {
		return a.unknown()
	}
	f, ok := a.truths[e]
	if !ok {
		f = a.deriveTruth(e)
		a.truths[e] = f
	}
	return f
}

func (a *analyzer) deriveTruth(e graph.Endpoint) formula {
	if source, ok := a.forwarded(e); ok {
		return a.truth(source)
	}
	n, frame := a.g.Node(e.Node), a.schedule.FrameOf(e.Node)
	operand := func(i int) formula {
		if a.isVariable(n.Inputs()[i]) {
			return a.unknownIn(frame)
		}
		return a.truth(n.Inputs()[i])
	}
	switch n.Op() {
	case "ToBool":
		// Its operand need not be a scalar, so it is only like another ToBool of that.
		source := n.Inputs()[0]
		for ok := true; ok; {
			source, ok = a.forwarded(source)
		}
		if first, ok := a.toBools[source]; ok && !a.isVariable(source) && a.schedule.FrameOf(first.Node) == frame {
			return a.truths[first]
		}
		if a.toBools == nil {
			a.toBools = map[graph.Endpoint]graph.Endpoint{}
		}
		a.toBools[source] = e
	case "LogicalNot":
		return operand(0).not()
	case "LogicalAnd":
		return a.bothIn(frame, operand(0), operand(1))
	case "LogicalOr":
		return a.bothIn(frame, operand(0).not(), operand(1).not()).not()
	case "Equal", "NotEqual":
		// Without the shape error, a scalar result need not come from scalars.
		if n.Attr("T").GetType() == spec.Bool && n.Attr("incompatible_shape_error").GetB() {
			x, y := operand(0), operand(1)
			equal := a.bothIn(frame, a.bothIn(frame, x, y.not()).not(), a.bothIn(frame, x.not(), y).not())
			if n.Op() == "NotEqual" {
				return equal.not()
			}
			return equal
		}
	}
	switch value := a.scalarConstant(e); {
	case value.IsDead():
		return a.symbolFor(condition{frame: frame, kind: isTrue, source: e})
	case spec.Item[bool](value):
		return always
	}
	return never
}

// An index describes the int32 tensor that a _SwitchN reads.
type index struct {
	source   graph.Endpoint
	constant spec.Tensor
	frame    int32
	is       []formula // that the index is i
	isNot    []formula // that the index is none of those below i
}

func (a *analyzer) index(e graph.Endpoint) *index {
	if a.isVariable(e) {
		return &index{source: e, frame: a.frame, isNot: []formula{always}}
	}
	x := a.indices[e]
	if x == nil {
		if source, ok := a.forwarded(e); ok {
			x = a.index(source)
		} else {
			x = &index{source: e, constant: a.scalarConstant(e), frame: a.schedule.FrameOf(e.Node), isNot: []formula{always}}
		}
		a.indices[e] = x
	}
	return x
}

// selects returns the formula for "x picks this port of so many". The last port
// takes every index that no other does.
func (a *analyzer) selects(x *index, port, ports int) formula {
	for i := len(x.is); i < ports-1; i++ {
		equals := never
		if x.constant.IsDead() {
			equals = a.symbolFor(condition{frame: x.frame, kind: isIndex, source: x.source, equals: int32(i)})
		} else if int(spec.Item[int32](x.constant)) == i {
			equals = always
		}
		x.is = append(x.is, a.bothIn(x.frame, x.isNot[i], equals))
		x.isNot = append(x.isNot, a.bothIn(x.frame, x.isNot[i], equals.not()))
	}
	if port == ports-1 {
		return x.isNot[port]
	}
	return x.is[port]
}
