package graph

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Class groups the ops that play one part in control flow.
type Class uint8

// The classes. Those from If on run functions.
const (
	Ordinary Class = iota
	Argument
	Switch
	SwitchN
	Merge
	Enter
	Exit
	NextIteration
	LoopCond
	ControlTrigger
	Recv
	If
	Case
	While
	PartitionedCall
	DirectCall
	Gradient
)

// IsFunctional reports whether nodes of this class run functions.
func (c Class) IsFunctional() bool { return c >= If }

func classOf(op string) Class {
	switch op {
	case "Switch", "RefSwitch":
		return Switch
	case "_SwitchN":
		return SwitchN
	case "Merge", "RefMerge", "_XlaMerge":
		return Merge
	case "Enter", "RefEnter":
		return Enter
	case "Exit", "RefExit":
		return Exit
	case "NextIteration", "RefNextIteration":
		return NextIteration
	case "LoopCond":
		return LoopCond
	case "ControlTrigger":
		return ControlTrigger
	case "_Recv", "_HostRecv":
		return Recv
	case "If", "StatelessIf":
		return If
	case "Case", "StatelessCase":
		return Case
	case "While", "StatelessWhile":
		return While
	case "PartitionedCall", "StatefulPartitionedCall":
		return PartitionedCall
	case spec.GradientOp:
		return Gradient
	}
	return Ordinary
}

// Callees returns the functions that a functional node runs: the then and else
// branches, the cases, the condition and body, or the one called. For a Gradient
// that is SymbolicGradient itself, which package gradient instantiates.
func (n Node) Callees() []*pb.NameAttrList {
	switch n.Class() {
	case If:
		return []*pb.NameAttrList{n.Attr("then_branch").GetFunc(), n.Attr("else_branch").GetFunc()}
	case Case:
		return n.Attr("branches").GetList().GetFunc()
	case While:
		return []*pb.NameAttrList{n.Attr("cond").GetFunc(), n.Attr("body").GetFunc()}
	case PartitionedCall:
		return []*pb.NameAttrList{n.Attr("f").GetFunc()}
	case DirectCall, Gradient:
		return []*pb.NameAttrList{{Name: n.Op(), Attr: n.Attrs()}}
	}
	return nil
}

// arguments returns the inputs that a functional node hands to its callees.
func (n Node) arguments() []Endpoint {
	if c := n.Class(); c == If || c == Case {
		return n.Inputs()[1:]
	}
	return n.Inputs()
}

// CheckCallee fails unless body, the instantiation of Callees()[position], takes
// the node's arguments and returns what the node needs.
func (n Node) CheckCallee(position int, body *Body) error {
	takes := func(e Endpoint, dtype spec.DType) bool {
		return spec.BaseDType(n.g.TypeOf(e)) == dtype || n.g.nodes[e.Node].isCustom
	}
	if !slices.EqualFunc(n.arguments(), body.ArgTypes, takes) {
		return spec.Errorf(spec.InvalidArgument, "function %q takes %v, which are not the types of the node's arguments", body.Name, body.ArgTypes)
	}
	if n.Class() == While && position == 0 {
		if len(body.RetTypes) != 1 {
			return spec.Errorf(spec.InvalidArgument, "condition %q must return one tensor, not %d", body.Name, len(body.RetTypes))
		}
	} else if !slices.Equal(body.RetTypes, n.OutputTypes()) {
		return spec.Errorf(spec.InvalidArgument, "function %q returns %v, but the node gives %v", body.Name, body.RetTypes, n.OutputTypes())
	}
	return nil
}
