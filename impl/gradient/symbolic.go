package gradient

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// maxOrder is the highest derivative that is taken. A body grows severalfold with
// each, and a function may hold its own gradient.
const maxOrder = 4

// nestedAttr marks an f that stands for a SymbolicGradient node of a function. Any
// other f that is SymbolicGradient is refused, as in TensorFlow.
const nestedAttr = "_in_function"

// Instantiate is graph.Instantiate, except that ref may also be SymbolicGradient
// with an attr f. That gives the gradient which the library names for f, else that
// of an op in the Default registry, else one derived from f's body.
//
// An op without a gradient gives InvalidArgument, and one that is not registered
// NotFound. The gradients of the functions that f calls are derived when they run.
func Instantiate(library *function.Library, ref *pb.NameAttrList) (*graph.Body, error) {
	order := 0
	for f := ref; f.GetName() == spec.GradientOp; f = operand(f) {
		if order++; order > maxOrder {
			return nil, spec.LimitErrorf("a derivative of an order above %d", maxOrder)
		}
	}
	if order == 0 {
		return graph.Instantiate(library, ref)
	}
	body, err := instantiateGradient(library, operand(ref))
	if err != nil {
		return nil, fmt.Errorf("the gradient of %q: %w", operand(ref).GetName(), err)
	}
	return body, nil
}

func operand(gradient *pb.NameAttrList) *pb.NameAttrList {
	return gradient.GetAttr()[spec.FuncAttr].GetFunc()
}

// named returns the gradient that the library names for f, or nil.
func named(library *function.Library, f *pb.NameAttrList) *pb.NameAttrList {
	if name := library.FindGradient(f.GetName()); name != "" {
		return &pb.NameAttrList{Name: name, Attr: f.GetAttr()}
	}
	return nil
}

func instantiateGradient(library *function.Library, f *pb.NameAttrList) (*graph.Body, error) {
	if f.GetName() == spec.GradientOp && f.Attr[nestedAttr].GetB() {
		if first := named(library, operand(f)); first != nil {
			f = first
		}
	}
	switch own := named(library, f); {
	case f == nil, f.Name == spec.GradientOp && !f.Attr[nestedAttr].GetB():
		return nil, spec.Errorf(spec.InvalidArgument, "attr %q must name a function, or an op other than %s", spec.FuncAttr, spec.GradientOp)
	case own != nil:
		return graph.Instantiate(library, own)
	case f.Name != spec.GradientOp && library.Find(f.Name) == nil:
		return instantiateRegistered(library, f)
	}
	body, err := Instantiate(library, f)
	if err != nil {
		return nil, err
	}
	def, err := differentiate(body)
	if err != nil {
		return nil, err
	}
	return graph.InstantiateDef(library, def, nil)
}

func instantiateRegistered(library *function.Library, op *pb.NameAttrList) (*graph.Body, error) {
	create, err := Default.Lookup(op.Name)
	if err != nil {
		return nil, err
	}
	if create == nil {
		return nil, spec.Errorf(spec.InvalidArgument, "the op is registered as having none")
	}
	def, err := create(op.Attr)
	if err != nil {
		return nil, err
	}
	return graph.InstantiateDef(library, def, op.Attr)
}

// A sweep goes back through a body, adding to a copy of it.
type sweep struct {
	*builder
	body          *graph.Body
	tensors       []tensor   // by endpoint
	contributions [][]tensor // by endpoint: the terms of its gradient
	varies        []bool     // by node: whether a gradient can reach an argument through it
}

func differentiate(body *graph.Body) (*pb.FunctionDef, error) {
	schedule, err := body.ScheduleCall()
	if err != nil {
		return nil, err
	}
	s := &sweep{
		builder: newBuilder(body.Name+"Gradient", freePrefix(body)), body: body,
		tensors: make([]tensor, body.Endpoints()), contributions: make([][]tensor, body.Endpoints()), varies: make([]bool, body.Len()),
	}
	if err := s.nameTensors(); err != nil {
		return nil, err
	}
	args := make([]graph.Endpoint, len(body.ArgTypes))
	for i := range args {
		args[i].Node, s.varies[i] = graph.ID(i), true
	}
	upstream := s.upstreamOf(s.at(body.Results))
	s.declare(slices.Concat(s.at(args), upstream)...)
	s.contribute(body.Results, upstream)
	var nodes []graph.Node
	for _, step := range schedule.Steps {
		if step.Kind == flow.Visit && int(step.ID) >= len(args) {
			nodes = append(nodes, body.Node(step.ID))
			s.copyNode(body.Node(step.ID))
		}
	}
	for _, n := range slices.Backward(nodes) {
		if err := s.passBack(n); err != nil {
			return nil, spec.AtNode(n.Name(), err)
		}
	}
	for _, arg := range args {
		s.result(s.total(body.Index(arg)))
	}
	return s.def, nil
}

// freePrefix returns a text with which no name in the body starts.
func freePrefix(body *graph.Body) string {
	prefix := "gradient/"
	for id := range graph.ID(body.Len()) {
		for strings.HasPrefix(body.Node(id).Name(), prefix) {
			prefix += "_"
		}
	}
	return prefix
}

func (s *sweep) nameTensors() error {
	for id := range graph.ID(s.body.Len()) {
		n, first := s.body.Node(id), s.body.Index(graph.Endpoint{Node: id})
		s.tensors[first+spec.ControlPort].name = spec.TensorName(n.Name(), spec.ControlPort)
		if n.Class() == flow.Argument {
			s.tensors[first] = tensor{n.Name(), spec.BaseDType(n.OutputTypes()[0])}
			continue
		}
		signature, err := s.body.Library.LookUp(n.Op())
		if err != nil {
			return err
		}
		outputs, err := tensorsOf(n.Name(), signature.Outputs, attrValues(signature, n.Attrs()))
		if err != nil {
			return err
		}
		copy(s.tensors[first:], outputs)
	}
	return nil
}

func (s *sweep) at(endpoints []graph.Endpoint) []tensor {
	tensors := make([]tensor, len(endpoints))
	for i, e := range endpoints {
		tensors[i] = s.tensors[s.body.Index(e)]
	}
	return tensors
}

func (s *sweep) copyNode(n graph.Node) {
	s.def.NodeDef = append(s.def.NodeDef, &pb.NodeDef{
		Name: n.Name(), Op: n.Op(), Device: n.Def().GetDevice(), Input: names(s.at(n.Edges())), Attr: n.Attrs(),
	})
	if create, err := Default.Lookup(n.Op()); create != nil || err != nil {
		// A Merge may vary by a back edge, which is yet to come.
		s.varies[n.ID] = n.Class() == flow.Merge || slices.ContainsFunc(n.Inputs(), func(e graph.Endpoint) bool { return s.varies[e.Node] })
	}
}

func (s *sweep) contribute(to []graph.Endpoint, gradients []tensor) {
	for i, gradient := range gradients {
		if at := s.body.Index(to[i]); gradient != none && gradient.dtype != spec.Bool && gradient.dtype != spec.String {
			s.contributions[at] = append(s.contributions[at], gradient)
		}
	}
}

// total returns the gradient of the tensor at an index.
func (s *sweep) total(at int) tensor {
	switch terms := s.contributions[at]; len(terms) {
	case 0:
		return s.orZeros(none, s.tensors[at])
	case 1:
		return terms[0]
	default:
		return s.op("AddN", terms...)
	}
}

// passBack turns the gradients of n's outputs into contributions to its inputs.
func (s *sweep) passBack(n graph.Node) error {
	first, count := s.body.Index(graph.Endpoint{Node: n.ID}), len(n.OutputTypes())
	if !s.varies[n.ID] || !slices.ContainsFunc(s.contributions[first:][:count], func(terms []tensor) bool { return terms != nil }) {
		return nil
	}
	f := forward{op: n.Op(), attrs: n.Attrs(), in: s.at(n.Inputs()), out: s.tensors[first:][:count]}
	for port := range count {
		f.dy = append(f.dy, s.total(first+port))
	}
	ref := &pb.NameAttrList{Name: f.op, Attr: f.attrs}
	switch {
	case n.Class() == flow.Gradient:
		ref.Attr = maps.Clone(ref.Attr)
		ref.Attr[nestedAttr] = pb.BoolAttr(true)
	case n.Class() == flow.DirectCall, named(s.body.Library, ref) != nil:
	case rules[f.op] != nil:
		result, err := s.derive(rules[f.op], f)
		s.contribute(n.Inputs(), result.dx)
		return err
	default:
		if _, err := Default.Lookup(f.op); err != nil {
			return err
		}
	}
	s.contribute(n.Inputs(), s.symbolic(ref, f))
	return nil
}
