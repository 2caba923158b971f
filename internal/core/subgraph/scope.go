package subgraph

import (
	"iter"
	"maps"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Scope is a graph's top level or a function's body. Inputs name nodes of their own scope.
type Scope struct {
	Function *pb.FunctionDef // nil at the top level
	Nodes    []*pb.NodeDef
	ByName   map[string]*pb.NodeDef // the last, where a name is given twice
}

// Top returns the scope of the graph's own nodes.
func Top(g *pb.GraphDef) Scope { return Scope{nil, g.GetNode(), byName(g.GetNode())} }

// Body returns the scope of f's nodes.
func Body(f *pb.FunctionDef) Scope { return Scope{f, f.GetNodeDef(), byName(f.GetNodeDef())} }

// Scopes returns the top level, and then each function's body.
func Scopes(g *pb.GraphDef) []Scope {
	scopes := append(make([]Scope, 0, 1+len(g.GetLibrary().GetFunction())), Top(g))
	for _, f := range g.GetLibrary().GetFunction() {
		scopes = append(scopes, Body(f))
	}
	return scopes
}

// Split parses an input as the scope spells it. Only a body names outputs.
func (s Scope) Split(input string) (source, output string, index int) {
	if s.Function != nil {
		return SplitBodyInput(input)
	}
	source, index = spec.SplitTensorName(input)
	return source, "", index
}

// Source returns the node that an input names. That is nil for a function's argument.
func (s Scope) Source(input string) *pb.NodeDef {
	source, _, _ := s.Split(input)
	return s.ByName[source]
}

// IsBackEdge reports whether an input comes from a NextIteration.
func (s Scope) IsBackEdge(input string) bool { return s.Source(input).GetOp() == "NextIteration" }

// Returned lists the tensors that a body returns, in no fixed order.
func (s Scope) Returned() []string { return slices.Collect(maps.Values(s.Function.GetRet())) }

// NodesByName indexes the graph's own nodes.
func NodesByName(g *pb.GraphDef) map[string]*pb.NodeDef { return byName(g.GetNode()) }

func byName(nodes []*pb.NodeDef) map[string]*pb.NodeDef {
	named := make(map[string]*pb.NodeDef, len(nodes))
	for _, n := range nodes {
		named[n.GetName()] = n
	}
	return named
}

// EveryNode lists the nodes of g and of its functions.
func EveryNode(g *pb.GraphDef) iter.Seq[*pb.NodeDef] {
	nodes := slices.Clone(g.GetNode())
	for _, f := range g.GetLibrary().GetFunction() {
		nodes = append(nodes, f.GetNodeDef()...)
	}
	return slices.Values(nodes)
}
