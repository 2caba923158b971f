package dual

// The formulas of the layers of neural networks.

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func expm1(x number) number { return sub(exp(x), one) }

func absolute(x number) number { return bySign(x, x, scaled(x, -1)) }

func belowSix(x, ifBelow, ifAbove number) number {
	return bySign(sub(x, constant(6)), ifAbove, ifBelow)
}

func leaky(op *pb.NameAttrList, value, x number) number {
	return bySign(x, value, scaled(value, float64(op.Attr["alpha"].GetF())))
}

// An outputsOf computes the floats of each output of a valid call, given its results on other floats.
// Those that it leaves out are constants.
type outputsOf func(op *pb.NameAttrList, in []value, likes []spec.Tensor) [][]number

var layers = map[string]outputsOf{
	"Softmax":    alongRows(softmax),
	"LogSoftmax": alongRows(logSoftmax),
	"LeakyRelu": func(op *pb.NameAttrList, in []value, _ []spec.Tensor) [][]number {
		return [][]number{in[0].mapped(func(x number) number { return leaky(op, x, x) }).elements}
	},
	"LeakyReluGrad": func(op *pb.NameAttrList, in []value, likes []spec.Tensor) [][]number {
		dy, x := in[0].elements, in[1].elements
		return [][]number{each(likes[0].Size(), func(i int) number { return leaky(op, dy[i], x[i]) })}
	},
	"SoftmaxCrossEntropyWithLogits": func(_ *pb.NameAttrList, in []value, likes []spec.Tensor) [][]number {
		shape := likes[1].Shape()
		return crossEntropy(in[0].stretched(shape), in[1].stretched(shape), shape)
	},
	"SparseSoftmaxCrossEntropyWithLogits": func(_ *pb.NameAttrList, in []value, _ []spec.Tensor) [][]number {
		labels := make([]number, len(in[0].elements))
		for row, class := range arith.Indices(in[1].plain) {
			labels[row*in[0].shape[1]+class] = one
		}
		return crossEntropy(in[0].elements, labels, in[0].shape)
	},
	"FusedBatchNormV3": batchNorm,
}

func alongRows(f func(row []number) []number) outputsOf {
	return func(_ *pb.NameAttrList, in []value, _ []spec.Tensor) [][]number {
		var out []number
		for row := range slices.Chunk(in[0].elements, max(1, in[0].shape[len(in[0].shape)-1])) {
			out = append(out, f(row)...)
		}
		return [][]number{out}
	}
}

func softmax(row []number) []number {
	powers := each(len(row), func(i int) number { return exp(row[i]) })
	total := sum(powers)
	return each(len(row), func(i int) number { return div(powers[i], total) })
}

func logSoftmax(row []number) []number {
	total := log(sum(each(len(row), func(i int) number { return exp(row[i]) })))
	return each(len(row), func(i int) number { return sub(row[i], total) })
}

// crossEntropy is defined for labels that sum to one. They are constants in its second output.
func crossEntropy(logits, labels []number, shape []int) [][]number {
	var losses, backprop []number
	for row := range shape[0] {
		x, weights := logits[row*shape[1]:][:shape[1]], labels[row*shape[1]:][:shape[1]]
		logarithms, loss := logSoftmax(x), constant(0)
		for class, probability := range softmax(x) {
			loss = sub(loss, mul(weights[class], logarithms[class]))
			backprop = append(backprop, sub(probability, frozen(weights[class])))
		}
		if math.Abs(sum(weights).value.mid-1) > margin {
			loss = undefined
		}
		losses = append(losses, loss)
	}
	return [][]number{losses, backprop}
}

// batchNorm takes the statistics that it is given for constants.
func batchNorm(op *pb.NameAttrList, in []value, _ []spec.Tensor) [][]number {
	x, scale, offset := in[0].elements, in[1].elements, in[2].elements
	adding := &pb.NameAttrList{Name: "BiasAdd"}
	if strings.HasPrefix(string(op.Attr["data_format"].GetS()), "NC") {
		adding.Attr = pb.Attrs{"data_format": pb.StringAttr("NCHW")}
	}
	channels := spread(adding, in[1].shape, in[0].shape)
	means, variances := in[3].mapped(frozen).elements, in[4].mapped(frozen).elements
	if op.Attr["is_training"].GetB() {
		means = grouped(x, channels, len(scale), mean)
		squares := each(len(x), func(i int) number { return square(sub(x[i], means[channels[i]])) })
		variances = grouped(squares, channels, len(scale), mean)
	}
	epsilon := constant(float64(op.Attr["epsilon"].GetF()))
	return [][]number{each(len(x), func(i int) number {
		c := channels[i]
		standard := mul(sub(x[i], means[c]), pow(add(variances[c], epsilon), constant(-0.5)))
		return add(mul(standard, scale[c]), offset[c])
	})}
}
