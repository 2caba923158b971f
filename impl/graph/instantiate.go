package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A recursion that wraps its own attrs makes a new and larger instantiation at
// each level, and would fill memory long before limits.CallDepth.
const maxAttrFunctions = 10_000

// A Body is a function with its attrs bound. Its first nodes are its arguments,
// one per tensor.
type Body struct {
	*Graph
	Name               string
	ArgTypes, RetTypes []spec.DType
	Results            []Endpoint
	ControlResults     []ID

	signature  *ops.Signature
	attrValues []*pb.AttrValue
	lists      map[string]span // the nodes of each argument that has several
}

type span struct{ first, count int }

// Instantiate binds the attrs of a library's function and validates its body.
// Functions that the body calls are only looked up, so recursion is fine. The body
// keeps ref's attrs, which must not change.
func Instantiate(library *function.Library, ref *pb.NameAttrList) (*Body, error) {
	b := &Body{Graph: &Graph{}}
	if err := b.instantiate(library, ref); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Body) instantiate(library *function.Library, ref *pb.NameAttrList) error {
	b.Name = ref.GetName()
	f := library.Find(b.Name)
	if f == nil {
		return spec.Errorf(spec.NotFound, "the library has no function %q", b.Name)
	}
	if err := b.build(library, f, ref.GetAttr()); err != nil {
		return fmt.Errorf("function %q: %w", b.Name, err)
	}
	return nil
}

func (b *Body) build(library *function.Library, f *function.Function, attrs pb.Attrs) error {
	spare := spareFunctions(attrs, maxAttrFunctions)
	if spare < 0 {
		return spec.LimitErrorf("its attrs name more than %d functions", maxAttrFunctions)
	}
	if spare < maxAttrFunctions {
		if err := guard.CheckAttrs(attrs); err != nil {
			return err
		}
	}
	if err := limits.Nodes.Check(len(f.Def.GetNodeDef())); err != nil {
		return err
	}
	bound, values, err := bindSignature(f.Signature, attrs)
	if err != nil {
		return err
	}
	b.reserve(library, f.Def.GetNodeDef(), len(f.Signature.Inputs))
	b.isBody, b.bound, b.signature, b.attrValues = true, bound, f.Signature, values
	if err := b.declareArguments(); err != nil {
		return err
	}
	if err := b.declareAll(f.Def.GetNodeDef()); err != nil {
		return err
	}
	if err := b.connectAll(b.resolveInput); err != nil {
		return err
	}
	if err := b.resolveResults(f.Def.GetRet()); err != nil {
		return err
	}
	return b.resolveControlResults(f.Def.GetControlRet())
}

// spareFunctions returns spare less the functions that attrs name at any depth. It
// is negative if they are too many.
func spareFunctions(attrs pb.Attrs, spare int) int {
	for _, value := range attrs {
		for ref := range value.Funcs() {
			if spare <= 0 {
				return -1
			}
			spare = spareFunctions(ref.GetAttr(), spare-1)
		}
	}
	return spare
}

// bindSignature returns attrs with the defaults added, by name and by position.
// As in TensorFlow, only kinds are checked, not bounds.
func bindSignature(signature *ops.Signature, attrs pb.Attrs) (pb.Attrs, []*pb.AttrValue, error) {
	var completed pb.Attrs
	values := make([]*pb.AttrValue, len(signature.Attrs))
	for i := range signature.Attrs {
		name := signature.Attrs[i].Def.GetName()
		if values[i] = signature.Value(attrs, name); values[i] == nil {
			return nil, nil, spec.Errorf(spec.NotFound, "attr %q has no value", name)
		}
		if err := signature.Attrs[i].CheckKind(values[i]); err != nil {
			return nil, nil, err
		}
		if attrs[name] == nil {
			if completed == nil {
				completed = make(pb.Attrs, len(attrs)+1)
				maps.Copy(completed, attrs)
			}
			completed[name] = values[i]
		}
	}
	if completed == nil {
		return attrs, values, nil
	}
	return completed, values, nil
}

func (b *Body) declareArguments() (err error) {
	argOp := ops.Lookup("_Arg")
	b.ArgTypes = withRoom(b.ArgTypes, len(b.signature.Inputs))
	for i := range b.signature.Inputs {
		arg, first := &b.signature.Inputs[i], len(b.ArgTypes)
		if b.ArgTypes, err = arg.AppendTypes(b.ArgTypes, b.attrValues); err != nil {
			return err
		}
		count := len(b.ArgTypes) - first
		if count == 0 {
			return spec.Errorf(spec.Internal, "argument %q is an empty list", arg.Name)
		}
		if b.argument(arg.Name).count > 0 {
			return spec.Errorf(spec.InvalidArgument, "two arguments are named %q", arg.Name)
		}
		if count > 1 {
			if b.lists == nil {
				b.lists = map[string]span{}
			}
			b.lists[arg.Name] = span{first, count}
		}
		for k, dtype := range b.ArgTypes[first:] {
			name := elementName(arg.Name, k, count)
			err := b.begin(name, node{signature: argOp, class: flow.Argument, isInList: count > 1})
			b.types = append(b.types, dtype)
			if err = cmp.Or(err, b.checkEndpoints()); err != nil {
				return spec.AtNode(name, err)
			}
		}
	}
	return nil
}

// argument returns the nodes of the named argument, or none.
func (b *Body) argument(name string) span {
	if id, ok := b.names.Find(name); ok && b.nodes[id].class == flow.Argument && !b.nodes[id].isInList {
		return span{int(id), 1}
	}
	return b.lists[name]
}

func elementName(name string, position, count int) string {
	if count == 1 {
		return name
	}
	return name + "_" + strconv.Itoa(position)
}

// resolveInput reads "arg", "arg:k", "node:out", "node:out:k" and "^name".
func (b *Body) resolveInput(input string) (Endpoint, int, error) {
	if name, ok := strings.CutPrefix(input, "^"); ok {
		if id, ok := b.names.Find(name); ok {
			return Endpoint{id, spec.ControlPort}, 1, nil
		}
		if arg, ok := b.lists[name]; ok {
			return Endpoint{ID(arg.first), spec.ControlPort}, 1, nil
		}
		return unknownInput(input)
	}
	list, position := spec.SplitTensorName(input)
	name, output, isOutput := strings.Cut(list, ":")
	var id ID
	var all span
	if isOutput {
		var ok bool
		if id, ok = b.names.Find(name); ok && b.nodes[id].class != flow.Argument {
			all = b.outputSpan(id, output)
		}
	} else if all = b.argument(name); all.count > 0 {
		id = ID(all.first)
	}
	if all.count <= position {
		return unknownInput(input)
	}
	if len(list) < len(input) {
		all.count = 1
	}
	if isOutput {
		return Endpoint{id, int32(all.first + position)}, all.count, nil
	}
	return Endpoint{id + ID(position), 0}, all.count, nil
}

// outputSpan returns the ports of a node's named output.
func (g *Graph) outputSpan(id ID, name string) span {
	n, first := &g.nodes[id], 0
	for i := range n.signature.Outputs {
		output := &n.signature.Outputs[i]
		count := output.Count(g.values[n.values:])
		if output.Name == name {
			return span{first, count}
		}
		first += count
	}
	return span{}
}

// following returns the next tensor of the list that e is in.
func (g *Graph) following(e Endpoint) Endpoint {
	if g.nodes[e.Node].class == flow.Argument {
		return Endpoint{e.Node + 1, 0}
	}
	return Endpoint{e.Node, e.Port + 1}
}

func (b *Body) resolveResults(ret map[string]string) (err error) {
	b.RetTypes, b.Results = withRoom(b.RetTypes, len(b.signature.Outputs)), withRoom(b.Results, len(b.signature.Outputs))
	for i := range b.signature.Outputs {
		result, first := &b.signature.Outputs[i], len(b.RetTypes)
		if b.RetTypes, err = result.AppendTypes(b.RetTypes, b.attrValues); err != nil {
			return err
		}
		wanted := b.RetTypes[first:]
		tensor, ok := ret[result.Name]
		if !ok || isControl(tensor) {
			return spec.Errorf(spec.InvalidArgument, "ret names no tensor for result %q", result.Name)
		}
		source, count, err := b.resolveInput(tensor)
		if err != nil {
			return fmt.Errorf("result %q: %w", result.Name, err)
		}
		if count != len(wanted) {
			return spec.Errorf(spec.InvalidArgument, "result %q has %d tensors, but %q has %d", result.Name, len(wanted), tensor, count)
		}
		for _, want := range wanted {
			if got := spec.BaseDType(b.TypeOf(source)); got != spec.BaseDType(want) {
				return spec.Errorf(spec.InvalidArgument, "result %q is %s, but %q is %s", result.Name, spec.DTypeName(want), tensor, spec.DTypeName(got))
			}
			b.Results = append(b.Results, source)
			source = b.following(source)
		}
	}
	return nil
}

func (b *Body) resolveControlResults(controlRet map[string]string) error {
	if len(controlRet) == 0 {
		return nil
	}
	for _, output := range slices.Sorted(maps.Keys(controlRet)) {
		id, ok := b.names.Find(controlRet[output])
		if !ok {
			return spec.Errorf(spec.InvalidArgument, "control output %q names node %q, which the body lacks", output, controlRet[output])
		}
		b.ControlResults = append(b.ControlResults, id)
	}
	return nil
}

// Effects returns the nodes that a call runs whether or not a result needs them:
// the control results and the stateful nodes.
func (b *Body) Effects() []ID {
	effects := slices.Clone(b.ControlResults)
	for id := ID(len(b.ArgTypes)); int(id) < b.Len(); id++ {
		if b.Node(id).IsStateful() {
			effects = append(effects, id)
		}
	}
	slices.Sort(effects)
	return slices.Compact(effects)
}
