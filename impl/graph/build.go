package graph

// A graph is built in two passes, because inputs may name later nodes: declare
// every node, then connect every node. Only the syntax of an input differs
// between a GraphDef and a function body.

import (
	"strings"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// maxEndpoints is the most outputs that the nodes of one graph may have in all.
const maxEndpoints = 1 << 25

func newGraph(library *function.Library, defs []*pb.NodeDef, args int) *Graph {
	size, edges := len(defs)+args, 0
	for _, def := range defs {
		edges += len(def.GetInput())
	}
	return &Graph{
		Library: library,
		nodes:   make([]node, 0, size+1),
		edges:   make([]Endpoint, 0, edges),
		types:   make([]spec.DType, 0, 2*size+size/2),
		values:  make([]*pb.AttrValue, 0, 2*size),
		byName:  make(map[string]ID, size),
	}
}

func (g *Graph) declareAll(defs []*pb.NodeDef) error {
	for _, def := range defs {
		if err := g.declare(def, defs); err != nil {
			return spec.AtNode(def.GetName(), err)
		}
	}
	g.nodes = append(g.nodes, node{outputs: int32(len(g.types) + 1)})
	return nil
}

func (g *Graph) declare(def *pb.NodeDef, all []*pb.NodeDef) error {
	signature, isFunction, err := g.Library.Resolve(def.GetOp())
	if err != nil {
		if g.takesCustomOps && ops.SeemsCustom(def.GetOp()) {
			return g.declareCustom(def, all)
		}
		return err
	}
	class := classOf(def.GetOp())
	if isFunction {
		class = DirectCall
	}
	values := len(g.values)
	if err := g.bindAttrs(def.GetAttr(), signature); err != nil {
		return err
	}
	return g.add(node{name: def.GetName(), def: def, signature: signature, class: class, values: int32(values)})
}

// add appends a node whose attr values are the last in g.values.
func (g *Graph) add(n node) (err error) {
	if !isNodeName(n.name) {
		return spec.Errorf(spec.InvalidArgument, "a name consists of letters, digits and . _ / - >")
	}
	g.byName[n.name] = ID(len(g.nodes))
	if len(g.byName) == len(g.nodes) {
		return spec.Errorf(spec.InvalidArgument, "the name is used twice")
	}
	g.types = append(g.types, 0)
	n.outputs = int32(len(g.types))
	for i := range n.signature.Outputs {
		if g.types, err = n.signature.Outputs[i].AppendTypes(g.types, g.values[n.values:]); err != nil {
			return err
		}
		if len(g.types) > maxEndpoints {
			return spec.LimitErrorf("the graph has more than %d outputs", maxEndpoints)
		}
	}
	g.nodes = append(g.nodes, n)
	g.classes |= 1 << n.class
	return nil
}

func isNodeName(name string) bool {
	for i := range len(name) {
		c := name[i]
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '-' || c > '9') && c != '_' && c != '>' {
			return false
		}
	}
	return name != ""
}

// bindAttrs appends the value of each declared attr. Others are let through, as
// TensorFlow does for the sake of graphs from newer versions.
func (g *Graph) bindAttrs(written pb.Attrs, signature *ops.Signature) (err error) {
	matched, mayNest := 0, false
	for i := range signature.Attrs {
		attr := &signature.Attrs[i]
		mayNest = mayNest || attr.Kind == ops.Func
		value := written[attr.Def.Name]
		if value != nil {
			matched++
		} else if value = attr.Def.DefaultValue; value == nil {
			code := spec.InvalidArgument
			if g.bound != nil {
				code = spec.NotFound // as TensorFlow has it in a function's body
			}
			return spec.Errorf(code, "attr %q of op %s is missing", attr.Def.Name, signature.Def.GetName())
		}
		if g.bound != nil {
			if value, err = function.Substitute(value, g.bound); err != nil {
				return err
			}
		}
		if err := attr.CheckKind(value); err != nil {
			return err
		}
		if err := attr.CheckBounds(value); err != nil {
			return err
		}
		g.values = append(g.values, value)
	}
	if mayNest || matched < len(written) {
		err = limits.CheckAttrs(written)
	}
	if err == nil && g.bound != nil && matched < len(written) {
		_, _, err = function.SubstituteAll(written, g.bound)
	}
	return err
}

// A resolver gives the count consecutive outputs that a data input stands for,
// or the node that a control input does.
type resolver func(input string) (first Endpoint, count int, err error)

func (g *Graph) connectAll(resolve resolver) error {
	wanted := make([]spec.DType, 0, 8)
	for id := range ID(g.Len()) {
		n := &g.nodes[id]
		var err error
		if wanted, err = g.connect(n, resolve, wanted[:0]); err != nil {
			return spec.AtNode(n.name, err)
		}
	}
	g.nodes[g.Len()].inputs = int32(len(g.edges))
	return g.sort()
}

func (g *Graph) connect(n *node, resolve resolver, wanted []spec.DType) (_ []spec.DType, err error) {
	n.inputs = int32(len(g.edges))
	inputs := n.def.GetInput()
	if n.isCustom {
		if inputs, err = g.connectCustom(inputs, resolve); err != nil {
			return nil, err
		}
	}
	for i := range n.signature.Inputs {
		arg := &n.signature.Inputs[i]
		if wanted, err = arg.AppendTypes(wanted[:0], g.values[n.values:]); err != nil {
			return nil, err
		}
		for rest := wanted; len(rest) > 0; inputs = inputs[1:] {
			if len(inputs) == 0 || isControl(inputs[0]) {
				return nil, spec.Errorf(spec.InvalidArgument, "too few inputs: argument %q of %s lacks one", arg.Name, n.def.Op)
			}
			source, count, err := resolve(inputs[0])
			if err != nil {
				return nil, err
			}
			if count > len(rest) {
				return nil, spec.Errorf(spec.InvalidArgument, "input %q has %d tensors, too many for argument %q", inputs[0], count, arg.Name)
			}
			for _, want := range rest[:count] {
				if !g.fits(source, want) {
					return nil, spec.Errorf(spec.InvalidArgument, "input %q is %s, but argument %q of %s takes %s",
						inputs[0], spec.DTypeName(g.TypeOf(source)), arg.Name, n.def.Op, spec.DTypeName(want))
				}
				g.edges = append(g.edges, source)
				source = g.following(source)
			}
			rest = rest[count:]
		}
	}
	n.controls = int32(len(g.edges))
	for _, input := range inputs {
		if !isControl(input) {
			return nil, spec.Errorf(spec.InvalidArgument, "too many inputs: %s has no argument left for %q", n.def.Op, input)
		}
		source, _, err := resolve(input)
		if err != nil {
			return nil, err
		}
		g.edges = append(g.edges, source)
	}
	return wanted, nil
}

func isControl(input string) bool { return strings.HasPrefix(input, "^") }

func unknownInput(input string) (Endpoint, int, error) {
	return Endpoint{}, 0, spec.Errorf(spec.InvalidArgument, "input %q names nothing that exists", input)
}
