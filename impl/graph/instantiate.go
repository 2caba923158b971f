package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/impl/function"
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

	resultNames []string
	args        map[string]span // argument name to nodes
}

type span struct{ first, count int }

// Instantiate binds the attrs of a library's function and validates its body.
// Functions that the body calls are only looked up, so recursion is fine.
func Instantiate(library *function.Library, ref *pb.NameAttrList) (*Body, error) {
	f := library.Find(ref.GetName())
	if f == nil {
		return nil, spec.Errorf(spec.NotFound, "the library has no function %q", ref.GetName())
	}
	b := &Body{Name: ref.GetName()}
	if err := b.build(library, f, ref.GetAttr()); err != nil {
		return nil, fmt.Errorf("function %q: %w", b.Name, err)
	}
	return b, nil
}

func (b *Body) build(library *function.Library, f *function.Function, attrs pb.Attrs) error {
	if spareFunctions(attrs, maxAttrFunctions) < 0 {
		return spec.LimitErrorf("its attrs name more than %d functions", maxAttrFunctions)
	}
	if err := cmp.Or(limits.CheckAttrs(attrs), limits.Nodes.Check(len(f.Def.GetNodeDef()))); err != nil {
		return err
	}
	bound, values, err := bindSignature(f.Signature, attrs)
	if err != nil {
		return err
	}
	b.Graph = newGraph(library, f.Def.GetNodeDef(), len(f.Signature.Inputs))
	b.bound = bound
	if err := b.declareArguments(f.Signature, values); err != nil {
		return err
	}
	if err := b.declareAll(f.Def.GetNodeDef()); err != nil {
		return err
	}
	if err := b.connectAll(b.resolveInput); err != nil {
		return err
	}
	if err := b.resolveResults(f, values); err != nil {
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
	bound := make(pb.Attrs, len(attrs))
	maps.Copy(bound, attrs)
	values := make([]*pb.AttrValue, len(signature.Attrs))
	for i := range signature.Attrs {
		name := signature.Attrs[i].Def.GetName()
		if values[i] = signature.Value(attrs, name); values[i] == nil {
			return nil, nil, spec.Errorf(spec.NotFound, "attr %q has no value", name)
		}
		if err := signature.Attrs[i].CheckKind(values[i]); err != nil {
			return nil, nil, err
		}
		bound[name] = values[i]
	}
	return bound, values, nil
}

func (b *Body) declareArguments(signature *ops.Signature, values []*pb.AttrValue) (err error) {
	argOp := ops.Lookup("_Arg")
	b.args = make(map[string]span, len(signature.Inputs))
	for i := range signature.Inputs {
		arg, first := &signature.Inputs[i], len(b.ArgTypes)
		if b.ArgTypes, err = arg.AppendTypes(b.ArgTypes, values); err != nil {
			return err
		}
		count := len(b.ArgTypes) - first
		if count == 0 {
			return spec.Errorf(spec.Internal, "argument %q is an empty list", arg.Name)
		}
		if _, repeated := b.args[arg.Name]; repeated {
			return spec.Errorf(spec.InvalidArgument, "two arguments are named %q", arg.Name)
		}
		b.args[arg.Name] = span{first, count}
		for k, dtype := range b.ArgTypes[first:] {
			n := node{name: elementName(arg.Name, k, count), signature: argOp, class: Argument, values: int32(len(b.values))}
			b.values = append(b.values, pb.TypeAttr(dtype), pb.IntAttr(first+k))
			if err := b.add(n); err != nil {
				return spec.AtNode(n.name, err)
			}
		}
	}
	return nil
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
		if id, ok := b.byName[name]; ok {
			return Endpoint{id, spec.ControlPort}, 1, nil
		}
		if arg, ok := b.args[name]; ok {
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
		if id, ok = b.byName[name]; ok && b.nodes[id].class != Argument {
			all = b.outputSpan(id, output)
		}
	} else if all = b.args[name]; all.count > 0 {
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
	if g.nodes[e.Node].class == Argument {
		return Endpoint{e.Node + 1, 0}
	}
	return Endpoint{e.Node, e.Port + 1}
}

func (b *Body) resolveResults(f *function.Function, values []*pb.AttrValue) (err error) {
	for i := range f.Signature.Outputs {
		result, first := &f.Signature.Outputs[i], len(b.RetTypes)
		if b.RetTypes, err = result.AppendTypes(b.RetTypes, values); err != nil {
			return err
		}
		wanted := b.RetTypes[first:]
		tensor, ok := f.Def.GetRet()[result.Name]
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
		for k, want := range wanted {
			if got := spec.BaseDType(b.TypeOf(source)); got != spec.BaseDType(want) {
				return spec.Errorf(spec.InvalidArgument, "result %q is %s, but %q is %s", result.Name, spec.DTypeName(want), tensor, spec.DTypeName(got))
			}
			b.Results = append(b.Results, source)
			b.resultNames = append(b.resultNames, elementName(result.Name+"_RetVal", k, count))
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
		id, ok := b.byName[controlRet[output]]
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

// Export returns the body as messages. They may share attrs with the function and
// with one another.
func (b *Body) Export() *spec.Body {
	defs := make([]pb.NodeDef, b.Len()+len(b.Results))
	nodes := make([]*pb.NodeDef, len(defs))
	inputs := make([]string, len(b.edges))
	for i, e := range b.edges {
		inputs[i] = spec.TensorName(b.nodes[e.Node].name, int(e.Port))
	}
	// Most nodes have just a type attr, and its map would cost more than all the rest.
	var lone struct {
		name  string
		value *pb.AttrValue
		attrs pb.Attrs
	}
	for id := range ID(b.Len()) {
		n, def := b.Node(id), &defs[id]
		def.Name, def.Op, def.Device = n.Name(), n.Op(), n.Def().GetDevice()
		if d := n.data(); len(d.signature.Attrs) != 1 || len(d.def.GetAttr()) != 1 || d.signature.Attrs[0].Def.DefaultValue != nil {
			def.Attr = n.Attrs()
		} else {
			if name, value := d.signature.Attrs[0].Def.Name, b.values[d.values]; name != lone.name || value != lone.value {
				lone.name, lone.value, lone.attrs = name, value, n.Attrs()
			}
			def.Attr = lone.attrs
		}
		def.Input = slices.Clip(inputs[n.data().inputs:n.next().inputs])
	}
	for i, result := range b.Results {
		def := &defs[b.Len()+i]
		def.Name, def.Op = b.resultNames[i], "_Retval"
		def.Input = []string{spec.TensorName(b.nodes[result.Node].name, int(result.Port))}
		def.Attr = pb.Attrs{"T": pb.TypeAttr(b.RetTypes[i]), "index": pb.IntAttr(i)}
	}
	for i := range defs {
		nodes[i] = &defs[i]
	}
	return &spec.Body{ArgTypes: baseDTypes(b.ArgTypes), RetTypes: baseDTypes(b.RetTypes), Nodes: nodes}
}

func baseDTypes(dtypes []spec.DType) []spec.DType {
	bases := make([]spec.DType, len(dtypes))
	for i, dtype := range dtypes {
		bases[i] = spec.BaseDType(dtype)
	}
	return bases
}
