package graph

// A graph is built in two passes, because inputs may name later nodes: declare
// every node, then connect every node. Only the syntax of an input differs
// between a GraphDef and a function body.

import (
	"strings"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// maxEndpoints is the most outputs that the nodes of one graph may have in all.
const maxEndpoints = 1 << 25

// reserve readies an empty graph for these nodes and so many arguments.
func (g *Graph) reserve(library *function.Library, defs []*pb.NodeDef, args int) {
	size, edges := len(defs)+args, 0
	for _, def := range defs {
		edges += len(def.GetInput())
	}
	g.Library = library
	g.nodes, g.edges, g.order = withRoom(g.nodes, size+1), withRoom(g.edges, edges), withRoom(g.order, size)
	g.types, g.values = withRoom(g.types, 2*size+size/2), withRoom(g.values, 2*size)
	g.names.Reset(size)
}

// withRoom returns an empty list of at least this capacity, in old's memory if that will do.
func withRoom[E any](old []E, capacity int) []E {
	if cap(old) < capacity {
		return make([]E, 0, capacity)
	}
	return old[:0]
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
	class := flow.ClassOf(def.GetOp())
	if isFunction {
		class = flow.DirectCall
	}
	values := len(g.values)
	form, err := g.bindAttrs(def.GetAttr(), signature)
	if err != nil {
		return err
	}
	return g.add(node{def: def, signature: signature, class: class, attrs: form, values: int32(values)})
}

// add appends a node whose attr values are the last in g.values.
func (g *Graph) add(n node) error {
	err := g.begin(n.def.GetName(), n)
	for i := 0; i < len(n.signature.Outputs) && err == nil; i++ {
		g.hasReferences = g.hasReferences || n.signature.Outputs[i].IsRef
		if g.types, err = n.signature.Outputs[i].AppendTypes(g.types, g.values[n.values:]); err == nil {
			err = g.checkEndpoints()
		}
	}
	return err
}

// begin appends a node. The dtypes of its outputs are to follow in g.types.
func (g *Graph) begin(name string, n node) error {
	if !isNodeName(name) {
		return spec.Errorf(spec.InvalidArgument, "a name consists of letters, digits and . _ / - >")
	}
	if !g.names.Add(name) {
		return spec.Errorf(spec.InvalidArgument, "the name is used twice")
	}
	g.types = append(g.types, 0)
	n.outputs = int32(len(g.types))
	g.nodes = append(g.nodes, n)
	g.classes |= 1 << n.class
	return nil
}

func (g *Graph) checkEndpoints() error {
	if len(g.types) > maxEndpoints {
		return spec.LimitErrorf("the graph has more than %d outputs", maxEndpoints)
	}
	return nil
}

var isInNames = func() (is [256]bool) {
	for _, c := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/->" {
		is[c] = true
	}
	return is
}()

func isNodeName(name string) bool {
	for i := range len(name) {
		if !isInNames[name[i]] {
			return false
		}
	}
	return name != ""
}

// bindAttrs appends the value of each declared attr. Others are let through, as
// TensorFlow does for the sake of graphs from newer versions.
func (g *Graph) bindAttrs(written pb.Attrs, signature *ops.Signature) (form attrForm, err error) {
	matched, mayNest := 0, false
	for i := range signature.Attrs {
		attr := &signature.Attrs[i]
		var original *pb.AttrValue
		if matched < len(written) {
			original = written[attr.Def.Name]
		}
		value := original
		if value != nil {
			matched++
		} else if value = attr.Def.DefaultValue; value == nil {
			code := spec.InvalidArgument
			if g.isBody {
				code = spec.NotFound // as TensorFlow has it in a function's body
			}
			return form, spec.Errorf(code, "attr %q of op %s is missing", attr.Def.Name, signature.Def.GetName())
		}
		if g.isBody {
			if value, err = function.Substitute(value, g.bound); err != nil {
				return form, err
			}
		}
		if err := attr.Check(value); err != nil {
			return form, err
		}
		mayNest = mayNest || attr.Kind == ops.Func && (attr.IsList || len(original.GetFunc().GetAttr()) > 0)
		form.areFilledIn = form.areFilledIn || value != original
		g.values = append(g.values, value)
	}
	if form.hasUndeclared = matched < len(written); mayNest || form.hasUndeclared {
		err = guard.CheckAttrs(written)
	}
	if err != nil || !g.isBody || !form.hasUndeclared {
		return form, err
	}
	for _, original := range written {
		value, err := function.Substitute(original, g.bound)
		if err != nil {
			return form, err
		}
		form.areFilledIn = form.areFilledIn || value != original
	}
	return form, nil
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
			return spec.AtNode(g.names.Name(id), err)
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
