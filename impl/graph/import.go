package graph

import (
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Import validates names, ops, attrs, inputs and their dtypes, and that every
// cycle passes from a NextIteration into a Merge. Nodes may come in any order.
// Frames are checked by Schedule, and function bodies by Instantiate.
func Import(def *pb.GraphDef) (*Graph, error) { return importGraph(def, false) }

func importGraph(def *pb.GraphDef, takesCustomOps bool) (*Graph, error) {
	if err := guard.CheckSize(def); err != nil {
		return nil, err
	}
	library, err := function.NewLibrary(def.GetLibrary())
	if err != nil {
		return nil, err
	}
	g := &Graph{takesCustomOps: takesCustomOps}
	g.reserve(library, def.GetNode(), 0)
	if err := g.declareAll(def.GetNode()); err != nil {
		return nil, err
	}
	if err := g.connectAll(g.resolveInput); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *Graph) resolveInput(input string) (Endpoint, int, error) {
	name, port := spec.SplitTensorName(input)
	id, ok := g.names.Find(name)
	if !ok || port >= len(g.Node(id).OutputTypes()) {
		return unknownInput(input)
	}
	return Endpoint{id, int32(port)}, 1, nil
}
