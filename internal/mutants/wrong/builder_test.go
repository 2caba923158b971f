package wrong_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A builder writes a graph or a function's body, and works out the attrs that follow from operands.
type builder struct {
	nodes   []*pb.NodeDef
	library *pb.FunctionDefLibrary
	isBody  bool

	feeds, fetches []binding
}

// A binding has a tensor for each run. Dead stands for the result of a run that must fail.
type binding struct {
	name   string
	values []spec.Tensor
}

// A ref is an output, or without a dtype a control input.
type ref struct {
	node, name string
	dtype      spec.DType
}

func after(r ref) ref { return ref{name: "^" + r.node} }

// A body gives a function's results.
type body func(b *builder, args []ref) []ref

func (b *builder) want(r ref, values ...spec.Tensor) {
	b.fetches = append(b.fetches, binding{r.name, values})
}

func (b *builder) feedAt(r ref, values ...spec.Tensor) ref {
	b.feeds = append(b.feeds, binding{r.name, values})
	return r
}

func (b *builder) feed(values ...spec.Tensor) ref {
	return b.feedAt(b.with(typed("dtype", values[0].DType()), "Placeholder"), values...)
}

func (b *builder) constant(t spec.Tensor) ref {
	return b.with(pb.Attrs{"dtype": pb.TypeAttr(t.DType()), "value": pb.TensorAttr(t.Proto())}, "Const")
}

func (b *builder) number(v int32) ref { return b.constant(spec.Scalar(v)) }

func (b *builder) vector(values ...int32) ref { return b.constant(spec.Vector(values...)) }

func (b *builder) op(op string, in ...ref) ref { return b.with(nil, op, in...) }

func (b *builder) with(attrs pb.Attrs, op string, in ...ref) ref {
	return b.outputs(attrs, op, in...)[0]
}

// outputs adds a node. The last that it returns stands for the node itself.
func (b *builder) outputs(attrs pb.Attrs, op string, in ...ref) (out []ref) {
	signature := ops.Lookup(op)
	n := &pb.NodeDef{Name: fmt.Sprint("n", len(b.nodes)), Op: op, Attr: inferred(signature, in)}
	maps.Copy(n.Attr, attrs)
	for _, r := range in {
		n.Input = append(n.Input, r.name)
	}
	b.nodes = append(b.nodes, n)
	var values []*pb.AttrValue
	for _, attr := range signature.Attrs {
		values = append(values, signature.Value(n.Attr, attr.Def.GetName()))
	}
	for _, arg := range signature.Outputs {
		dtypes, _ := arg.AppendTypes(nil, values) // importing the graph reports what is amiss
		for i, dtype := range dtypes {
			name := spec.TensorName(n.Name, len(out))
			if b.isBody {
				name = fmt.Sprintf("%s:%s:%d", n.Name, arg.Name, i)
			}
			out = append(out, ref{n.Name, name, dtype})
		}
	}
	return append(out, ref{node: n.Name})
}

// inferred returns the attrs that give the dtypes and the number of operands. At most one argument is a list.
func inferred(signature *ops.Signature, in []ref) pb.Attrs {
	attrs, dtypes := pb.Attrs{}, dtypesOf(in)
	set := func(position int, value *pb.AttrValue) {
		if position != ops.None {
			attrs[signature.Attrs[position].Def.GetName()] = value
		}
	}
	listLength := len(dtypes) - len(signature.Inputs) + 1
	for _, arg := range signature.Inputs {
		count := 1
		if arg.NumberAttr != ops.None || arg.TypeListAttr != ops.None {
			count = listLength
		}
		set(arg.TypeAttr, pb.TypeAttr(dtypes[0]))
		set(arg.NumberAttr, pb.IntAttr(count))
		set(arg.TypeListAttr, pb.TypesAttr(dtypes[:count]...))
		dtypes = dtypes[count:]
	}
	return attrs
}

func dtypesOf(refs []ref) (dtypes []spec.DType) {
	for _, r := range refs {
		if r.dtype != 0 {
			dtypes = append(dtypes, r.dtype)
		}
	}
	return dtypes
}

// function defines one that takes the dtypes of these operands, and returns attrs that name it and its results' dtypes.
func (b *builder) function(write body, operands []ref) (name, resultTypes *pb.AttrValue) {
	f := &pb.FunctionDef{Signature: &pb.OpDef{IsStateful: true}, Ret: map[string]string{}}
	var args []ref
	for i, dtype := range dtypesOf(operands) {
		name := fmt.Sprint("arg", i)
		args = append(args, ref{name, name, dtype})
		f.Signature.InputArg = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: name, Type: dtype})
	}
	inner := &builder{library: b.library, isBody: true}
	results := write(inner, args)
	for i, result := range results {
		name := fmt.Sprint("result", i)
		f.Ret[name] = result.name
		f.Signature.OutputArg = append(f.Signature.OutputArg, &pb.OpDef_ArgDef{Name: name, Type: result.dtype})
	}
	f.Signature.Name, f.NodeDef = fmt.Sprint("F", len(b.library.Function)), inner.nodes
	b.library.Function = append(b.library.Function, f)
	return pb.FuncAttr(&pb.NameAttrList{Name: f.Signature.Name}), pb.TypesAttr(dtypesOf(results)...)
}

func (b *builder) call(f body, in ...ref) []ref {
	attrs := pb.Attrs{}
	attrs["f"], attrs["Tout"] = b.function(f, in)
	return b.outputs(attrs, "StatefulPartitionedCall", in...)
}

func (b *builder) cond(then, otherwise body, predicate ref, in ...ref) []ref {
	attrs := pb.Attrs{}
	attrs["then_branch"], attrs["Tout"] = b.function(then, in)
	attrs["else_branch"], _ = b.function(otherwise, in)
	return b.outputs(attrs, "If", slices.Concat([]ref{predicate}, in)...)
}

func (b *builder) while(cond, step body, in ...ref) []ref {
	attrs := pb.Attrs{}
	attrs["cond"], _ = b.function(cond, in)
	attrs["body"], _ = b.function(step, in)
	return b.outputs(attrs, "While", in...)
}

// last returns the attrs of the node that was added last.
func (b *builder) last() pb.Attrs { return b.nodes[len(b.nodes)-1].Attr }

func typed(attr string, dtype spec.DType) pb.Attrs { return pb.Attrs{attr: pb.TypeAttr(dtype)} }

func shapes(of ...*pb.TensorShapeProto) *pb.AttrValue {
	return pb.ListAttr(&pb.AttrValue_ListValue{Shape: of})
}
