package model

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Graph is a GraphDef with its names resolved and its dtypes checked. It runs
// on one goroutine at a time.
type Graph struct {
	nodes   []*node
	byName  map[string]*node
	library []*pb.FunctionDef
}

type node struct {
	attrs
	id       int
	name, op string
	frame    string // that an Enter leads into
	outputs  []spec.DType
	inputs   []edge // data inputs, then control inputs
	data     int
	readers  []reader
	constant []spec.Tensor // of a Const, once it has run
}

// An edge is named by its source. A control edge has spec.ControlPort.
type edge struct {
	from *node
	port int
}

// A reader is one input of a node.
type reader struct {
	node  *node
	input int
}

func illFormed(name, format string, args ...any) error {
	return spec.AtNode(name, spec.Errorf(spec.InvalidArgument, format, args...))
}

// NewGraph fails if def is ill-formed. It takes nothing on trust, for def may
// come from the implementation under test.
func NewGraph(def *pb.GraphDef) (*Graph, error) {
	g := &Graph{byName: make(map[string]*node, len(def.GetNode())), library: def.GetLibrary().GetFunction()}
	wanted := make([][]spec.DType, len(def.GetNode()))
	for id, d := range def.GetNode() {
		if g.byName[d.GetName()] != nil {
			return nil, illFormed(d.GetName(), "the name is used twice")
		}
		n := &node{id: id, name: d.GetName(), op: d.GetOp(), frame: string(d.GetAttr()["frame_name"].GetS())}
		var err error
		if n.attrs, err = g.attrsOf(d.GetOp(), d.GetAttr()); err == nil {
			wanted[id], n.outputs, err = n.types()
		}
		if err != nil {
			return nil, spec.AtNode(n.name, err)
		}
		g.nodes, g.byName[n.name] = append(g.nodes, n), n
	}
	for id, n := range g.nodes {
		n.data = len(wanted[id])
		if len(def.Node[id].GetInput()) < n.data {
			return nil, illFormed(n.name, "it has too few inputs")
		}
		for i, input := range def.Node[id].GetInput() {
			e, ok := g.edge(input)
			if !ok {
				return nil, illFormed(n.name, "input %q does not exist", input)
			}
			if isControl := e.port == spec.ControlPort; isControl != (i >= n.data) || !isControl && e.from.outputs[e.port] != wanted[id][i] {
				return nil, illFormed(n.name, "input %q does not fit the op's signature", input)
			}
			n.inputs, e.from.readers = append(n.inputs, e), append(e.from.readers, reader{n, i})
		}
	}
	return g, nil
}

func (g *Graph) edge(name string) (edge, bool) {
	nodeName, port := spec.SplitTensorName(name)
	from := g.byName[nodeName]
	return edge{from, port}, from != nil && port < len(from.outputs)
}

// OutputTypes returns the dtypes of a node's outputs, and whether the node exists.
func (g *Graph) OutputTypes(name string) ([]spec.DType, bool) {
	if n := g.byName[name]; n != nil {
		return n.outputs, true
	}
	return nil, false
}

func (g *Graph) function(name string) *pb.FunctionDef {
	if at := slices.IndexFunc(g.library, func(f *pb.FunctionDef) bool { return f.GetSignature().GetName() == name }); at >= 0 {
		return g.library[at]
	}
	return nil
}

func (g *Graph) attrsOf(op string, written pb.Attrs) (attrs, error) {
	if signature := ops.Lookup(op); signature != nil {
		return attrs{signature, written}, nil
	}
	f := g.function(op)
	if f == nil {
		return attrs{}, spec.Errorf(spec.NotFound, "op %q is unknown", op)
	}
	signature, err := ops.NewSignature(f.Signature)
	return attrs{signature, written}, err
}

// values returns the attrs in the order of the signature.
func (a attrs) values() ([]*pb.AttrValue, error) {
	values := make([]*pb.AttrValue, len(a.signature.Attrs))
	for i := range values {
		attr := &a.signature.Attrs[i]
		values[i] = a.Attr(attr.Def.GetName())
		if err := attr.CheckKind(values[i]); err != nil {
			return nil, err
		}
		if err := attr.CheckBounds(values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (a attrs) types() (inputs, outputs []spec.DType, err error) {
	values, err := a.values()
	for i := 0; err == nil && i < len(a.signature.Inputs); i++ {
		inputs, err = a.signature.Inputs[i].AppendTypes(inputs, values)
	}
	for i := 0; err == nil && i < len(a.signature.Outputs); i++ {
		outputs, err = a.signature.Outputs[i].AppendTypes(outputs, values)
	}
	return inputs, outputs, err
}
