package program

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// Run renders p as a graph, with its feeds, fetches and targets. Parameters that
// nothing reads are left out.
func (p Program) Run() spec.Run { return p.render(nil) }

// render also names, for visit if that is set, each output of the outermost steps.
func (p Program) render(visit func(v Value, tensor string)) spec.Run {
	r := &renderer{desk: newDesk(), nodes: make([]*pb.NodeDef, 0, 32)}
	defer r.release()
	params := r.tensors.Take(len(p.Params))
	for i, param := range p.Params {
		name := r.name("x", strconv.Itoa(i))
		params[i] = tensor{name: name, node: name, dtype: param.Type.DType}
	}
	if p.isTraced {
		p.Block = p.traced()
	}
	results, effects := r.visitBlock(&p.Block, params, visit)

	run := spec.Run{Feeds: map[string]spec.Tensor{}}
	run.Fetches = lists.Map(results, tensor.fullName)
	run.Targets = lists.Map(effects, func(t tensor) string { return t.node })
	run.Graph = &pb.GraphDef{Node: make([]*pb.NodeDef, 0, len(params)+len(r.nodes)), Versions: &pb.VersionDef{Producer: build.GraphVersion}}
	for i, param := range params {
		if r.reads(param.name) || slices.Contains(run.Fetches, param.name+":0") {
			run.Feeds[param.name+":0"] = p.Feeds[i]
			run.Graph.Node = append(run.Graph.Node, p.secrecy.placeholder(param.name, p.Feeds[i]))
		}
	}
	run.Graph.Node = append(run.Graph.Node, r.nodes...)
	if len(r.library.Function) > 0 {
		run.Graph.Library = r.library
	}
	return run
}

func (s secrecy) placeholder(name string, feed spec.Tensor) *pb.NodeDef {
	shape := scalarShape
	if s != noSecrecy {
		shape = pb.ShapeAttr(s.shapeOf(typeOfTensor(feed)))
	} else if !feed.IsScalar() {
		shape = pb.ShapeAttr(pb.NewShape(feed.Shape()...))
	}
	return &pb.NodeDef{Name: name, Op: "Placeholder", Attr: pb.Attrs{"dtype": sharedType(feed.DType()), "shape": shape}}
}

// A tensor is an output of a rendered node or, with no dtype, the node itself as
// a control input.
type tensor struct {
	name  string // as an input
	node  string
	dtype spec.DType
	// anchored says that it is dead whenever the enclosing wired block is.
	anchored bool
}

// fullName names a tensor of the graph itself, with its port even if that is 0.
func (t tensor) fullName() string {
	if t.name == t.node {
		return t.name + ":0"
	}
	return t.name
}

func (t tensor) control() tensor {
	return tensor{name: "^" + t.node, node: t.node, anchored: t.anchored}
}

// A renderer writes the nodes of the graph or of one function.
type renderer struct {
	*desk
	nodes      []*pb.NodeDef
	inFunction bool
	generic    spec.DType // the dtype that is written as $T
	stateful   bool
	frames     int
	// pivot gives the control input that ties a node to the enclosing wired
	// block. It is nil outside them.
	pivot func() tensor
}

func (r *renderer) reads(node string) bool {
	control := "^" + node
	return slices.ContainsFunc(r.nodes, func(n *pb.NodeDef) bool {
		return slices.Contains(n.Input, node) || slices.Contains(n.Input, control)
	})
}

// block renders b, and returns its results and its effects as control inputs.
func (r *renderer) block(b *Block, params []tensor) (results, effects []tensor) {
	return r.visitBlock(b, params, nil)
}

func (r *renderer) visitBlock(b *Block, params []tensor, visit func(Value, string)) (results, effects []tensor) {
	scope, literals, constants := NewScope[tensor](), make([]Operand, 0, 8), make([]tensor, 0, 8)
	resolve := func(o Operand) tensor {
		if t, ok := scope.Resolve(o); ok {
			return t
		}
		if !o.Type.IsContainer() {
			o = Constant(o.Literal())
		}
		isAlike := func(other Operand) bool { return other.Type == o.Type && other.literal.Equal(o.literal) }
		at := slices.IndexFunc(literals, isAlike)
		if at < 0 {
			at, literals, constants = len(literals), append(literals, o), append(constants, r.literal(o))
		}
		return constants[at]
	}
	controls := func(labels []Label, found []tensor) []tensor {
		for _, label := range labels {
			if t, ok := scope.Find(label); ok && !slices.ContainsFunc(found, func(f tensor) bool { return f.node == t.node }) {
				found = append(found, t.control())
			}
		}
		return found
	}
	resolveAll := func(operands []Operand) []tensor {
		found := r.tensors.Take(len(operands))
		for i, o := range operands {
			found[i] = resolve(o)
		}
		return found
	}
	var lastEffect []tensor // on a variable; it is empty until there is one
	for i, param := range b.Params {
		scope = scope.With(param, params[i])
	}
	for i := range b.Steps {
		s := &b.Steps[i]
		args := resolveAll(s.Args)
		var outs []tensor
		if s.usesVariable() {
			outs = r.step(s, args, controls(s.After, lastEffect))
			lastEffect = []tensor{r.relay(s, args, outs[0]).control()}
		} else {
			outs = r.step(s, args, controls(s.After, r.tensors.Take(len(s.After))[:0]))
		}
		scope = scope.With(Value{Label: s.Label}, outs[0])
		for port, out := range s.Outs {
			if scope = scope.With(out, outs[port]); visit != nil {
				visit(out, outs[port].fullName())
			}
		}
	}
	return resolveAll(b.Results), controls(b.Effects, lastEffect)
}

// relay returns the node that the effect after a step waits on.
func (r *renderer) relay(s *Step, args []tensor, first tensor) tensor {
	inputs := []tensor{first}
	switch {
	case s.relay == "" || len(s.Outs) == 0 && len(s.Blocks) > 0:
		return first
	case len(s.Outs) == 0:
		inputs = []tensor{args[len(args)-1], first.control()}
	}
	if s.relay == "Shape" {
		return r.add(s.relay, nil, inputs, spec.Int32)[0]
	}
	return r.one(s.relay, inputs...)
}

func (r *renderer) literal(o Operand) tensor {
	if !o.Type.IsContainer() {
		return r.constant(o.literal)
	}
	maker := o.Type.Maker()
	results, _ := r.block(&maker, nil)
	return results[0]
}

// step returns the outputs of s or, if it has none, its node.
func (r *renderer) step(s *Step, args, after []tensor) []tensor {
	switch {
	case len(s.Blocks) == 0:
		return r.add(s.Op, s.Attrs, r.join(args, after), r.outDTypes(s)...)
	case s.Form == recursiveForm:
		return r.recursive(s, args, after)
	case !s.IsWired():
		return r.functional(s, args, after)
	case s.Op == While:
		return r.wireLoop(s, args, after)
	}
	return r.wireBranches(s, args, after)
}

func (r *renderer) outDTypes(s *Step) []spec.DType {
	dtypes := r.dtypes.Take(len(s.Outs))
	for i, v := range s.Outs {
		dtypes[i] = v.Type.DType
	}
	return dtypes
}

func (r *renderer) constant(value spec.Tensor) tensor {
	n := &pb.NodeDef{Op: "Const", Attr: r.sharedAttrs([2]namedAttr{{sharedValue(value), "value"}, {r.typeAttr(value.DType()), "dtype"}})}
	return r.place(n, ops.Lookup(n.Op).Def, nil, []spec.DType{value.DType()})[0]
}

// one adds a node whose single output has the dtype of its first input.
func (r *renderer) one(op string, inputs ...tensor) tensor {
	return r.add(op, nil, inputs, inputs[0].dtype)[0]
}

// add writes a node of a primitive op. Inputs end with the control inputs.
func (r *renderer) add(op string, attrs pb.Attrs, inputs []tensor, outs ...spec.DType) []tensor {
	signature := ops.Lookup(op).Def
	ins := make([]spec.DType, 0, 8)
	for _, input := range inputs {
		if input.dtype != 0 {
			ins = append(ins, input.dtype)
		}
	}
	implied := r.appendTypeAttrs(make([]namedAttr, 0, 4), signature.InputArg, ins)
	implied = r.appendTypeAttrs(implied, signature.OutputArg, outs)
	return r.place(&pb.NodeDef{Op: op, Attr: r.attrsOf(implied, attrs)}, signature, inputs, outs)
}

// spread gives each argument its share of count tensors. The lists on one side of an op are equally long.
func spread(args []*pb.OpDef_ArgDef, count int, visit func(arg *pb.OpDef_ArgDef, first, length int)) {
	isList := func(arg *pb.OpDef_ArgDef) bool { return arg.NumberAttr != "" || arg.TypeListAttr != "" }
	first, listed := 0, 0
	for _, arg := range args {
		if isList(arg) {
			listed++
		}
	}
	for _, arg := range args {
		length := 1
		if isList(arg) {
			length = (count - len(args) + listed) / listed
		}
		visit(arg, first, length)
		first += length
	}
}

// appendTypeAttrs appends those attrs that follow from the dtypes of one side and are not there yet.
func (r *renderer) appendTypeAttrs(attrs []namedAttr, args []*pb.OpDef_ArgDef, dtypes []spec.DType) []namedAttr {
	isNew := func(name string) bool {
		return name != "" && !slices.ContainsFunc(attrs, func(a namedAttr) bool { return a.name == name })
	}
	spread(args, len(dtypes), func(arg *pb.OpDef_ArgDef, first, length int) {
		if isNew(arg.NumberAttr) {
			attrs = append(attrs, namedAttr{sharedCount(length), arg.NumberAttr})
		}
		if isNew(arg.TypeListAttr) {
			attrs = append(attrs, namedAttr{sharedTypeList(dtypes[first:][:length]), arg.TypeListAttr})
		} else if isNew(arg.TypeAttr) {
			attrs = append(attrs, namedAttr{r.typeAttr(dtypes[first]), arg.TypeAttr})
		}
	})
	return attrs
}

func (r *renderer) typeAttr(dtype spec.DType) *pb.AttrValue {
	if dtype == r.generic {
		return genericType
	}
	return sharedType(dtype)
}

// place names and connects a node, and returns its outputs.
func (r *renderer) place(n *pb.NodeDef, signature *pb.OpDef, inputs []tensor, outs []spec.DType) []tensor {
	isAnchored := func(t tensor) bool { return t.anchored }
	if r.pivot != nil && !slices.ContainsFunc(inputs, isAnchored) {
		inputs = r.join(inputs, []tensor{r.pivot()})
	}
	anchored := n.Op != "ControlTrigger"
	if n.Op == "Merge" {
		anchored = !slices.ContainsFunc(inputs, func(t tensor) bool { return t.dtype != 0 && !t.anchored })
	}
	n.Name = r.nodeName(n.Op, len(r.nodes))
	n.Input = lists.Map(inputs, func(t tensor) string { return t.name })
	r.nodes, r.stateful = append(r.nodes, n), r.stateful || signature.IsStateful

	outputs := r.tensors.Take(max(1, len(outs)))[:0]
	spread(signature.OutputArg, len(outs), func(arg *pb.OpDef_ArgDef, first, length int) {
		for k := range length {
			t := tensor{node: n.Name, dtype: outs[first+k], anchored: anchored}
			if r.inFunction {
				t.name = r.name(n.Name, ":", arg.Name, ":", strconv.Itoa(k))
			} else {
				t.name = spec.TensorName(n.Name, first+k)
			}
			outputs = append(outputs, t)
		}
	})
	if len(outs) == 0 {
		outputs = append(outputs, tensor{node: n.Name, anchored: anchored})
	}
	return outputs
}

// loopRenderers returns the ways to render a While's condition and its body.
func (s *Step) loopRenderers() (condition, body blockRenderer) {
	if s.OwnsHeader {
		return (*renderer).block, (*renderer).block
	}
	return (*renderer).loopCondition, (*renderer).loopBody
}

// loopCondition renders a While's whole predicate, with the counter's part.
func (r *renderer) loopCondition(b *Block, variables []tensor) (results, effects []tensor) {
	results, effects = r.block(b, variables)
	if len(variables) == 0 {
		return []tensor{r.constant(spec.Scalar(false))}, effects
	}
	positive := r.add("Greater", nil, []tensor{variables[0], r.constant(spec.Scalar(int32(0)))}, spec.Bool)
	if len(results) == 0 {
		return positive, effects
	}
	return []tensor{r.one("LogicalAnd", positive[0], results[0])}, effects
}

// loopBody renders the next values of all of a While's variables.
func (r *renderer) loopBody(b *Block, variables []tensor) (results, effects []tensor) {
	if results, effects = r.block(b, variables); len(variables) == 0 {
		return results, effects
	}
	return slices.Insert(results, 0, r.one("Sub", variables[0], r.constant(spec.Scalar(int32(1))))), effects
}
