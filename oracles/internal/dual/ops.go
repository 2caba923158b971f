package dual

import (
	"maps"
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var one = constant(1)

var unary = map[string]func(x number) number{
	"Identity": func(x number) number { return x }, "StopGradient": frozen,
	"ZerosLike": func(number) number { return constant(0) }, "OnesLike": func(number) number { return one },
	"Square": square, "Exp": exp, "Log": log, "Sin": sin, "Cos": cos, "Sigmoid": sigmoid, "Tanh": tanh,
	"Reciprocal": inverse,
	"Erf":        erf,
	"Neg":        func(x number) number { return scaled(x, -1) },
	"Log1p":      func(x number) number { return log(add(x, one)) },
	"Sqrt":       func(x number) number { return pow(x, constant(0.5)) },
	"Rsqrt":      func(x number) number { return pow(x, constant(-0.5)) },
	"Abs":        absolute,
	"Expm1":      expm1,
	"Erfc":       func(x number) number { return sub(one, erf(x)) },
	"Relu6":      func(x number) number { return bySign(x, belowSix(x, x, constant(6)), constant(0)) },
	"Elu":        func(x number) number { return bySign(x, x, expm1(x)) },
	"Selu": func(x number) number {
		return bySign(x, scaled(x, arith.SeluScale), scaled(expm1(x), arith.SeluDepth))
	},
	"Softplus": func(x number) number { return log(add(exp(x), one)) },
	"Softsign": func(x number) number { return div(x, add(absolute(x), one)) },
	"Relu":     func(x number) number { return bySign(x, x, constant(0)) },
	"Sign":     func(x number) number { return bySign(x, one, constant(-1)) },
	"Floor":    func(x number) number { return stepped(x, math.Floor) },
}

func erf(x number) number {
	slope := scaled(exp(scaled(square(x), -1)), 2/math.SqrtPi).value
	return chain(x, x.value.through(math.Erf(x.value.mid), slope.mid), slope, slope.times(x.value).scaled(-2))
}

func remainder(round func(float64) float64) func(x, y number) number {
	return func(x, y number) number { return sub(x, mul(y, stepped(div(x, y), round))) }
}

var binary = map[string]func(x, y number) number{
	"Add": add, "AddV2": add, "BiasAdd": add, "Sub": sub, "Mul": mul, "MulNoNan": mul, "Div": div, "RealDiv": div, "DivNoNan": div,
	"Pow": pow, "Maximum": maximum, "Minimum": minimum,
	"FloorMod": remainder(math.Floor), "Mod": remainder(math.Trunc), "TruncateMod": remainder(math.Trunc),
	"SquaredDifference": func(x, y number) number { return square(sub(x, y)) },
	"Less":              func(x, y number) number { return bySign(sub(y, x), one, constant(0)) },
	"GreaterEqual":      func(x, y number) number { return bySign(sub(x, y), one, constant(0)) },

	"TanhGrad":       func(y, dy number) number { return mul(dy, sub(one, square(y))) },
	"SigmoidGrad":    func(y, dy number) number { return mul(dy, sub(y, square(y))) },
	"SqrtGrad":       func(y, dy number) number { return scaled(div(dy, y), 0.5) },
	"RsqrtGrad":      func(y, dy number) number { return scaled(mul(mul(dy, y), square(y)), -0.5) },
	"ReciprocalGrad": func(y, dy number) number { return scaled(mul(dy, square(y)), -1) },
	"ReluGrad":       func(dy, x number) number { return bySign(x, dy, constant(0)) },
	"Relu6Grad":      func(dy, x number) number { return bySign(x, belowSix(x, dy, constant(0)), constant(0)) },
	"EluGrad":        func(dy, y number) number { return bySign(y, dy, mul(dy, add(y, one))) },
	"SoftplusGrad":   func(dy, x number) number { return mul(dy, sigmoid(x)) },
	"SoftsignGrad":   func(dy, x number) number { return div(dy, square(add(absolute(x), one))) },
	"SeluGrad": func(dy, y number) number {
		return mul(dy, bySign(y, constant(arith.SeluScale), add(y, constant(arith.SeluDepth))))
	},
}

func fold(start number, f func(x, y number) number) func([]number) number {
	return func(terms []number) number {
		result := start
		for _, term := range terms {
			result = f(result, term)
		}
		return result
	}
}

var sum = fold(constant(0), add)

func mean(terms []number) number { return div(sum(terms), constant(float64(len(terms)))) }

// extreme is undefined where another term ties with the one that wins.
func extreme(sign float64) func([]number) number {
	return func(terms []number) number {
		terms = append(slices.Clip(terms), constant(-sign*math.MaxFloat32), constant(-sign*math.MaxFloat32))
		slices.SortFunc(terms, func(x, y number) int { return int(math.Copysign(1, sign*(y.value.mid-x.value.mid))) })
		return bySign(scaled(sub(terms[0], terms[1]), sign), terms[0], undefined)
	}
}

var reductions = map[string]func(terms []number) number{
	"Sum": sum, "Prod": fold(one, mul), "Max": extreme(1), "Min": extreme(-1),
	"Mean": mean,
}

func applyOp(op *pb.NameAttrList, in []value) ([]value, error) {
	switch {
	case op.Name == "Const":
		t, err := spec.TensorFromProto(op.Attr["value"].GetTensor())
		return []value{constants(t)}, err
	case op.Name == "Cast":
		return []value{{dtype: op.Attr["DstT"].GetType(), shape: in[0].shape, elements: in[0].elements}}, nil
	case op.Name == "Identity":
		return in, nil
	case in[0].dtype == spec.Bool && len(in) == 1:
		out, err := compute(op, spec.Bool, in[0].plain)
		return []value{constants(out[0])}, err
	case unary[op.Name] != nil:
		return []value{in[0].mapped(unary[op.Name])}, nil
	case op.Name == "PadV2": // whose border is a constant, as in TensorFlow
		return move(op, []value{in[0], in[1], in[2].mapped(frozen)})
	case optable.Of(op.Name).Family == optable.Moving:
		return move(op, in)
	}
	return applyFormula(op, in)
}

// applyFormula has the op's own kernel refuse what is invalid, and give the results that are constants.
func applyFormula(op *pb.NameAttrList, in []value) ([]value, error) {
	dtype := in[max(0, slices.IndexFunc(in, func(v value) bool { return v.plain.IsDead() }))].dtype
	likes, err := compute(op, dtype, each(len(in), func(i int) spec.Tensor { return in[i].current(dtype) })...)
	if err != nil {
		return nil, err
	}
	results := each(len(likes), func(i int) value { return constants(likes[i]) })
	if layer := layers[op.Name]; layer != nil {
		for i, elements := range layer(op, in, likes) {
			results[i].elements = elements
		}
		return results, nil
	}
	elements := elementsOf(op, in, likes[0])
	if likes[0].DType() != spec.Bool {
		results[0].elements = elements
		return results, nil
	}
	if slices.ContainsFunc(elements, func(x number) bool { return !x.isWithin(1) }) {
		return nil, errUndecided
	}
	truths := each(len(elements), func(i int) bool { return elements[i].value.mid != 0 })
	return []value{constants(spec.NewTensor(likes[0].Shape(), truths))}, nil
}

// current returns v as a tensor, with its floats in a dtype.
func (v value) current(dtype spec.DType) spec.Tensor {
	if !v.plain.IsDead() {
		return v.plain
	}
	v.dtype = dtype
	return v.tensor(func(i int) float64 { return v.elements[i].value.mid })
}

// stretched returns the elements of v, broadcast to a shape.
func (v value) stretched(shape []int) []number {
	sources := spread(broadcasting, v.shape, shape)
	return each(len(sources), func(i int) number { return v.elements[sources[i]] })
}

// move runs the op on serial numbers in place of the floats.
func move(op *pb.NameAttrList, in []value) ([]value, error) {
	pool, dtype := []number{constant(0)}, spec.Float64
	out, err := compute(op, spec.Int64, each(len(in), func(i int) spec.Tensor {
		if !in[i].plain.IsDead() {
			return in[i].plain
		}
		first := len(pool)
		pool, dtype = append(pool, in[i].elements...), in[i].dtype
		return serials(in[i].shape, first)
	})...)
	if err != nil {
		return nil, err
	}
	return each(len(out), func(i int) value {
		sources := arith.Indices(out[i])
		return value{dtype: dtype, shape: out[i].Shape(), elements: each(len(sources), func(k int) number { return pool[sources[k]] })}
	}), nil
}

func size(shape []int) int {
	count, _ := spec.CountElements(shape) // it is the shape of a tensor
	return count
}

func filled[T spec.Element](shape []int, v T) spec.Tensor {
	return spec.NewTensor(shape, slices.Repeat([]T{v}, size(shape)))
}

func serials(shape []int, first int) spec.Tensor {
	return spec.NewTensor(shape, each(size(shape), func(i int) int64 { return int64(first + i) }))
}

var broadcasting = &pb.NameAttrList{Name: "AddV2"}

// spread returns, for each element of the shape to, the element of the shape from
// that an op which adds puts there. The two must fit.
func spread(adding *pb.NameAttrList, from, to []int) []int {
	out, _ := compute(adding, spec.Int64, filled[int64](to, 0), serials(from, 0))
	return arith.Indices(out[0])
}

// grouped reduces the terms that go to each of count targets. A negative target is none.
func grouped(terms []number, targets []int, count int, reduce func([]number) number) []number {
	groups := make([][]number, count)
	for i, term := range terms {
		if targets[i] >= 0 {
			groups[targets[i]] = append(groups[targets[i]], term)
		}
	}
	return each(count, func(i int) number { return reduce(groups[i]) })
}

// elementsOf computes a valid call, whose result has the shape of like.
func elementsOf(op *pb.NameAttrList, in []value, like spec.Tensor) []number {
	x, count := in[0], like.Size()
	switch f, reduce := binary[op.Name], reductions[op.Name]; {
	case f != nil:
		left, right := spread(broadcasting, x.shape, like.Shape()), pairing(op, in[1].shape, like.Shape())
		return each(count, func(i int) number { return f(x.elements[left[i]], in[1].elements[right[i]]) })
	case reduce != nil:
		keeping := &pb.NameAttrList{Name: op.Name, Attr: maps.Clone(op.Attr)}
		keeping.Attr["keep_dims"] = pb.BoolAttr(true)
		kept, _ := compute(keeping, spec.Int64, filled[int64](x.shape, 0), in[1].plain)
		return grouped(x.elements, spread(broadcasting, kept[0].Shape(), x.shape), count, reduce)
	}
	switch op.Name {
	case "AddN":
		return each(count, func(i int) number { return sum(each(len(in), func(k int) number { return in[k].elements[i] })) })
	case "BiasAddGrad":
		return grouped(x.elements, spread(&pb.NameAttrList{Name: "BiasAdd", Attr: op.Attr}, like.Shape(), x.shape), count, sum)
	case "UnsortedSegmentSum":
		ids, width := arith.Indices(in[1].plain), size(like.Shape()[1:])
		return grouped(x.elements, each(len(x.elements), func(i int) int { return ids[i/width]*width + i%width }), count, sum)
	case "MaxPoolGrad", "MaxPoolGradGrad":
		return routed(op, in, count)
	case "MatMul":
		return matrixProduct(x, op.Attr["transpose_a"].GetB(), in[1], op.Attr["transpose_b"].GetB(), like.Shape())
	case "BatchMatMul", "BatchMatMulV2":
		return matrixProduct(x, op.Attr["adj_x"].GetB(), in[1], op.Attr["adj_y"].GetB(), like.Shape())
	}
	switch p := newProbe(op, in); optable.Of(op.Name).Family {
	case optable.Linear:
		return p.linear(count)
	case optable.Bilinear:
		return p.bilinear(count)
	case optable.Ranking:
		return p.ranking()
	}
	return slices.Repeat([]number{undefined}, max(1, count))
}

// pairing returns the element of a second operand that each element of a result reads.
func pairing(op *pb.NameAttrList, operand, result []int) []int {
	switch {
	case op.Name == "BiasAdd":
		return spread(op, operand, result)
	case optable.Of(op.Name).Family == optable.Paired:
		return spread(broadcasting, result, result)
	}
	return spread(broadcasting, operand, result)
}

func matrixProduct(x value, flipX bool, y value, flipY bool, shape []int) []number {
	// reader returns the element at a position of a batch, and the number of columns.
	reader := func(m value, flipped bool) (at func(batch, row, column int) number, columns int) {
		rank := len(m.shape)
		batches, height, width := spread(broadcasting, m.shape[:rank-2], shape[:len(shape)-2]), m.shape[rank-2], m.shape[rank-1]
		if flipped {
			return func(batch, row, column int) number { return m.elements[(batches[batch]*height+column)*width+row] }, height
		}
		return func(batch, row, column int) number { return m.elements[(batches[batch]*height+row)*width+column] }, width
	}
	left, inner := reader(x, flipX)
	right, columns := reader(y, flipY)
	rows := shape[len(shape)-2]
	return each(size(shape), func(i int) number {
		batch, row, column := i/columns/rows, i/columns%rows, i%columns
		return sum(each(inner, func(k int) number { return mul(left(batch, row, k), right(batch, k, column)) }))
	})
}
