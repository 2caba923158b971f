package graph

import (
	"slices"
	"sync"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Specialize is Instantiate and then Export, at less cost.
func Specialize(library *function.Library, ref *pb.NameAttrList) (*spec.Body, error) {
	b := scratchBodies.Get().(*Body)
	defer scratchBodies.Put(b)
	defer b.empty()
	if err := b.instantiate(library, ref); err != nil {
		return nil, err
	}
	return b.Export(), nil
}

var scratchBodies = sync.Pool{New: func() any { return &Body{Graph: &Graph{}} }}

// empty keeps b's arrays, and nothing that was in them.
func (b *Body) empty() {
	g := b.Graph
	clear(g.nodes)
	clear(g.values)
	g.names.Reset(0)
	*g = Graph{nodes: g.nodes[:0], edges: g.edges, types: g.types, values: g.values[:0], names: g.names, order: g.order}
	*b = Body{Graph: g, ArgTypes: b.ArgTypes, RetTypes: b.RetTypes, Results: b.Results}
}

// Export returns the body as messages. They may share attrs with the function and
// with one another.
func (b *Body) Export() *spec.Body {
	defs := make([]pb.NodeDef, b.Len()+len(b.Results))
	inputs := make([]string, len(b.edges)+len(b.Results))
	var shared sharedAttrs
	for id := range ID(b.Len()) {
		n, def := b.Node(id), &defs[id]
		def.Name, def.Op, def.Device, def.Attr = n.Name(), n.Op(), n.Def().GetDevice(), shared.of(n)
		def.Input, inputs = slices.Clip(inputs[:len(n.Edges())]), inputs[len(n.Edges()):]
		n.nameInputs(def.Input)
	}
	b.exportResults(defs[b.Len():], defs[:len(b.ArgTypes)], inputs)
	nodes := make([]*pb.NodeDef, len(defs))
	for i := range defs {
		nodes[i] = &defs[i]
	}
	dtypes, args := slices.Concat(b.ArgTypes, b.RetTypes), len(b.ArgTypes)
	for i, dtype := range dtypes {
		dtypes[i] = spec.BaseDType(dtype)
	}
	return &spec.Body{ArgTypes: dtypes[:args:args], RetTypes: dtypes[args:], Nodes: nodes}
}

func (g *Graph) tensorName(e Endpoint) string {
	return spec.TensorName(g.names.Name(e.Node), int(e.Port))
}

// nameInputs writes n's edges as a graph has them.
func (n Node) nameInputs(inputs []string) {
	written := n.Def().GetInput()
	for i, e := range n.Edges() {
		if e.Port == spec.ControlPort && !n.g.nodes[e.Node].isInList {
			inputs[i] = written[len(written)-len(inputs)+i] // a function has it in the same form
		} else {
			inputs[i] = n.g.tensorName(e)
		}
	}
}

func (b *Body) exportResults(defs, args []pb.NodeDef, inputs []string) {
	at := 0
	for i := range b.signature.Outputs {
		result := &b.signature.Outputs[i]
		count := result.Count(b.attrValues)
		for k := range count {
			def := &defs[at]
			inputs[at] = b.tensorName(b.Results[at])
			def.Name, def.Op = elementName(result.Name+"_RetVal", k, count), "_Retval"
			def.Input = inputs[at : at+1 : at+1]
			if at < len(args) && b.ArgTypes[at] == b.RetTypes[at] {
				def.Attr = args[at].Attr
			} else {
				def.Attr = positionAttrs(b.RetTypes[at], at)
			}
			at++
		}
	}
}

// sharedAttrs gives one map to the many nodes that have just a type attr, since a
// map costs more than all the rest of a node.
type sharedAttrs struct {
	name  string
	value *pb.AttrValue
	attrs pb.Attrs
}

func (s *sharedAttrs) of(n Node) pb.Attrs {
	d := n.data()
	if !d.attrs.areFilledIn || d.attrs.hasUndeclared || len(d.signature.Attrs) != 1 {
		return n.Attrs()
	}
	if name, value := d.signature.Attrs[0].Def.Name, n.g.values[d.values]; value != s.value || name != s.name {
		*s = sharedAttrs{name, value, n.Attrs()}
	}
	return s.attrs
}
