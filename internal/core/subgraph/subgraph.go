// Package subgraph is the one view of a GraphDef outside the reference and the model:
// its inputs, scopes and calls, and its parts. A graph need not be valid, and a part
// shares its messages with the whole.
package subgraph

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec/pb"
)

// Ancestors returns the nodes that these tensors or nodes depend on or are placed
// with, and the functions that those need.
func Ancestors(g *pb.GraphDef, roots ...string) *pb.GraphDef {
	nodes, kept := NodesByName(g), map[string]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; {
		name := NodeOf(pending[len(pending)-1])
		if pending = pending[:len(pending)-1]; kept[name] {
			continue
		}
		kept[name], pending = true, append(pending, nodes[name].GetInput()...)
		for _, group := range nodes[name].GetAttr()["_class"].GetList().GetS() {
			pending = append(pending, strings.TrimPrefix(string(group), "loc:@"))
		}
	}
	isUnneeded := func(n *pb.NodeDef) bool { return !kept[n.GetName()] }
	return WithNodes(g, slices.DeleteFunc(slices.Clone(g.GetNode()), isUnneeded))
}

// WithNodes returns a graph of these nodes, and of the functions of g that they need.
func WithNodes(g *pb.GraphDef, nodes []*pb.NodeDef) *pb.GraphDef {
	return &pb.GraphDef{Node: nodes, Versions: g.GetVersions(), Library: Needed(g.GetLibrary(), nodes)}
}
