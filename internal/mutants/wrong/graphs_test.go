package wrong_test

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// witnesses has, by the name of each fault, a graph that it gets wrong and the right answer.
var witnesses = map[string]func(b *builder){
	"twins-ignore-flags": func(b *builder) {
		x := b.feed(vector(1, 2))
		b.want(b.op("Sum", x, b.number(0)), scalar(3))
		b.want(b.with(pb.Attrs{"keep_dims": pb.BoolAttr(true)}, "Sum", x, b.number(0)), vector(3))
	},
	"twins-ignore-integers": func(b *builder) {
		x := b.feed(vector(1, 2))
		b.want(b.op("Pack", x, x), matrix(2, 1, 2, 1, 2))
		b.want(b.with(pb.Attrs{"axis": pb.IntAttr(1)}, "Pack", x, x), matrix(2, 1, 1, 2, 2))
	},
	"reads-merge-across-calls": func(b *builder) {
		v, assigned := b.variable(scalar(1))
		addOne := func(b *builder, args []ref) []ref {
			b.op("AssignAddVariableOp", args[0], b.number(1))
			return args
		}
		called := b.call(addOne, v, after(b.read(v, assigned)))[0]
		b.want(b.read(v, called), scalar(2))
	},

	"division-leaves-loop": func(b *builder) {
		divide := func(b *builder, v []ref) []ref { return []ref{b.op("FloorDiv", b.number(6), v[1]), v[1]} }
		b.want(b.while(firstIs("Less", 0), divide, b.number(0), b.feed(scalar(0)))[0], scalar(0))
	},
	"look-up-leaves-loop": func(b *builder) {
		enter := func(x ref, isConstant bool) ref {
			attrs := pb.Attrs{"frame_name": pb.StringAttr("f"), "is_constant": pb.BoolAttr(isConstant)}
			return b.with(attrs, "Enter", x)
		}
		empty, zero := enter(b.feed(vector()), true), enter(b.number(0), true)
		start := enter(b.number(0), false)
		i := b.op("Merge", start, start)
		merge := b.nodes[len(b.nodes)-1]
		ways := b.outputs(nil, "Switch", i, b.op("LoopCond", b.op("Less", i, zero)))
		item := b.op("GatherV2", empty, zero, zero, after(b.op("Identity", ways[1])))
		merge.Input[1] = b.op("NextIteration", item).name
		b.want(b.op("Exit", ways[0]), scalar(0))
	},
	"cheap-branches-both-run": func(b *builder) {
		reshape := func(b *builder, args []ref) []ref { return []ref{b.op("Reshape", args[0], b.vector(2, 2))} }
		b.want(b.cond(reshape, unchanged, b.feed(spec.Scalar(false)), b.feed(vector(7)))[0], vector(7))
	},

	"adding-zeros-keeps-shape": func(b *builder) {
		b.want(b.op("AddV2", b.feed(vector(7)), b.vector(0, 0)), vector(7, 7))
	},
	"unit-factor-keeps-rank": func(b *builder) {
		b.want(b.op("Mul", b.feed(vector(1, 2)), b.constant(matrix(1, -1))), matrix(1, -1, -2))
	},
	"scale-folds-into-weights": func(b *builder) {
		x, weights := b.feed(matrix(1, 1, 1)), b.constant(matrix(2, 1, 2, 3, 4))
		product := b.with(pb.Attrs{"transpose_b": pb.BoolAttr(true)}, "MatMul", x, weights)
		b.want(b.op("Mul", product, b.vector(1, 10)), matrix(1, 3, 70))
	},
	"scale-crosses-convolution": func(b *builder) {
		pixel := []int{1, 1, 1, 2}
		attrs := pb.Attrs{
			"strides": pb.ListAttr(&pb.AttrValue_ListValue{I: []int64{1, 1, 1, 1}}),
			"padding": pb.StringAttr("VALID"),
		}
		scaled := b.op("Mul", b.feed(array(pixel, 1, 1)), b.vector(1, 10))
		b.want(b.with(attrs, "Conv2D", scaled, b.constant(array([]int{1, 1, 2, 2}, 1, 2, 3, 4))), array(pixel, 31, 42))
	},
	"arg-max-skips-steps": func(b *builder) {
		b.want(b.op("ArgMax", b.op("Sign", b.feed(vector(1, 2))), b.number(0)), spec.Scalar[int64](0))
	},
	"casts-merge-by-width": func(b *builder) {
		whole := b.with(typed("DstT", spec.Int32), "Cast", b.feed(spec.Scalar[float32](1.5)))
		b.want(b.with(typed("DstT", spec.Float64), "Cast", whole), spec.Scalar(1.0))
	},
	"transposes-compose-backwards": func(b *builder) {
		first := b.op("Transpose", b.feed(array([]int{2, 1, 1}, 1, 2)), b.vector(1, 0, 2))
		b.want(b.op("Transpose", first, b.vector(0, 2, 1)), array([]int{1, 1, 2}, 1, 2))
	},
	"whole-slice-is-dropped": func(b *builder) {
		b.want(b.op("StridedSlice", b.feed(vector(1, 2)), b.vector(-1), b.vector(-3), b.vector(-1)), vector(2, 1))
	},
	"pads-share-outer-fill": func(b *builder) {
		margin := b.constant(matrix(1, 1, 0))
		b.want(b.op("PadV2", b.op("Pad", b.feed(vector(1)), margin), margin, b.number(9)), vector(9, 0, 1))
	},

	"folding-prunes-update": func(b *builder) {
		v, assigned := b.variable(scalar(1))
		added := b.op("AssignAddVariableOp", v, b.number(1), after(assigned))
		zero := b.op("ZerosLike", b.op("Identity", b.number(5), after(added)))
		b.want(b.with(typed("dtype", spec.Int32), "ReadVariableOp", v, after(assigned), after(zero)), scalar(2))
	},
	"fetch-bypasses-feed": func(b *builder) {
		x := b.feedAt(b.op("Neg", b.number(1)), scalar(7))
		b.want(x, scalar(7))
		b.want(b.op("Neg", x), scalar(-7))
	},

	"strides-miss-inclusive-bound": func(b *builder) {
		b.want(b.while(firstIs("LessEqual", 4), counting(2), b.number(0))[0], scalar(6))
	},
	"descent-rounds-down": func(b *builder) {
		b.want(b.while(firstIs("Greater", 0), counting(-2), b.feed(scalar(3)))[0], scalar(-1))
	},
	"rotated-loop-runs-once": func(b *builder) {
		b.want(b.while(firstIs("Less", 2), counting(1), b.feed(scalar(3)))[0], scalar(3))
	},
	"unrolling-ignores-break": func(b *builder) {
		cond := both(firstIs("Less", 5), firstIs("NotEqual", 2))
		b.want(b.while(cond, counting(1), b.number(0))[0], scalar(2))
	},
	"unrolling-loses-remainder": func(b *builder) {
		b.want(b.while(firstIs("Less", 33), counting(1), b.number(0))[0], scalar(33))
	},
	"maximum-iterations-is-ignored": func(b *builder) {
		cond := func(b *builder, v []ref) []ref {
			return []ref{b.op("LogicalAnd", b.op("Less", v[0], v[1]), b.op("Less", v[2], b.number(5)))}
		}
		step := func(b *builder, v []ref) []ref { return append(counting(1)(b, v[:2]), counting(1)(b, v[2:])...) }
		b.want(b.while(cond, step, b.number(0), b.number(2), b.number(0))[2], scalar(2))
	},

	"column-is-read-as-row": func(b *builder) {
		step := func(b *builder, v []ref) []ref {
			return counting(1)(b, []ref{v[0], b.op("GatherV2", v[2], v[0], b.number(1)), v[2]})
		}
		x := b.feed(matrix(2, 1, 2, 3, 4))
		b.want(b.while(firstIs("Less", 2), step, b.number(0), b.vector(0, 0), x)[1], vector(2, 4))
	},
	"backward-loop-fills-forwards": func(b *builder) {
		step := func(b *builder, v []ref) []ref {
			return counting(-1)(b, []ref{v[0], b.op("TensorListSetItem", v[1], v[0], b.op("Pack", v[0]))})
		}
		list := b.while(firstIs("GreaterEqual", 0), step, b.number(1), b.list(2))[1]
		b.want(b.onList("TensorListStack", list, b.number(-1)), matrix(2, 0, 1))
	},

	"empty-stack-loses-item-shape": func(b *builder) {
		b.want(b.onList("TensorListStack", b.list(0), b.vector(3)), array([]int{0, 3}))
	},
	"optionals-carry-only-floats": func(b *builder) {
		wrap := func(b *builder, args []ref) []ref { return []ref{b.op("OptionalFromValue", args[0])} }
		optional := b.cond(wrap, wrap, b.feed(spec.Scalar(true)), b.number(7))[0]
		attrs := pb.Attrs{"output_types": pb.TypesAttr(spec.Int32), "output_shapes": shapes(pb.NewShape())}
		b.want(b.with(attrs, "OptionalGetValue", optional), scalar(7))
	},
	"variable-keeps-roomy-buffer": func(b *builder) {
		v, assigned := b.variable(vector(1, 2))
		b.want(b.read(v, b.op("AssignVariableOp", v, b.vector(3), after(assigned))), vector(3))
	},

	"loop-keeps-entry-shape": func(b *builder) {
		grow := func(b *builder, v []ref) []ref {
			return counting(1)(b, []ref{v[0], b.op("ConcatV2", v[1], v[1], b.number(0))})
		}
		b.want(b.while(firstIs("Less", 1), grow, b.number(0), b.constant(matrix(1, 7)))[1], matrix(2, 7, 7))
		b.last()["output_shapes"] = shapes(pb.NewShape(), pb.NewShape(-1, 1))
	},
	"unknown-dimension-never-stretches": func(b *builder) {
		x := b.feed(vector(1))
		b.last()["shape"] = pb.ShapeAttr(pb.NewShape(-1))
		b.want(b.op("AddV2", x, b.vector(1, 2)), vector(2, 3))
	},

	"fetched-buffer-is-reused": func(b *builder) {
		x := b.feed(filled(9, 1))
		b.want(x, filled(9, 1))
		b.want(b.op("Neg", x), filled(9, -1))
	},
	"viewed-buffer-is-reused": func(b *builder) {
		x := b.feed(vector(1, 2))
		b.want(b.op("AddV2", b.op("Neg", b.op("ExpandDims", x, b.number(0))), x), matrix(1, 0, 0))
	},
	"listed-buffer-is-reused": func(b *builder) {
		list := b.op("TensorListPushBack", b.list(0), b.feed(vector(1, 2)))
		negated := b.op("Neg", b.onList("TensorListGetItem", list, b.number(0), b.number(-1)))
		b.want(b.onList("TensorListStack", list, b.number(-1), after(negated)), matrix(1, 1, 2))
	},

	"high-rank-broadcast-tiles": func(b *builder) {
		shape := []int{1, 1, 2, 2}
		b.want(b.op("Mul", b.feed(array(shape, 1, 1, 1, 1)), b.feed(matrix(2, 1, 2))), array(shape, 1, 1, 2, 2))
	},
	"ninth-operand-wraps": func(b *builder) {
		b.want(b.op("AddN", append(slices.Repeat([]ref{b.number(1)}, 8), b.number(2))...), scalar(10))
	},
	"long-sum-loses-tail": func(b *builder) {
		b.want(b.op("Sum", b.feed(filled(257, 1)), b.number(0)), scalar(257))
	},
	"shards-start-over": func(b *builder) {
		doubled := b.op("Mul", b.op("Range", b.number(0), b.number(4097), b.number(1)), b.number(2))
		b.want(b.op("Max", doubled, b.number(0)), scalar(8192))
	},

	"shapes-of-first-run-stay": func(b *builder) {
		b.want(b.op("Size", b.feed(vector(7), vector(7, 7))), scalar(1), scalar(2))
	},
	"indices-of-first-run-stay": func(b *builder) {
		b.want(b.op("GatherV2", b.vector(7, 8), b.feed(scalar(0), scalar(1)), b.number(0)), scalar(7), scalar(8))
	},
	"failed-run-leaves-feeds": func(b *builder) {
		quotient := b.op("FloorDiv", b.feed(vector(2), vector(4)), b.feed(scalar(0), scalar(1)))
		b.want(quotient, spec.Dead, vector(4))
	},
}

func scalar(v int32) spec.Tensor { return spec.Scalar(v) }

func vector(values ...int32) spec.Tensor { return spec.Vector(values...) }

func filled(size int, v int32) spec.Tensor { return vector(slices.Repeat([]int32{v}, size)...) }

func matrix(rows int, values ...int32) spec.Tensor {
	return array([]int{rows, len(values) / rows}, values...)
}

func array(shape []int, values ...int32) spec.Tensor { return spec.NewTensor(shape, values) }

func unchanged(_ *builder, args []ref) []ref { return args }

// firstIs compares a loop's first variable with a bound.
func firstIs(comparison string, bound int32) body {
	return func(b *builder, v []ref) []ref { return []ref{b.op(comparison, v[0], b.number(bound))} }
}

func both(first, second body) body {
	return func(b *builder, v []ref) []ref { return []ref{b.op("LogicalAnd", first(b, v)[0], second(b, v)[0])} }
}

// counting moves a loop's first variable, and leaves the others.
func counting(step int32) body {
	return func(b *builder, v []ref) []ref { return append([]ref{b.op("AddV2", v[0], b.number(step))}, v[1:]...) }
}

func (b *builder) variable(initial spec.Tensor) (handle, assigned ref) {
	attrs := typed("dtype", spec.Int32)
	attrs["shape"] = pb.ShapeAttr(&pb.TensorShapeProto{UnknownRank: true})
	handle = b.with(attrs, "VarHandleOp")
	return handle, b.op("AssignVariableOp", handle, b.constant(initial))
}

func (b *builder) read(handle, earlier ref) ref {
	return b.with(typed("dtype", spec.Int32), "ReadVariableOp", handle, after(earlier))
}

func (b *builder) list(length int32) ref {
	return b.onList("TensorListReserve", b.number(-1), b.number(length))
}

func (b *builder) onList(op string, in ...ref) ref {
	return b.with(typed("element_dtype", spec.Int32), op, in...)
}
