package main

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A builder writes the nodes of a graph or of a function's body. Unless they say
// otherwise, its tensors are float32.
type builder struct {
	*rand.Rand
	library    *pb.FunctionDefLibrary
	nodes      []*pb.NodeDef
	size       int // how many nodes are wanted, with those of the functions made here
	inCallees  int
	inFunction bool
	float      *pb.AttrValue // a placeholder in a function that has the attr T
	isScoped   bool          // nodes get long names and a device
}

func (b *builder) room() int { return b.size - len(b.nodes) - b.inCallees }

func (b *builder) last() *pb.NodeDef { return b.nodes[len(b.nodes)-1] }

// add writes a node and returns its first output.
func (b *builder) add(op string, attrs pb.Attrs, inputs ...string) string {
	n := &pb.NodeDef{Name: "n" + strconv.Itoa(len(b.nodes)), Op: op, Attr: attrs, Input: inputs}
	if at := len(b.nodes); b.isScoped {
		n.Name = fmt.Sprintf("model/encoder/block_%d/self_attention/layer_normalization_%d/moments/%s_%d", at/500, at/20, op, at)
		n.Device = "/job:localhost/replica:0/task:0/device:CPU:0"
	}
	b.nodes = append(b.nodes, n)
	return b.output(0)
}

// output names a tensor of the last node. In a function it must be in the first output argument.
func (b *builder) output(port int) string {
	n := b.last()
	if !b.inFunction {
		return spec.TensorName(n.Name, port)
	}
	return fmt.Sprintf("%s:%s:%d", n.Name, ops.Lookup(n.Op).Outputs[0].Name, port)
}

func (b *builder) apply(op string, inputs ...string) string {
	return b.add(op, pb.Attrs{"T": b.float}, inputs...)
}

func (b *builder) unary(x string) string { return b.apply(pick(b, "Neg", "Identity"), x) }

func (b *builder) binary(x, y string) string { return b.apply(pick(b, "AddV2", "Sub", "Mul"), x, y) }

func (b *builder) counted(op string, inputs ...string) string {
	return b.add(op, pb.Attrs{"T": b.float, "N": pb.IntAttr(len(inputs))}, inputs...)
}

func (b *builder) constant(value spec.Tensor) string {
	return b.add("Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())})
}

func (b *builder) scalar() string { return b.constant(spec.Scalar(float32(1 + b.IntN(9)))) }

func (b *builder) matrix(side int) string {
	values := make([]float32, side*side)
	for i := range values {
		values[i] = float32(1 + b.IntN(9))
	}
	return b.constant(spec.NewTensor([]int{side, side}, values))
}

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

// define adds a function to the library and returns an attr that names it.
func (b *builder) define(args, results []spec.DType, body func(f *builder, args []string) (results []string)) *pb.AttrValue {
	def := &pb.FunctionDef{Signature: &pb.OpDef{Name: "g" + strconv.Itoa(len(b.library.Function))}, Ret: map[string]string{}}
	b.library.Function = append(b.library.Function, def)
	var names []string
	for i, dtype := range args {
		names = append(names, "x"+strconv.Itoa(i))
		def.Signature.InputArg = append(def.Signature.InputArg, &pb.OpDef_ArgDef{Name: names[i], Type: dtype})
	}
	f := &builder{Rand: b.Rand, library: b.library, inFunction: true, float: pb.TypeAttr(spec.Float32)}
	for i, tensor := range body(f, names) {
		name := "r" + strconv.Itoa(i)
		def.Signature.OutputArg = append(def.Signature.OutputArg, &pb.OpDef_ArgDef{Name: name, Type: results[i]})
		def.Ret[name] = tensor
	}
	def.NodeDef = f.nodes
	b.inCallees += len(f.nodes) + f.inCallees
	return pb.FuncAttr(&pb.NameAttrList{Name: def.Signature.Name})
}

// A part writes nodes that compute something from x, and returns their result.
type part func(b *builder, x string) string

var oneFloat = []spec.DType{spec.Float32}

func (b *builder) function(body part) *pb.AttrValue {
	return b.define(oneFloat, oneFloat, func(f *builder, args []string) []string { return []string{body(f, args[0])} })
}

func (b *builder) call(f *pb.AttrValue, x string) string {
	return b.add("PartitionedCall", pb.Attrs{"Tin": pb.TypesAttr(oneFloat...), "Tout": pb.TypesAttr(oneFloat...), "f": f}, x)
}

func (b *builder) branch(then, otherwise *pb.AttrValue, x string) string {
	return b.add("If", pb.Attrs{
		"Tcond": pb.TypeAttr(spec.Bool), "Tin": pb.TypesAttr(oneFloat...), "Tout": pb.TypesAttr(oneFloat...),
		"then_branch": then, "else_branch": otherwise,
	}, b.apply("LessEqual", x, x), x)
}

// defineLoop returns the attrs of a While that has a counter and then so many
// variables, to each of which it applies step.
func (b *builder) defineLoop(iterations int32, variables int, step part) pb.Attrs {
	types, integer := []spec.DType{spec.Int32}, pb.Attrs{"T": pb.TypeAttr(spec.Int32)}
	for range variables {
		types = append(types, spec.Float32)
	}
	cond := b.define(types, []spec.DType{spec.Bool}, func(f *builder, args []string) []string {
		return []string{f.add("Less", integer, args[0], f.constant(spec.Scalar(iterations)))}
	})
	body := b.define(types, types, func(f *builder, args []string) []string {
		results := []string{f.add("AddV2", integer, args[0], f.constant(spec.Scalar[int32](1)))}
		for _, x := range args[1:] {
			results = append(results, step(f, x))
		}
		return results
	})
	return pb.Attrs{"T": pb.TypesAttr(types...), "cond": cond, "body": body}
}

// loop runs what defineLoop gave with every variable starting at x, and returns the variables.
func (b *builder) loop(attrs pb.Attrs, x string) (variables []string) {
	inputs := []string{b.constant(spec.Scalar[int32](0))}
	for range attrs["T"].GetList().GetType()[1:] {
		inputs = append(inputs, x)
	}
	b.add("While", attrs, inputs...)
	for port := 1; port < len(inputs); port++ {
		variables = append(variables, b.output(port))
	}
	return variables
}
