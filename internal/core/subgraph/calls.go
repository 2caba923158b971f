package subgraph

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// Functions returns a library's functions by name.
func Functions(library *pb.FunctionDefLibrary) map[string]*pb.FunctionDef {
	functions := make(map[string]*pb.FunctionDef, len(library.GetFunction()))
	for _, f := range library.GetFunction() {
		functions[f.GetSignature().GetName()] = f
	}
	return functions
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

// IsDirectCall reports whether n's op is none of TensorFlow's, and so names a function.
func IsDirectCall(n *pb.NodeDef) bool { return ops.Lookup(n.GetOp()) == nil }

// References returns the functions that n's attrs name, by those attrs' names in falling order:
// then_branch comes before else_branch, and cond before body.
func References(n *pb.NodeDef) (references []*pb.NameAttrList) {
	for _, attr := range slices.Backward(slices.Sorted(maps.Keys(n.GetAttr()))) {
		references = slices.AppendSeq(references, n.Attr[attr].Funcs())
	}
	return references
}

// Needed returns the part of a library that these nodes lead to, or nil if that has no function.
// Only a SymbolicGradient leads to the gradients.
func Needed(library *pb.FunctionDefLibrary, nodes []*pb.NodeDef) *pb.FunctionDefLibrary {
	if len(library.GetFunction()) == 0 {
		return nil
	}
	bodies, mentioned := map[string][]*pb.NodeDef{}, map[string]bool{}
	for _, f := range library.Function {
		name := f.GetSignature().GetName()
		bodies[name] = append(bodies[name], f.GetNodeDef()...)
		for _, attr := range f.GetSignature().GetAttr() {
			if value := attr.GetDefaultValue(); value != nil { // which may name a function
				bodies[name] = append(bodies[name], &pb.NodeDef{Attr: pb.Attrs{attr.Name: value}})
			}
		}
	}
	for _, gradient := range library.Gradient {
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
	isUnneeded := func(f *pb.FunctionDef) bool { return !mentioned[f.GetSignature().GetName()] }
	needed := &pb.FunctionDefLibrary{Function: slices.DeleteFunc(slices.Clone(library.Function), isUnneeded)}
	if len(needed.Function) == 0 {
		return nil
	}
	if mentioned[spec.GradientOp] {
		needed.Gradient = library.Gradient
	}
	return needed
}

// RecursiveFunctions returns those whose bodies lead back to them by the names that
// they mention. It is Tarjan's search, so a long chain of calls takes linear time.
func RecursiveFunctions(library *pb.FunctionDefLibrary) map[string]bool {
	if len(library.GetFunction()) == 0 {
		return nil
	}
	functions, recursive := Functions(library), map[string]bool{}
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

// CustomOps lists the ops of g and its functions that seem custom, in order.
func CustomOps(g *pb.GraphDef) []string {
	functions, custom := Functions(g.GetLibrary()), map[string]bool{}
	for n := range EveryNode(g) {
		if op := n.GetOp(); !custom[op] && functions[op] == nil && ops.SeemsCustom(op) {
			custom[op] = true
		}
	}
	return slices.Sorted(maps.Keys(custom))
}
