package function

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A genericRenderer writes a Generic either with placeholders and the names of a
// function body, or specialised, with values and the names of a graph.
type genericRenderer struct {
	bindings       pb.Attrs
	specialised    bool
	usedAttrs      map[string]bool
	typesSignature map[string]bool // the attrs that an argument or result mentions

	function              *pb.FunctionDef
	callees               []*pb.FunctionDef
	argNodes, resultNodes []*pb.NodeDef
	argTypes, resultTypes []spec.DType

	values  []genericValue
	sources []string // what a control input can name
}

// A genericValue is one tensor, or a whole list.
type genericValue struct {
	name    string   // in a function body
	tensors []string // in a graph
	dtypes  []spec.DType
	form    *pb.OpDef_ArgDef // how a signature says its type; nil if none can
}

func (v genericValue) isSingle() bool {
	return v.form != nil && v.form.NumberAttr+v.form.TypeListAttr == ""
}

func (g Generic) render(specialised bool) *genericRenderer {
	r := &genericRenderer{
		bindings: g.bindings, specialised: specialised, usedAttrs: map[string]bool{}, typesSignature: map[string]bool{},
		function: &pb.FunctionDef{Signature: &pb.OpDef{Name: "f"}, Ret: map[string]string{}, ControlRet: map[string]string{}},
	}
	for i, form := range g.args {
		r.addArg("x"+strconv.Itoa(i), form)
	}
	for _, step := range g.steps {
		r.addStep(step)
	}
	for i, choice := range g.results {
		r.addResult("r"+strconv.Itoa(i), r.find(choice, func(v genericValue) bool { return v.form != nil }))
	}
	if g.reversed {
		slices.Reverse(r.function.NodeDef)
	}
	return r
}

func (r *genericRenderer) attr(name string) *pb.AttrValue {
	if r.usedAttrs[name] = true; r.specialised {
		return r.bindings[name]
	}
	return pb.PlaceholderAttr(name)
}

func (r *genericRenderer) elementType(v genericValue) *pb.AttrValue {
	if v.form.TypeAttr != "" {
		return r.attr(v.form.TypeAttr)
	}
	return pb.TypeAttr(v.dtypes[0])
}

func (r *genericRenderer) typeList(v genericValue) *pb.AttrValue {
	if v.form.GetTypeListAttr() != "" {
		return r.attr(v.form.TypeListAttr)
	}
	return pb.TypesAttr(v.dtypes...)
}

// declare returns form under a name, and notes the attrs that it mentions.
func (r *genericRenderer) declare(name string, form *pb.OpDef_ArgDef) *pb.OpDef_ArgDef {
	for _, attr := range []string{form.TypeAttr, form.NumberAttr, form.TypeListAttr} {
		r.usedAttrs[attr], r.typesSignature[attr] = true, true
	}
	return &pb.OpDef_ArgDef{
		Name: name, Type: form.Type, TypeAttr: form.TypeAttr, NumberAttr: form.NumberAttr, TypeListAttr: form.TypeListAttr, IsRef: form.IsRef,
	}
}

func (r *genericRenderer) ofForm(form *pb.OpDef_ArgDef) genericValue {
	v := genericValue{form: form, dtypes: []spec.DType{max(form.Type, r.bindings[form.TypeAttr].GetType())}}
	switch {
	case form.TypeListAttr != "":
		v.dtypes = r.bindings[form.TypeListAttr].GetList().Type
	case form.NumberAttr != "":
		v.dtypes = slices.Repeat(v.dtypes, int(r.bindings[form.NumberAttr].GetI()))
	}
	return v
}

// offer makes a value, and each of its first elements, available as an operand.
func (r *genericRenderer) offer(v genericValue) {
	for k, dtype := range v.dtypes[:min(len(v.dtypes), 3)] {
		form := &pb.OpDef_ArgDef{TypeAttr: v.form.GetTypeAttr()}
		if form.TypeAttr == "" {
			form.Type = dtype
		}
		r.values = append(r.values, genericValue{v.name + ":" + strconv.Itoa(k), v.tensors[k : k+1], v.dtypes[k : k+1], form})
	}
	r.values = append(r.values, v)
}

func boundary(name, op string, index int, dtype spec.DType, isRef bool, inputs ...string) *pb.NodeDef {
	if isRef {
		dtype += spec.RefOffset
	}
	return &pb.NodeDef{Name: name, Op: op, Input: inputs, Attr: pb.Attrs{"T": pb.TypeAttr(dtype), "index": pb.IntAttr(index)}}
}

func (r *genericRenderer) addArg(name string, form *pb.OpDef_ArgDef) {
	v := r.ofForm(form)
	v.name = name
	for k, dtype := range v.dtypes {
		v.tensors = append(v.tensors, name+"_"+strconv.Itoa(k))
		r.argNodes = append(r.argNodes, boundary(v.tensors[k], "_Arg", len(r.argNodes), dtype, form.IsRef))
	}
	r.argTypes = append(r.argTypes, v.dtypes...)
	r.function.Signature.InputArg = append(r.function.Signature.InputArg, r.declare(name, form))
	if r.offer(v); r.specialised {
		name = v.tensors[0]
	}
	if v.isSingle() {
		r.sources = append(r.sources, name)
	}
}

func (r *genericRenderer) addResult(name string, v genericValue) {
	for k, dtype := range v.dtypes {
		r.resultNodes = append(r.resultNodes, boundary(name+"_"+strconv.Itoa(k), "_Retval", len(r.resultNodes), dtype, v.form.IsRef, v.tensors[k]))
	}
	r.resultTypes = append(r.resultTypes, v.dtypes...)
	r.function.Signature.OutputArg = append(r.function.Signature.OutputArg, r.declare(name, v.form))
	r.function.Ret[name] = v.name
}

// find counts back among the values that fit. If none does, it makes a constant
// of type T.
func (r *genericRenderer) find(choice int, fits func(genericValue) bool) genericValue {
	var fitting []int
	for i, v := range slices.Backward(r.values) {
		if fits(v) {
			fitting = append(fitting, i)
		}
	}
	if len(fitting) == 0 {
		r.constant(0)
		return r.values[len(r.values)-1]
	}
	return r.values[fitting[choice%len(fitting)]]
}

func (r *genericRenderer) any(choice int) genericValue {
	return r.find(choice, func(genericValue) bool { return true })
}

// like returns a single tensor whose type is written as that of form's elements.
func (r *genericRenderer) like(choice int, form *pb.OpDef_ArgDef) genericValue {
	return r.find(choice, func(v genericValue) bool {
		return v.isSingle() && v.form.TypeAttr == form.TypeAttr && v.form.Type == form.Type
	})
}

// add appends a node. Outputs give the type of each output of the op.
func (r *genericRenderer) add(op string, attrs pb.Attrs, inputs []genericValue, outputs ...genericValue) {
	n := &pb.NodeDef{Name: "n" + strconv.Itoa(len(r.function.NodeDef)), Op: op, Attr: attrs}
	signature := r.signatureOf(op)
	for _, input := range inputs {
		if r.specialised {
			n.Input = append(n.Input, input.tensors...)
		} else {
			n.Input = append(n.Input, input.name)
		}
	}
	for _, attr := range signature.Attr {
		if r.specialised && attrs[attr.Name] == nil {
			attrs[attr.Name] = attr.DefaultValue
		}
	}
	port := 0
	for i, v := range outputs {
		v.name, v.tensors = n.Name+":"+signature.OutputArg[i].Name, nil
		for range v.dtypes {
			v.tensors, port = append(v.tensors, spec.TensorName(n.Name, port)), port+1
		}
		r.offer(v)
	}
	r.function.NodeDef = append(r.function.NodeDef, n)
}

func (r *genericRenderer) addStep(step genericStep) {
	genericSteps[step.kind](r, step.choice)
	n := r.function.NodeDef[len(r.function.NodeDef)-1]
	for i, source := range slices.Backward(r.sources) {
		if step.after>>(len(r.sources)-1-i)&1 == 1 {
			n.Input = append(n.Input, "^"+source)
		}
	}
	if step.controlReturn {
		r.function.Signature.ControlOutput = append(r.function.Signature.ControlOutput, "after_"+n.Name)
		r.function.ControlRet["after_"+n.Name] = n.Name
	}
	r.sources = append(r.sources, n.Name)
}

var (
	formT = &pb.OpDef_ArgDef{TypeAttr: "T"}
	formU = &pb.OpDef_ArgDef{TypeAttr: "U"}
)

var genericSteps = []func(r *genericRenderer, choice int){
	(*genericRenderer).constant,
	func(r *genericRenderer, _ int) { r.add("NoOp", nil, nil) },
	func(r *genericRenderer, choice int) {
		x := r.find(choice, genericValue.isSingle)
		r.add("Sub", pb.Attrs{"T": r.elementType(x)}, []genericValue{x, r.like(choice/16, x.form)}, x)
	},
	func(r *genericRenderer, choice int) {
		x := r.find(choice, genericValue.isSingle)
		r.add("Cast", pb.Attrs{"SrcT": r.elementType(x), "DstT": r.attr("U")}, []genericValue{x}, r.ofForm(formU))
	},
	(*genericRenderer).sum,
	func(r *genericRenderer, choice int) {
		xs := []genericValue{r.any(choice)}
		all := xs[0]
		if choice >= 128 {
			xs = append(xs, r.any(choice/8))
			all = genericValue{dtypes: slices.Concat(xs[0].dtypes, xs[1].dtypes)}
		}
		r.add("IdentityN", pb.Attrs{"T": r.typeList(all)}, xs, all)
	},
	func(r *genericRenderer, choice int) {
		x, xs := r.find(choice, genericValue.isSingle), r.any(choice/4)
		r.add("around", pb.Attrs{"T": r.elementType(x), "L": r.typeList(xs)}, []genericValue{x, xs, r.like(choice/16, x.form)}, x, xs, x)
	},
	func(r *genericRenderer, choice int) {
		x := r.like(choice, formT)
		r.add("PartitionedCall", pb.Attrs{"f": pb.FuncAttr(r.nestedRef(x, choice/64)), "Tin": r.typeList(x), "Tout": r.typeList(x)}, []genericValue{x}, x)
	},
	func(r *genericRenderer, choice int) {
		x, index := r.like(choice, formT), r.ofForm(&pb.OpDef_ArgDef{Type: spec.Int32})
		r.add("Const", pb.Attrs{"dtype": pb.TypeAttr(spec.Int32), "value": pb.TensorAttr(spec.Scalar(int32(choice / 128)).Proto())}, nil, index)
		branches := pb.ListAttr(&pb.AttrValue_ListValue{Func: []*pb.NameAttrList{r.nestedRef(x, 0), r.nestedRef(x, 1)}})
		r.add("Case", pb.Attrs{"branches": branches, "Tin": r.typeList(x), "Tout": r.typeList(x)}, []genericValue{r.values[len(r.values)-1], x}, x)
	},
	(*genericRenderer).omitTypeAttr,
}

// omitTypeAttr adds a node whose output or input gets its dtype from the default of an attr.
func (r *genericRenderer) omitTypeAttr(choice int) {
	x, index := r.find(choice, genericValue.isSingle), r.ofForm(&pb.OpDef_ArgDef{Type: spec.Int32})
	attrs := pb.Attrs{"T": r.elementType(x)}
	if choice < 128 {
		r.add("Size", attrs, []genericValue{x}, index)
		return
	}
	scalars := len(r.values)
	noSizes := pb.TensorAttr(spec.NewTensor([]int{0}, []int32{}).Proto())
	r.add("Const", pb.Attrs{"dtype": pb.TypeAttr(spec.Int32), "value": noSizes}, nil, index)
	shape := r.values[len(r.values)-1]
	r.values = r.values[:scalars] // no other step takes a vector
	r.add("Reshape", attrs, []genericValue{x, shape}, x)
}

func (r *genericRenderer) constant(int) {
	r.add("Const", pb.Attrs{"dtype": r.attr("T"), "value": r.attr("v")}, nil, r.ofForm(formT))
}

// sum fills one list input with a whole list, or with that and a tensor more.
func (r *genericRenderer) sum(choice int) {
	xs := []genericValue{r.find(choice, func(v genericValue) bool { return v.form.GetNumberAttr() != "" })}
	count := pb.IntAttr(len(xs[0].dtypes) + 1)
	if choice >= 128 || xs[0].isSingle() {
		xs = slices.Insert(xs, choice/64%2, r.like(choice/4, xs[0].form))
	} else {
		count = r.attr("N")
	}
	total := r.ofForm(&pb.OpDef_ArgDef{Type: xs[0].form.Type, TypeAttr: xs[0].form.TypeAttr})
	r.add("AddN", pb.Attrs{"N": count, "T": r.elementType(total)}, xs, total)
}

// nestedRef names a function of x whose placeholders lie at this depth.
func (r *genericRenderer) nestedRef(x genericValue, depth int) *pb.NameAttrList {
	if depth == 0 {
		return &pb.NameAttrList{Name: r.signatureOf("minus").Name, Attr: pb.Attrs{"T": r.attr("T"), "k": r.attr("v")}}
	}
	return &pb.NameAttrList{Name: r.signatureOf("twice").Name, Attr: pb.Attrs{"T": r.attr("T"), "L": r.typeList(x), "g": pb.FuncAttr(r.nestedRef(x, depth/2))}}
}

// signatureOf puts a callee into the library when it is first named.
func (r *genericRenderer) signatureOf(op string) *pb.OpDef {
	f := findCallee(op)
	if f == nil {
		return ops.Lookup(op).Def
	}
	if !slices.Contains(r.callees, f) {
		r.callees = append(r.callees, f)
	}
	return f.Signature
}

func findCallee(name string) *pb.FunctionDef {
	for _, f := range genericCallees.Function {
		if f.Signature.Name == name {
			return f
		}
	}
	return nil
}

var genericCallees = func() *pb.FunctionDefLibrary {
	const text = `
	function {
	  signature {
	    name: "minus" attr {name: "T" type: "type"} attr {name: "k" type: "tensor"}
	    input_arg {name: "x" type_attr: "T"} output_arg {name: "y" type_attr: "T"}
	  }
	  node_def {name: "c" op: "Const" attr {key: "dtype" value {placeholder: "T"}} attr {key: "value" value {placeholder: "k"}}}
	  node_def {name: "d" op: "Sub" input: ["x", "c:output:0"] attr {key: "T" value {placeholder: "T"}}}
	  ret {key: "y" value: "d:z:0"}
	}
	function {
	  signature {
	    name: "twice" attr {name: "T" type: "type"} attr {name: "L" type: "list(type)"} attr {name: "g" type: "func"}
	    input_arg {name: "x" type_attr: "T"} output_arg {name: "y" type_attr: "T"}
	  }
	  node_def {name: "a" op: "PartitionedCall" input: "x" attr {key: "f" value {placeholder: "g"}}
	    attr {key: "Tin" value {placeholder: "L"}} attr {key: "Tout" value {placeholder: "L"}}}
	  node_def {name: "b" op: "PartitionedCall" input: "a:output" attr {key: "f" value {placeholder: "g"}}
	    attr {key: "Tin" value {placeholder: "L"}} attr {key: "Tout" value {placeholder: "L"}}}
	  ret {key: "y" value: "b:output"}
	}
	function {
	  signature {
	    name: "around" attr {name: "T" type: "type"} attr {name: "L" type: "list(type)"}
	    attr {name: "unused" type: "int" default_value {i: 7}}
	    input_arg {name: "a" type_attr: "T"} input_arg {name: "xs" type_list_attr: "L"} input_arg {name: "b" type_attr: "T"}
	    output_arg {name: "first" type_attr: "T"} output_arg {name: "ys" type_list_attr: "L"} output_arg {name: "last" type_attr: "T"}
	  }
	  node_def {name: "same" op: "IdentityN" input: "xs" attr {key: "T" value {placeholder: "L"}}}
	  node_def {name: "neg" op: "Neg" input: "a" attr {key: "T" value {placeholder: "T"}}}
	  ret {key: "first" value: "b"} ret {key: "ys" value: "same:output"} ret {key: "last" value: "neg:y:0"}
	}`
	library := &pb.FunctionDefLibrary{}
	if err := prototext.Unmarshal([]byte(text), library); err != nil {
		panic(err)
	}
	return library
}()
