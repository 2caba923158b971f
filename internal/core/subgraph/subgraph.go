// Package subgraph takes parts out of GraphDefs, which need not be valid. The parts
// share their messages with the whole.
package subgraph

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// Ancestors returns the nodes that these tensors or nodes depend on or are placed
// with, and the functions that those need.
func Ancestors(g *pb.GraphDef, roots ...string) *pb.GraphDef {
	byName := make(map[string]*pb.NodeDef, len(g.GetNode()))
	for _, n := range g.GetNode() {
		byName[n.GetName()] = n
	}
	kept := map[string]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; {
		name, _ := spec.SplitTensorName(pending[len(pending)-1])
		if pending = pending[:len(pending)-1]; kept[name] {
			continue
		}
		kept[name], pending = true, append(pending, byName[name].GetInput()...)
		for _, group := range byName[name].GetAttr()["_class"].GetList().GetS() {
			pending = append(pending, strings.TrimPrefix(string(group), "loc:@"))
		}
	}
	return WithNodes(g, slices.DeleteFunc(slices.Clone(g.GetNode()), func(n *pb.NodeDef) bool { return !kept[n.GetName()] }))
}

// WithNodes returns a graph of these nodes, and of the functions of g that they need.
func WithNodes(g *pb.GraphDef, nodes []*pb.NodeDef) *pb.GraphDef {
	part := &pb.GraphDef{Node: nodes, Versions: g.GetVersions()}
	functions, gradients := g.GetLibrary().GetFunction(), g.GetLibrary().GetGradient()
	if len(functions) == 0 {
		return part
	}
	bodies, mentioned := map[string][]*pb.NodeDef{}, map[string]bool{}
	for _, f := range functions {
		name := f.GetSignature().GetName()
		bodies[name] = append(bodies[name], f.GetNodeDef()...)
		for _, attr := range f.GetSignature().GetAttr() {
			if value := attr.GetDefaultValue(); value != nil { // which may name a function
				bodies[name] = append(bodies[name], &pb.NodeDef{Attr: pb.Attrs{attr.Name: value}})
			}
		}
	}
	for _, gradient := range gradients {
		bodies[spec.GradientOp] = append(bodies[spec.GradientOp], &pb.NodeDef{Op: gradient.GetGradientFunc()})
	}
	for pending := [][]*pb.NodeDef{nodes}; len(pending) > 0; pending = pending[1:] {
		for _, n := range pending[0] {
			for name := range n.Mentions() {
				if !mentioned[name] {
					mentioned[name], pending = true, append(pending, bodies[name])
				}
			}
		}
	}
	functions = slices.DeleteFunc(slices.Clone(functions), func(f *pb.FunctionDef) bool { return !mentioned[f.GetSignature().GetName()] })
	if len(functions) > 0 {
		part.Library = &pb.FunctionDefLibrary{Function: functions}
		if mentioned[spec.GradientOp] {
			part.Library.Gradient = gradients
		}
	}
	return part
}

// Functions returns a library's functions by name.
func Functions(library *pb.FunctionDefLibrary) map[string]*pb.FunctionDef {
	functions := make(map[string]*pb.FunctionDef, len(library.GetFunction()))
	for _, f := range library.GetFunction() {
		functions[f.GetSignature().GetName()] = f
	}
	return functions
}

// CustomOps lists the ops of g and its functions that seem custom, in order.
func CustomOps(g *pb.GraphDef) []string {
	functions, custom := Functions(g.GetLibrary()), map[string]bool{}
	note := func(nodes []*pb.NodeDef) {
		for _, n := range nodes {
			if op := n.GetOp(); !custom[op] && functions[op] == nil && ops.SeemsCustom(op) {
				custom[op] = true
			}
		}
	}
	note(g.GetNode())
	for _, f := range functions {
		note(f.GetNodeDef())
	}
	return slices.Sorted(maps.Keys(custom))
}
