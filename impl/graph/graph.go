// Package graph turns GraphDefs and function bodies into validated, indexed
// graphs. Names are resolved here once; the other packages work on numbers.
package graph

import (
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/internal/names"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Graph is immutable, and safe for concurrent use. It keeps the message it
// was made from, which must not change.
type Graph struct {
	Library *function.Library

	// Nodes hold offsets into the flat arrays below. The last is a sentinel that
	// closes the ranges of the one before.
	nodes  []node
	edges  []Endpoint
	types  []spec.DType
	values []*pb.AttrValue

	names   names.Index
	order   []ID     // topological, back edges aside
	bound   pb.Attrs // what a function body's placeholders stand for
	classes uint32   // a bit for each class that occurs

	isBody         bool
	hasReferences  bool
	takesCustomOps bool
	portsRead      map[string]int // by node, once a custom op is met
}

type node struct {
	def       *pb.NodeDef // nil for an argument
	signature *ops.Signature
	inputs    int32 // in edges
	controls  int32 // in edges
	outputs   int32 // in types; the entry before is the control output's
	values    int32
	class     flow.Class
	isCustom  bool
	isInList  bool // an argument that is one of several of its name
	attrs     attrForm
}

// An attrForm says how a node's attrs differ from those that were written.
type attrForm struct {
	areFilledIn   bool // some by a default, or for a placeholder
	hasUndeclared bool
}

// An ID is a node's position in its graph.
type ID = int32

// An Endpoint is one output of a node, or with spec.ControlPort its control output.
type Endpoint struct {
	Node ID
	Port int32
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.nodes) - 1 }

// Node returns the node with this id.
func (g *Graph) Node(id ID) Node { return Node{g, id} }

// Order lists the nodes so that each follows its inputs, back edges aside. It is read-only.
func (g *Graph) Order() []ID { return g.order }

// Has reports whether any node is of class c.
func (g *Graph) Has(c flow.Class) bool { return g.classes&(1<<c) != 0 }

// Find returns the named node, or NotFound.
func (g *Graph) Find(name string) (Node, error) {
	id, ok := g.names.Find(name)
	if !ok {
		return Node{}, spec.Errorf(spec.NotFound, "the graph has no node %q", name)
	}
	return g.Node(id), nil
}

// FindTensor resolves "node" or "node:port", or gives InvalidArgument.
func (g *Graph) FindTensor(name string) (Endpoint, error) {
	nodeName, port := spec.SplitTensorName(name)
	n, err := g.Find(nodeName)
	if err != nil {
		return Endpoint{}, spec.Errorf(spec.InvalidArgument, "the graph has no tensor %q", name)
	}
	if port < 0 || port >= len(n.OutputTypes()) {
		return Endpoint{}, spec.Errorf(spec.InvalidArgument, "%q is not a tensor: node %q has %d outputs", name, nodeName, len(n.OutputTypes()))
	}
	return Endpoint{n.ID, int32(port)}, nil
}

// Endpoints returns the number of endpoints, control outputs included.
func (g *Graph) Endpoints() int { return len(g.types) }

// Index numbers the endpoints densely, from 0 to Endpoints.
func (g *Graph) Index(e Endpoint) int { return int(g.nodes[e.Node].outputs + e.Port) }

// TypeOf returns the dtype of a data endpoint.
func (g *Graph) TypeOf(e Endpoint) spec.DType { return g.types[g.Index(e)] }

// fits reports whether an argument of this dtype can read e.
func (g *Graph) fits(e Endpoint, want spec.DType) bool {
	got := g.TypeOf(e)
	return got == want || spec.BaseDType(got) == want || g.nodes[e.Node].isCustom
}

// A Node is a view of one node. The slices that it returns are read-only.
type Node struct {
	g  *Graph
	ID ID
}

func (n Node) data() *node { return &n.g.nodes[n.ID] }
func (n Node) next() *node { return &n.g.nodes[n.ID+1] }

// Name returns the node's name.
func (n Node) Name() string { return n.g.names.Name(n.ID) }

// Op returns the name of the node's op.
func (n Node) Op() string { return n.data().signature.Def.GetName() }

// Class returns the node's part in control flow.
func (n Node) Class() flow.Class { return n.data().class }

// IsStateful reports whether the node's op is declared to have effects.
func (n Node) IsStateful() bool { return n.data().signature.Def.GetIsStateful() }

// Def returns the node as it was written, or nil for a function's argument.
func (n Node) Def() *pb.NodeDef { return n.data().def }

// Inputs returns the sources of the data inputs.
func (n Node) Inputs() []Endpoint { return n.g.edges[n.data().inputs:n.data().controls] }

// Controls returns the sources of the control inputs.
func (n Node) Controls() []Endpoint { return n.g.edges[n.data().controls:n.next().inputs] }

// Edges returns Inputs followed by Controls.
func (n Node) Edges() []Endpoint { return n.g.edges[n.data().inputs:n.next().inputs] }

// OutputTypes returns the dtype of each output.
func (n Node) OutputTypes() []spec.DType { return n.g.types[n.data().outputs : n.next().outputs-1] }

// Attr returns an attr's value, with defaults and placeholders filled in, or nil.
func (n Node) Attr(name string) *pb.AttrValue {
	d := n.data()
	if d.class == flow.Argument {
		return n.Attrs()[name]
	}
	if at := d.signature.AttrPosition(name); at != ops.None {
		return n.g.values[int(d.values)+at]
	}
	// Any placeholder was checked when the graph was built.
	value, _ := function.Substitute(d.def.GetAttr()[name], n.g.bound)
	return value
}

// Attrs returns every attr as Attr does.
func (n Node) Attrs() pb.Attrs {
	d := n.data()
	if d.class == flow.Argument {
		return positionAttrs(n.OutputTypes()[0], int(n.ID))
	}
	if !d.attrs.areFilledIn {
		return d.def.GetAttr()
	}
	attrs := make(pb.Attrs, len(d.signature.Attrs))
	if d.attrs.hasUndeclared {
		for name, value := range d.def.Attr {
			attrs[name], _ = function.Substitute(value, n.g.bound)
		}
	}
	for i := range d.signature.Attrs {
		attrs[d.signature.Attrs[i].Def.Name] = n.g.values[int(d.values)+i]
	}
	return attrs
}

// positionAttrs returns the attrs of an _Arg or a _Retval.
func positionAttrs(dtype spec.DType, position int) pb.Attrs {
	both := &struct { // in one allocation, as these are much of a small function's export
		t, index pb.AttrValue
		dtype    pb.AttrValue_Type
		position pb.AttrValue_I
	}{dtype: pb.AttrValue_Type{Type: dtype}, position: pb.AttrValue_I{I: int64(position)}}
	both.t.Value, both.index.Value = &both.dtype, &both.position
	return pb.Attrs{"T": &both.t, "index": &both.index}
}

// Errorf returns an error that names the node.
func (n Node) Errorf(code spec.Code, format string, args ...any) error {
	return spec.AtNode(n.Name(), spec.Errorf(code, format, args...))
}
