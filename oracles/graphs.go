package oracles

import (
	"iter"
	"slices"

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

func isFunctional(n *pb.NodeDef) bool { return opFeature(n)&functional != 0 }

func findFunction(library *pb.FunctionDefLibrary, name string) *pb.FunctionDef {
	for _, f := range library.GetFunction() {
		if f.GetSignature().GetName() == name {
			return f
		}
	}
	return nil
}

// isRecursive reports whether f's body leads to f by the names that it mentions.
func isRecursive(library *pb.FunctionDefLibrary, f *pb.FunctionDef) bool {
	reached := map[string]bool{}
	var mention func(name string, attrs pb.Attrs)
	visitBody := func(f *pb.FunctionDef) {
		for _, n := range f.GetNodeDef() {
			mention(n.GetOp(), n.GetAttr())
		}
	}
	mention = func(name string, attrs pb.Attrs) {
		for _, value := range attrs {
			for _, ref := range append([]*pb.NameAttrList{value.GetFunc()}, value.GetList().GetFunc()...) {
				if ref != nil {
					mention(ref.Name, ref.Attr)
				}
			}
		}
		if !reached[name] {
			reached[name] = true
			visitBody(findFunction(library, name))
		}
	}
	visitBody(f)
	return reached[f.GetSignature().GetName()]
}
