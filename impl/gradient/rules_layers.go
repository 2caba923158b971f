package gradient

// The rules of the layers of neural networks.

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// like adds a node with those of n's attrs that it shares, but for its dtypes.
func (b *builder) like(n forward, op string, in ...tensor) tensor {
	attrs := pb.Attrs{}
	for _, attr := range ops.Lookup(op).Attrs {
		if value := n.attrs[attr.Def.Name]; value != nil && attr.Kind != ops.Type {
			attrs[attr.Def.Name] = value
		}
	}
	return b.node(op, attrs, in...)[0]
}

// onFloats gives integers no gradient, where the ops that a rule needs do not take them.
func onFloats(differentiate rule) rule {
	return func(b *builder, n forward) []tensor {
		if !isFloat(n.out[0].dtype) {
			return nil
		}
		return differentiate(b, n)
	}
}

// throughSoftmax returns the gradient of logits, given their softmax and its gradient.
func (b *builder) throughSoftmax(y, dy tensor) tensor {
	return b.mul(y, b.op("Sub", dy, b.sumOfRows(b.mul(dy, y))))
}

func (b *builder) sumOfRows(x tensor) tensor { return b.reduceKeeping("Sum", x, b.integer(-1)) }

func (b *builder) column(x tensor) tensor { return b.op("ExpandDims", x, b.integer(-1)) }

// ofActivationGrad is the rule of a kernel that multiplies a gradient by a slope, which its second
// operand gives. curvature, unless it is nil, returns the derivative of that slope.
func ofActivationGrad(curvature func(b *builder, x tensor) tensor) rule {
	return func(b *builder, n forward) []tensor {
		gradients := []tensor{b.like(n, n.op, n.dy[0], n.in[1])}
		if curvature != nil {
			gradients = append(gradients, b.mul(n.dy[0], n.in[0], curvature(b, n.in[1])))
		}
		return gradients
	}
}

var layerRules = map[string]rule{
	"Relu6 Elu Selu": func(b *builder, n forward) []tensor { return []tensor{b.op(n.op+"Grad", n.dy[0], n.out[0])} },
	"LeakyRelu Softplus Softsign": func(b *builder, n forward) []tensor {
		return []tensor{b.like(n, n.op+"Grad", n.dy[0], n.in[0])}
	},
	"Relu6Grad LeakyReluGrad": ofActivationGrad(nil),
	"EluGrad SeluGrad": ofActivationGrad(func(b *builder, y tensor) tensor {
		return b.cast(b.op("Less", y, b.number(0, y)), y.dtype)
	}),
	"SoftplusGrad": ofActivationGrad(func(b *builder, x tensor) tensor {
		return b.mul(b.op("Sigmoid", x), b.op("Sigmoid", b.op("Neg", x)))
	}),
	"SoftsignGrad": ofActivationGrad(func(b *builder, x tensor) tensor {
		distance := b.op("AddV2", b.op("Abs", x), b.number(1, x))
		return b.op("Div", minusTwice(b, b.op("Sign", x)), b.mul(distance, distance, distance))
	}),

	"Softmax": unary(func(b *builder, _, y, dy tensor) tensor { return b.throughSoftmax(y, dy) }),
	"LogSoftmax": unary(func(b *builder, _, y, dy tensor) tensor {
		return b.op("Sub", dy, b.mul(b.sumOfRows(dy), b.op("Exp", y)))
	}),
	"SoftmaxCrossEntropyWithLogits": crossEntropy,
	"SparseSoftmaxCrossEntropyWithLogits": func(b *builder, n forward) []tensor {
		ofBackprop := b.throughSoftmax(b.op("Softmax", n.in[0]), n.dy[1])
		return []tensor{b.op("AddV2", b.mul(b.column(n.dy[0]), n.out[1]), ofBackprop)}
	},

	"Conv2D Conv2DBackpropInput Conv2DBackpropFilter": onFloats(convolution),

	"DepthwiseConv2dNative DepthwiseConv2dNativeBackpropInput DepthwiseConv2dNativeBackpropFilter": convolution,
	"AvgPool": func(b *builder, n forward) []tensor {
		return []tensor{b.like(n, "AvgPoolGrad", b.shape(n.in[0]), n.dy[0])}
	},
	"AvgPoolGrad": func(b *builder, n forward) []tensor { return []tensor{1: b.like(n, "AvgPool", n.dy[0])} },
	"MaxPool": func(b *builder, n forward) []tensor {
		return []tensor{b.like(n, "MaxPoolGrad", n.in[0], n.out[0], n.dy[0])}
	},
	"MaxPoolGrad": onFloats(ofMaxPoolGrad),
	"MaxPoolGradGrad": func(b *builder, n forward) []tensor {
		return []tensor{2: b.like(n, "MaxPoolGrad", n.in[0], n.in[1], n.dy[0])}
	},
	"FusedBatchNormV3": batchNorm,
}

// crossEntropy gives the labels no gradient by way of the second output, as TensorFlow does.
func crossEntropy(b *builder, n forward) []tensor {
	shape, dLoss := b.shape(n.dy[1]), b.column(n.dy[0])
	logits, labels := b.op("BroadcastTo", n.in[0], shape), b.op("BroadcastTo", n.in[1], shape)
	probabilities := b.op("Softmax", logits)
	ofLoss := b.mul(dLoss, b.op("Sub", b.mul(probabilities, b.sumOfRows(labels)), labels))
	return []tensor{
		b.sumTo(b.op("AddV2", ofLoss, b.throughSoftmax(probabilities, n.dy[1])), n.in[0]),
		b.sumTo(b.op("Neg", b.mul(dLoss, b.op("LogSoftmax", logits))), n.in[1]),
	}
}

// convolution is the rule of all three ops of a convolution. Each gives one of image, filter and result
// from the other two, and its gradients are the other two ops, with its own gradient in that place.
func convolution(b *builder, n forward) []tensor {
	suffixes := []string{"BackpropInput", "BackpropFilter", ""}
	own := slices.IndexFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(n.op, suffix) })
	parts := append(slices.Clone(n.in), none)[:len(suffixes)]
	parts[own] = n.dy[0]
	gradients := make([]tensor, len(n.in))
	for wanted := range gradients {
		if wanted == own {
			continue
		}
		in := slices.Clone(parts)
		if suffixes[wanted] == "" {
			in = in[:wanted]
		} else {
			in[wanted] = b.shape(in[wanted])
		}
		gradients[wanted] = b.like(n, strings.TrimSuffix(n.op, suffixes[own])+suffixes[wanted], in...)
	}
	return gradients
}

// ofMaxPoolGrad pads its operands itself where the padding is explicit, which MaxPoolGradGrad does not take.
func ofMaxPoolGrad(b *builder, n forward) []tensor {
	image, ddx, attrs := n.in[0], n.dy[0], n.only("ksize", "strides", "padding", "data_format")
	if widths := n.attrs["explicit_paddings"].GetList().GetI(); len(widths) > 0 && len(widths)%2 == 0 {
		paddings := b.constant(spec.NewTensor([]int{len(widths) / 2, 2}, widths))
		image = b.op("PadV2", image, paddings, b.cast(b.real(math.Inf(-1)), image.dtype))
		ddx, attrs["padding"] = b.op("Pad", ddx, paddings), pb.StringAttr("VALID")
	}
	return []tensor{2: b.node("MaxPoolGradGrad", attrs, image, n.in[1], ddx)[0]}
}

// batchNorm treats the statistics that the op is given, and those that it gives, as constants, as TensorFlow does.
func batchNorm(b *builder, n forward) []tensor {
	format := pb.Attrs{"data_format": pb.StringAttr("NHWC")}
	if strings.HasPrefix(string(n.attrs["data_format"].GetS()), "NC") {
		format["data_format"] = pb.StringAttr("NCHW")
	}
	scale := n.in[1]
	x, dy := b.cast(n.in[0], scale.dtype), b.cast(n.dy[0], scale.dtype)
	zeros := b.op("ZerosLike", x)
	spread := func(perChannel tensor) tensor { return b.node("BiasAdd", format, zeros, perChannel)[0] }
	total := func(t tensor) tensor { return b.node("BiasAddGrad", format, t)[0] }
	mean := func(t tensor) tensor { return spread(b.op("Div", total(t), b.cast(b.termsOf(x, scale), x.dtype))) }

	isTraining := n.attrs["is_training"].GetB()
	var centred, variance tensor
	if isTraining {
		centred = b.op("Sub", x, mean(x))
		variance = mean(b.op("Square", centred))
	} else {
		centred = b.op("Sub", x, spread(b.op("StopGradient", n.in[3])))
		variance = spread(b.op("StopGradient", n.in[4]))
	}
	slope := b.op("Rsqrt", b.op("AddV2", variance, b.cast(b.real(float64(n.attrs["epsilon"].GetF())), x.dtype)))
	standard, dStandard := b.mul(centred, slope), dy
	if isTraining {
		dStandard = b.op("Sub", b.op("Sub", dy, mean(dy)), b.mul(standard, mean(b.mul(dy, standard))))
	}
	return []tensor{b.cast(b.mul(dStandard, slope, spread(scale)), n.in[0].dtype), total(b.mul(dy, standard)), total(dy)}
}
