package gradient

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A tensor is an argument of the function being built, or an output of one of its nodes.
type tensor struct {
	name  string
	dtype spec.DType
}

// none is a gradient that is zero.
var none tensor

func names(tensors []tensor) []string {
	list := make([]string, len(tensors))
	for i, t := range tensors {
		list[i] = t.name
	}
	return list
}

func dtypesOf(tensors []tensor, of func(spec.DType) spec.DType) []spec.DType {
	dtypes := make([]spec.DType, len(tensors))
	for i, t := range tensors {
		dtypes[i] = of(t.dtype)
	}
	return dtypes
}

// gradientType is the dtype of a tensor's gradient. As in TensorFlow, a variable
// is taken to hold float32.
func gradientType(dtype spec.DType) spec.DType {
	if dtype == spec.Resource {
		return spec.Float32
	}
	return dtype
}

func attrValues(signature *ops.Signature, attrs pb.Attrs) []*pb.AttrValue {
	values := make([]*pb.AttrValue, len(signature.Attrs))
	for i := range values {
		if values[i] = attrs[signature.Attrs[i].Def.Name]; values[i] == nil {
			values[i] = signature.Attrs[i].Def.DefaultValue
		}
	}
	return values
}

// tensorsOf names the tensors of args as outputs of a node.
func tensorsOf(node string, args []ops.Arg, values []*pb.AttrValue) (tensors []tensor, err error) {
	var dtypes []spec.DType
	for i := range args {
		if dtypes, err = args[i].AppendTypes(dtypes[:0], values); err != nil {
			return nil, err
		}
		for k, dtype := range dtypes {
			tensors = append(tensors, tensor{node + ":" + args[i].Name + ":" + strconv.Itoa(k), spec.BaseDType(dtype)})
		}
	}
	return tensors, nil
}

// A builder writes a function without attrs. Whether its nodes make sense is
// checked when it is instantiated.
type builder struct {
	def    *pb.FunctionDef
	prefix string // of every name that it makes
	shapes map[tensor]tensor
	typed  map[spec.DType]pb.Attrs // shared by the nodes whose one attr is T
}

func newBuilder(name, prefix string) *builder {
	return &builder{
		def:    &pb.FunctionDef{Signature: &pb.OpDef{Name: name}, Ret: map[string]string{}},
		prefix: prefix, shapes: map[tensor]tensor{}, typed: map[spec.DType]pb.Attrs{},
	}
}

func (b *builder) declare(args ...tensor) {
	for _, arg := range args {
		b.def.Signature.InputArg = append(b.def.Signature.InputArg, &pb.OpDef_ArgDef{Name: arg.name, Type: arg.dtype})
	}
}

// upstreamOf names an argument for the gradient of each output.
func (b *builder) upstreamOf(outputs []tensor) []tensor {
	upstream := make([]tensor, len(outputs))
	for i, output := range outputs {
		upstream[i] = tensor{b.prefix + "dy" + strconv.Itoa(i), gradientType(output.dtype)}
	}
	return upstream
}

func (b *builder) result(t tensor) {
	name := "dx" + strconv.Itoa(len(b.def.Ret))
	b.def.Signature.OutputArg = append(b.def.Signature.OutputArg, &pb.OpDef_ArgDef{Name: name, Type: t.dtype})
	b.def.Ret[name] = t.name
}

// readAmong returns the positions of the tensors that a node or a result reads.
func (b *builder) readAmong(tensors []tensor) (positions []int) {
	read := map[string]bool{}
	for _, name := range b.def.Ret {
		read[name] = true
	}
	for _, n := range b.def.NodeDef {
		for _, name := range n.Input {
			read[name] = true
		}
	}
	for i, t := range tensors {
		if read[t.name] {
			positions = append(positions, i)
		}
	}
	return positions
}

// node adds a node, with attrs and those that follow from its inputs.
func (b *builder) node(op string, attrs pb.Attrs, in ...tensor) []tensor {
	signature := ops.Lookup(op)
	n := &pb.NodeDef{Name: b.prefix + op + "_" + strconv.Itoa(len(b.def.NodeDef)), Op: op, Input: names(in)}
	if len(signature.Attrs) == 1 && signature.Attrs[0].Def.Name == "T" && !signature.Attrs[0].IsList {
		dtype := in[len(in)-1].dtype
		if b.typed[dtype] == nil {
			b.typed[dtype] = pb.Attrs{"T": pb.TypeAttr(dtype)}
		}
		n.Attr = b.typed[dtype]
	} else {
		n.Attr = signature.ImpliedAttrs(dtypesOf(in, spec.BaseDType))
		maps.Copy(n.Attr, attrs)
	}
	b.def.NodeDef = append(b.def.NodeDef, n)
	out, _ := tensorsOf(n.Name, signature.Outputs, attrValues(signature, n.Attr)) // each length is that of a list that exists
	return out
}

func (b *builder) op(op string, in ...tensor) tensor { return b.node(op, nil, in...)[0] }

func (b *builder) mul(x tensor, factors ...tensor) tensor {
	for _, factor := range factors {
		x = b.op("Mul", x, factor)
	}
	return x
}

func (b *builder) cast(x tensor, to spec.DType) tensor {
	if x.dtype == to {
		return x
	}
	return b.node("Cast", pb.Attrs{"DstT": pb.TypeAttr(to)}, x)[0]
}

func (b *builder) constant(value spec.Tensor) tensor {
	return b.node("Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())})[0]
}

func (b *builder) integer(value int32) tensor { return b.constant(spec.Scalar(value)) }
func (b *builder) real(value float64) tensor  { return b.constant(spec.Scalar(value)) }

// number returns a scalar of like's dtype.
func (b *builder) number(value int32, like tensor) tensor {
	return b.cast(b.integer(value), like.dtype)
}

func (b *builder) shape(x tensor) tensor {
	if b.shapes[x] == none {
		b.shapes[x] = b.op("Shape", x)
	}
	return b.shapes[x]
}

func (b *builder) shapedLike(x, like tensor) tensor { return b.op("Reshape", x, b.shape(like)) }

// upTo counts from zero.
func (b *builder) upTo(limit tensor) tensor { return b.op("Range", b.integer(0), limit, b.integer(1)) }

// sumTo undoes the broadcasting of x to the shape of its gradient.
func (b *builder) sumTo(gradient, x tensor) tensor {
	return b.shapedLike(b.op("Sum", gradient, b.op("BroadcastGradientArgs", b.shape(x), b.shape(gradient))), x)
}

// orZeros returns the gradient of x as a tensor that exists.
func (b *builder) orZeros(gradient, x tensor) tensor {
	if gradient != none {
		return gradient
	}
	if x.dtype == spec.Resource {
		x = b.node("ReadVariableOp", pb.Attrs{"dtype": pb.TypeAttr(gradientType(x.dtype))}, x)[0]
	}
	return b.op("ZerosLike", x)
}

// symbolic leaves the gradient of n, which is f, to a node of its own.
func (b *builder) symbolic(f *pb.NameAttrList, n forward) []tensor {
	if len(n.in) == 0 {
		return nil
	}
	return b.node(spec.GradientOp, pb.Attrs{spec.FuncAttr: pb.FuncAttr(f), "Tout": pb.TypesAttr(dtypesOf(n.in, gradientType)...)}, slices.Concat(n.in, n.dy)...)
}
