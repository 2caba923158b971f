package oracles

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// everyNode lists the nodes of g and of its functions.
func everyNode(g *pb.GraphDef) iter.Seq[*pb.NodeDef] {
	nodes := slices.Clone(g.GetNode())
	for _, f := range g.GetLibrary().GetFunction() {
		nodes = append(nodes, f.GetNodeDef()...)
	}
	return slices.Values(nodes)
}

func isDirectCall(n *pb.NodeDef) bool { return ops.Lookup(n.GetOp()) == nil }

// declaredOp returns n's op as a Description names it.
func declaredOp(n *pb.NodeDef) string {
	if isDirectCall(n) {
		return spec.DirectCall
	}
	return n.GetOp()
}

// OpsOf lists the ops of a case's graph, each once and as a Description names it.
func OpsOf(c *corpus.Case) []string {
	var used []string
	for n := range everyNode(c.Graph) {
		if op := declaredOp(n); !slices.Contains(used, op) {
			used = append(used, op)
		}
	}
	return used
}

func isFunctional(n *pb.NodeDef) bool { return opFeature(n)&functional != 0 }

// findFunction returns nil or a function that has a signature.
func findFunction(library *pb.FunctionDefLibrary, name string) *pb.FunctionDef {
	for _, f := range library.GetFunction() {
		if f.GetSignature() != nil && f.Signature.Name == name {
			return f
		}
	}
	return nil
}

// recursiveFunctions returns those whose bodies lead back to them by the names that
// they mention. It is Tarjan's search, so a long chain of calls takes linear time.
func recursiveFunctions(library *pb.FunctionDefLibrary) map[string]bool {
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

// hasStrayBackEdge reports whether another node than a Merge reads a NextIteration.
// Nothing says what that means, and TensorFlow's executor may crash on it.
func hasStrayBackEdge(g *pb.GraphDef) bool {
	byName := nodesByName(g)
	return slices.ContainsFunc(g.GetNode(), func(n *pb.NodeDef) bool {
		return n.GetOp() != "Merge" && slices.ContainsFunc(n.GetInput(), func(input string) bool {
			name, _ := spec.SplitTensorName(input)
			return byName[name].GetOp() == "NextIteration"
		})
	})
}
