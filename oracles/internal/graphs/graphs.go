package graphs

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tfconform/conform/generators/gradient"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// EveryNode lists the nodes of g and of its functions.
func EveryNode(g *pb.GraphDef) iter.Seq[*pb.NodeDef] {
	nodes := slices.Clone(g.GetNode())
	for _, f := range g.GetLibrary().GetFunction() {
		nodes = append(nodes, f.GetNodeDef()...)
	}
	return slices.Values(nodes)
}

// IsDirectCall reports whether n's op is none of TensorFlow's, and so names a function.
func IsDirectCall(n *pb.NodeDef) bool { return ops.Lookup(n.GetOp()) == nil }

// DeclaredOp returns n's op as a Description names it.
func DeclaredOp(n *pb.NodeDef) string {
	if IsDirectCall(n) {
		return spec.DirectCall
	}
	return n.GetOp()
}

// FindFunction returns nil or a function that has a signature.
func FindFunction(library *pb.FunctionDefLibrary, name string) *pb.FunctionDef {
	for _, f := range library.GetFunction() {
		if f.GetSignature() != nil && f.Signature.Name == name {
			return f
		}
	}
	return nil
}

// RecursiveFunctions returns those whose bodies lead back to them by the names that
// they mention. It is Tarjan's search, so a long chain of calls takes linear time.
func RecursiveFunctions(library *pb.FunctionDefLibrary) map[string]bool {
	if len(library.GetFunction()) == 0 {
		return nil
	}
	functions, recursive := subgraph.Functions(library), map[string]bool{}
	var open []string
	position := map[string]int{} // in open, counted from 1; math.MaxInt once closed
	var visit func(name string) (earliest int)
	visit = func(name string) (earliest int) {
		if functions[name] == nil || position[name] != 0 {
			return cmp.Or(position[name], math.MaxInt)
		}
		open = append(open, name)
		own := len(open)
		position[name], earliest = own, math.MaxInt
		for _, n := range functions[name].GetNodeDef() {
			for mentioned := range n.Mentions() {
				earliest = min(earliest, visit(mentioned))
			}
		}
		if recursive[name] = earliest <= own; earliest < own {
			return earliest
		}
		for _, closed := range open[own-1:] {
			position[closed] = math.MaxInt
		}
		open = open[:own-1]
		return math.MaxInt
	}
	for _, f := range library.Function {
		visit(f.GetSignature().GetName())
	}
	return recursive
}

// HasStrayBackEdge reports whether another node than a Merge reads a NextIteration.
// Nothing says what that means, and TensorFlow's executor may crash on it.
func HasStrayBackEdge(g *pb.GraphDef) bool {
	byName := NodesByName(g)
	return slices.ContainsFunc(g.GetNode(), func(n *pb.NodeDef) bool {
		return n.GetOp() != "Merge" && slices.ContainsFunc(n.GetInput(), func(input string) bool {
			name, _ := spec.SplitTensorName(input)
			return byName[name].GetOp() == "NextIteration"
		})
	})
}

// SetOf returns the names as a set.
func SetOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// MayStayACall reports whether lowering is free to leave the calls of f. TensorFlow
// does, for a function that its optimizer may later swap for another.
func MayStayACall(f *pb.FunctionDef) bool { return f.GetAttr()["api_implements"] != nil }

// GradientNode returns a node that asks for a gradient, or nil.
func GradientNode(nodes []*pb.NodeDef) *pb.NodeDef {
	if at := slices.IndexFunc(nodes, func(n *pb.NodeDef) bool { return n.GetName() == gradient.NodeName }); at >= 0 {
		return nodes[at]
	}
	return nil
}

// NodesByName indexes the graph's own nodes.
func NodesByName(g *pb.GraphDef) map[string]*pb.NodeDef {
	nodes := make(map[string]*pb.NodeDef, len(g.GetNode()))
	for _, n := range g.GetNode() {
		nodes[n.GetName()] = n
	}
	return nodes
}
