package gradient

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

var formulaShapes = map[rune][]int{'s': nil, 'v': {2}, 'm': {2, 2}, 'b': {2}}

func formulaDType(letter rune) spec.DType {
	if letter == 'b' {
		return spec.Bool
	}
	return spec.Float64
}

// literal returns a value of a type, from the codes that begin at first.
func (f Formula) literal(letter rune, first int) spec.Tensor {
	shape := formulaShapes[letter]
	codes := make([]int, literal.Size(shape))
	for i := range codes {
		codes[i] = f.codes[(first+i)%len(f.codes)]
	}
	return literal.Decode(formulaDType(letter), shape, codes)
}

// Point renders the functions that the root reaches.
func (f Formula) Point() Point {
	r := &formulaRenderer{Formula: f, library: &pb.FunctionDefLibrary{}, rendered: map[string]bool{}}
	root := len(f.functions) - 1
	p := Point{Library: r.library, F: r.function(root)}
	if f.generic {
		p.F.Attr = pb.Attrs{"T": pb.TypeAttr(spec.Float64)}
	}
	for i, letter := range f.functions[root].params {
		p.Args = append(p.Args, f.literal(letter, 2*i))
	}
	return p
}

type formulaRenderer struct {
	Formula
	library  *pb.FunctionDefLibrary
	rendered map[string]bool
}

type formulaValue struct {
	name  string
	dtype spec.DType
}

type formulaBody struct {
	*formulaRenderer
	def    *pb.FunctionDef
	values map[rune][]formulaValue
}

func (r *formulaRenderer) begin(name, params string) (b *formulaBody, args []formulaValue) {
	b = &formulaBody{r, &pb.FunctionDef{Signature: &pb.OpDef{Name: name}, Ret: map[string]string{}}, map[rune][]formulaValue{}}
	r.library.Function, r.rendered[name] = append(r.library.Function, b.def), true
	if r.generic {
		b.def.Signature.Attr = []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}}
	}
	for i, letter := range params {
		arg := formulaValue{"a" + strconv.Itoa(i), formulaDType(letter)}
		b.def.Signature.InputArg = append(b.def.Signature.InputArg, b.declaration(arg))
		b.values[letter], args = append(b.values[letter], arg), append(args, arg)
	}
	return b, args
}

func (b *formulaBody) declaration(v formulaValue) *pb.OpDef_ArgDef {
	if b.generic && v.dtype == spec.Float64 {
		return &pb.OpDef_ArgDef{Name: v.name, TypeAttr: "T"}
	}
	return &pb.OpDef_ArgDef{Name: v.name, Type: v.dtype}
}

func (b *formulaBody) result(v formulaValue) {
	name := "r" + strconv.Itoa(len(b.def.Ret))
	b.def.Signature.OutputArg, b.def.Ret[name] = append(b.def.Signature.OutputArg, b.declaration(formulaValue{name, v.dtype})), v.name
}

func (b *formulaBody) node(op string, attrs pb.Attrs, in []formulaValue) string {
	name := "n" + strconv.Itoa(len(b.def.NodeDef))
	b.def.NodeDef = append(b.def.NodeDef, &pb.NodeDef{Name: name, Op: op, Attr: attrs, Input: lists.Map(in, func(v formulaValue) string { return v.name })})
	return name
}

func (b *formulaBody) constant(value spec.Tensor) formulaValue {
	return formulaValue{b.node("Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())}, nil) + ":output:0", value.DType()}
}

func (b *formulaBody) op(name string, attrs pb.Attrs, in ...formulaValue) (out []formulaValue) {
	c := op.NewCall(name, attrs, lists.Map(in, func(v formulaValue) op.Input { return op.Input{DType: v.dtype} })...)
	prefix := b.node(name, c.Attrs, in) + ":" + ops.Lookup(name).Outputs[0].Name + ":"
	for i, dtype := range c.OutputTypes() {
		out = append(out, formulaValue{prefix + strconv.Itoa(i), dtype})
	}
	if b.generic && c.Attrs["T"].GetType() == spec.Float64 {
		c.Attrs["T"] = pb.PlaceholderAttr("T")
	}
	return out
}

func (b *formulaBody) operands(types string, backs []int) (values []formulaValue) {
	for i, letter := range types {
		if len(b.values[letter]) == 0 {
			b.values[letter] = []formulaValue{b.constant(b.literal(letter, len(b.def.NodeDef)))}
		}
		earlier := b.values[letter]
		values = append(values, earlier[len(earlier)-1-backs[i]%len(earlier)])
	}
	return values
}

// function renders a function once, and returns a reference to it from another.
func (r *formulaRenderer) function(position int) *pb.NameAttrList {
	f, ref := r.functions[position], &pb.NameAttrList{Name: "f" + strconv.Itoa(position)}
	if r.generic {
		ref.Attr = pb.Attrs{"T": pb.PlaceholderAttr("T")}
	}
	if r.rendered[ref.Name] {
		return ref
	}
	b, _ := r.begin(ref.Name, f.params)
	for _, step := range f.steps {
		b.step(step)
	}
	for _, v := range b.operands(f.results, f.resultBacks) {
		b.result(v)
	}
	if f.noInline {
		b.def.Attr = pb.Attrs{"_noinline": pb.BoolAttr(true)}
	}
	if f.overridden {
		r.overrideFunction(ref.Name, f)
	}
	return ref
}

func (b *formulaBody) step(s formulaStep) {
	var out []formulaValue
	if isFormulaCall(s.op) {
		s.out = b.functions[s.callee].results
		out = b.call(s)
	} else {
		in := b.operands(s.in, s.backs[:])
		if !s.index.IsDead() {
			in = append(in, b.constant(s.index))
		}
		if out = b.op(s.op, s.attrs, in...); s.op == b.overriddenOp {
			b.overrideOp(s.op)
		}
	}
	for i, letter := range s.out {
		b.values[letter] = append(b.values[letter], out[i])
	}
	if last := len(b.def.NodeDef) - 1; s.waits && last > 0 {
		b.def.NodeDef[last].Input = append(b.def.NodeDef[last].Input, "^"+b.def.NodeDef[last/2].Name)
	}
}

func (b *formulaBody) call(s formulaStep) (out []formulaValue) {
	callee, ref := b.functions[s.callee], b.function(s.callee)
	in := b.operands(callee.params, s.backs[:])
	if s.op != spec.DirectCall {
		types := pb.TypesAttr(lists.Map([]rune(callee.results), formulaDType)...)
		return b.op(s.op, pb.Attrs{spec.FuncAttr: pb.FuncAttr(ref), "Tout": types}, in...)
	}
	name := b.node(ref.Name, ref.Attr, in)
	for i, letter := range callee.results {
		out = append(out, formulaValue{name + ":r" + strconv.Itoa(i) + ":0", formulaDType(letter)})
	}
	return out
}

func (r *formulaRenderer) beginGradient(of, params string) (*formulaBody, []formulaValue) {
	r.library.Gradient = append(r.library.Gradient, &pb.GradientDef{FunctionName: of, GradientFunc: "backward_" + of})
	return r.begin("backward_"+of, params)
}

// overrideFunction gives each argument its cosine times a weighted sum of the
// upstream gradients.
func (r *formulaRenderer) overrideFunction(name string, f formulaFunction) {
	b, args := r.beginGradient(name, f.params+f.results)
	var terms []formulaValue
	for i, letter := range f.results {
		if letter != 'b' {
			axes := b.constant(spec.Vector([]int32{0, 1}[:len(formulaShapes[letter])]...))
			terms = slices.Concat(terms, terms, b.op("Sum", nil, args[len(f.params)+i], axes))
		}
	}
	if len(terms) > 1 {
		terms = b.op("AddN", nil, terms...)
	}
	for _, x := range args[:len(f.params)] {
		if x.dtype == spec.Bool || len(terms) == 0 {
			b.result(b.op("ZerosLike", nil, x)[0])
		} else {
			b.result(b.op("Mul", nil, b.op("Cos", nil, x)[0], terms[0])[0])
		}
	}
}

// overrideOp gives an op of one operand, of any shape, the gradient of a sine.
func (r *formulaRenderer) overrideOp(op string) {
	if !r.rendered["backward_"+op] {
		b, args := r.beginGradient(op, "ss")
		b.result(b.op("Mul", nil, b.op("Cos", nil, args[0])[0], args[1])[0])
	}
}
