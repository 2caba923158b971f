package subgraph

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/pb"
)

// InOrder returns a copy of g in which each node comes after those that it reads, back edges aside.
// It also reports whether that has moved any.
func InOrder(g *pb.GraphDef) (_ *pb.GraphDef, hasMoved bool) {
	g = proto.CloneOf(g)
	for _, s := range Scopes(g) {
		ordered := s.ordered()
		hasMoved = hasMoved || !slices.Equal(ordered, s.Nodes)
		copy(s.Nodes, ordered)
	}
	return g, hasMoved
}

func (s Scope) ordered() (nodes []*pb.NodeDef) {
	isMet := map[*pb.NodeDef]bool{nil: true}
	var visit func(n *pb.NodeDef)
	visit = func(n *pb.NodeDef) {
		if isMet[n] {
			return
		}
		isMet[n] = true
		for _, input := range n.Input {
			if !s.IsBackEdge(input) {
				visit(s.Source(input))
			}
		}
		nodes = append(nodes, n)
	}
	for _, n := range s.Nodes {
		visit(n)
	}
	return nodes
}
