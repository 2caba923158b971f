package graph

import (
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Callees returns the functions that a functional node runs: the then and else
// branches, the cases, the condition and body, or the one called. For a Gradient
// that is SymbolicGradient itself, which package gradient instantiates.
func (n Node) Callees() []*pb.NameAttrList {
	switch n.Class() {
	case flow.If:
		return []*pb.NameAttrList{n.Attr("then_branch").GetFunc(), n.Attr("else_branch").GetFunc()}
	case flow.Case:
		return n.Attr("branches").GetList().GetFunc()
	case flow.While:
		return []*pb.NameAttrList{n.Attr("cond").GetFunc(), n.Attr("body").GetFunc()}
	case flow.PartitionedCall:
		return []*pb.NameAttrList{n.Attr("f").GetFunc()}
	case flow.DirectCall, flow.Gradient:
		return []*pb.NameAttrList{{Name: n.Op(), Attr: n.Attrs()}}
	}
	return nil
}

// arguments returns the inputs that a functional node hands to its callees.
func (n Node) arguments() []Endpoint {
	if c := n.Class(); c == flow.If || c == flow.Case {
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
	if n.Class() == flow.While && position == 0 {
		if len(body.RetTypes) != 1 {
			return spec.Errorf(spec.InvalidArgument, "condition %q must return one tensor, not %d", body.Name, len(body.RetTypes))
		}
	} else if !slices.Equal(body.RetTypes, n.OutputTypes()) {
		return spec.Errorf(spec.InvalidArgument, "function %q returns %v, but the node gives %v", body.Name, body.RetTypes, n.OutputTypes())
	}
	return nil
}
