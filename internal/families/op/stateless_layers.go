package op

// The operands of the layers of neural networks.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// leaky adds the attr of LeakyRelu and its gradient.
func leaky(draw func(*drawer) []Input) func(*drawer) []Input {
	return func(d *drawer) []Input {
		d.set("alpha", pb.FloatAttr(dice.Pick[float32](d.Dice, 0.25, 0.2, 0, 1, 2, -0.5)))
		return draw(d)
	}
}

// aroundSix spreads floats to both sides of where Relu6 ends.
func aroundSix(draw func(*drawer) []Input) func(*drawer) []Input {
	return recoded(draw, func(code int) int {
		return cmp.Or(map[int]int{6: 23, 7: 25, 8: 26, -7: 24}[code], code)
	})
}

// distinct draws data in which no two elements tie.
func (d *drawer) distinct(shape ...int) Input {
	count := literal.Size(shape)
	codes := lists.Map(d.Permutation(count), func(rank int) int { return rank - count/2 })
	return Input{DType: d.dtype, shape: shape, codes: codes}
}

// resultOf computes an op, with the attrs so far. It gives a dead tensor if that fails.
func (d *drawer) resultOf(op string, inputs ...Input) (result spec.Tensor) {
	if kernel, err := arith.New(op, NewCall(op, d.attrs, inputs...)); err == nil {
		result, _ = kernel.Apply(lists.Map(inputs, Input.Tensor))
	}
	return result
}

// A sliding says which attrs an op with windows can take.
type sliding struct{ dilates, padsExplicitly, hasOneStride bool }

const imageRank = 4

// slide draws the attrs of such an op, a window, and an image that the window fits.
func (d *drawer) slide(can sliding, channels int) (image, window []int) {
	window = d.box(2)
	strides, dilations := []int{d.side(), d.side()}, []int{1, 1}
	if can.hasOneStride {
		strides[1] = strides[0]
	}
	if can.dilates && d.OneIn(3) {
		dilations = d.list(2, func() int { return d.Between(1, 2) })
		d.setInts("dilations", 1, dilations[0], dilations[1], 1)
	}
	given, isGiven := d.takeGiven(imageRank, imageRank)
	for axis := 0; isGiven && axis < len(window); axis++ {
		window[axis] = min(window[axis], (given[1+axis]-1)/dilations[axis]+1)
	}
	d.setInts("strides", 1, strides[0], strides[1], 1)
	d.setText("data_format", "NHWC")
	d.setText("padding", "VALID", "SAME")
	if can.padsExplicitly && d.OneIn(4) {
		d.setText("padding", "EXPLICIT")
		d.setInts("explicit_paddings",
			0, 0, d.Below(window[0]), d.Below(window[0]), d.Below(window[1]), d.Below(window[1]), 0, 0)
	}
	reach := func(axis int) int { return (window[axis]-1)*dilations[axis] + 1 + d.Below(3) }
	if isGiven {
		return given, window
	}
	return []int{dice.Pick(d.Dice, 1, 1, 2), reach(0), reach(1), channels}, window
}

// convolving draws the operands of a convolution or of one of its gradients.
func convolving(op string) func(*drawer) []Input {
	forward, wanted, _ := strings.Cut(op, "Backprop")
	isDepthwise := forward != "Conv2D"
	return func(d *drawer) []Input {
		inputs, outputs, groups := d.Between(1, 2), d.Between(1, 2), 1
		// On a CPU, TensorFlow has dilations and groups in Conv2D alone, and not in its gradients.
		isGeneral := op == "Conv2D" && !d.needsGradient
		d.setInts("dilations", 1, 1, 1, 1)
		if !isDepthwise {
			d.flag("use_cudnn_on_gpu")
		}
		if isGeneral && d.OneIn(4) {
			groups = 2
		}
		can := sliding{dilates: isGeneral, padsExplicitly: true, hasOneStride: isDepthwise}
		shape, window := d.slide(can, groups*inputs)
		if shape[3] > 2*groups { // as only a given image has
			outputs = dice.Pick(d.Dice, outputs, 3, 9)
		}
		image, filter := d.data(shape...), d.data(window[0], window[1], shape[3]/groups, groups*outputs)
		if wanted == "" {
			return []Input{image, filter}
		}
		dy := d.data(d.resultOf(forward, image, filter).Shape()...)
		if wanted == "Input" {
			return []Input{int32s(image.shape...), filter, dy}
		}
		return []Input{image, int32s(filter.shape...), dy}
	}
}

func (d *drawer) poolShape(can sliding) []int {
	image, window := d.slide(can, dice.Pick(d.Dice, 1, 1, 2))
	d.setInts("ksize", 1, window[0], window[1], 1)
	return image
}

func (d *drawer) avgPool() []Input { return []Input{d.data(d.poolShape(sliding{})...)} }

func (d *drawer) avgPoolGrad() []Input {
	image := d.avgPool()[0]
	return []Input{int32s(image.shape...), d.data(d.resultOf("AvgPool", image).Shape()...)}
}

func (d *drawer) maxPool() []Input {
	return []Input{d.distinct(d.poolShape(sliding{padsExplicitly: true})...)}
}

// maxPooled draws an image, and returns it with its maxima.
func (d *drawer) maxPooled(can sliding) (image, maxima Input) {
	image = d.distinct(d.poolShape(can)...)
	codes := d.resultOf("MaxPool", indexInput(spec.Int32, image.shape, image.codes))
	return image, Input{DType: d.dtype, shape: codes.Shape(), codes: arith.Indices(codes)}
}

func (d *drawer) maxPoolGrad() []Input {
	image, maxima := d.maxPooled(sliding{padsExplicitly: true})
	return []Input{image, maxima, d.data(maxima.shape...)}
}

func (d *drawer) maxPoolGradGrad() []Input {
	image, maxima := d.maxPooled(sliding{})
	return []Input{image, maxima, d.data(image.shape...)}
}

func (d *drawer) batchNorm() []Input {
	format := dice.Pick(d.Dice, "NHWC", "NCHW", "NHWC", "NDHWC", "NCDHW")
	d.setText("data_format", format)
	d.set("epsilon", pb.FloatAttr(dice.Pick[float32](d.Dice, 0.25, 0.001, 1)))
	d.set("exponential_avg_factor", pb.FloatAttr(dice.Pick[float32](d.Dice, 1, 0.25)))
	d.flag("is_training")
	shape := d.givenOr(len(format), len(format), func() []int {
		return d.list(len(format), func() int { return d.Between(1, 2) })
	})
	channels := shape[strings.Index(format, "C")]
	return slices.Concat([]Input{d.data(shape...)}, d.alike(3, []int{channels}), []Input{d.fraction(channels)})
}

// crossEntropy draws labels whose rows are probability distributions, as the op asks.
func (d *drawer) crossEntropy() []Input {
	const quarters = 4
	shape := d.givenOr(2, 2, func() []int { return d.box(2) })
	labels := Input{DType: d.dtype, shape: shape, codes: make([]int, literal.Size(shape))}
	for i := range shape[0] * quarters {
		labels.codes[i/quarters*shape[1]+d.Below(shape[1])]++
	}
	return []Input{d.data(shape...), labels}
}

func (d *drawer) sparseCrossEntropy() []Input {
	shape := d.givenOr(2, 2, func() []int { return []int{d.size(), d.side()} })
	return []Input{d.data(shape...), d.positions(d.index, shape[:1], 0, shape[1])}
}

func (d *drawer) einsum() []Input {
	const letters = "ijkl"
	sizes, batch := d.list(len(letters), d.size), d.list(dice.Pick(d.Dice, 0, 0, 1, 2), d.side)
	given, isGiven := d.takeGiven(1, len(letters))
	if isGiven {
		batch = nil
	}
	var operands []string
	var inputs []Input
	for range dice.Pick(d.Dice, 2, 2, 2, 1) {
		picked := d.Permutation(len(letters))[:d.Below(4)]
		if len(picked) > 1 && d.OneIn(8) {
			picked[0] = picked[1]
		}
		if isGiven && inputs == nil {
			picked = d.Permutation(len(letters))[:len(given)]
			for axis, at := range picked {
				sizes[at] = given[axis]
			}
		}
		subscripts := string(lists.Map(picked, func(at int) byte { return letters[at] }))
		shape := lists.Map(picked, func(at int) int { return sizes[at] })
		if at := d.Below(len(picked) + 1); len(batch) > 0 && !d.OneIn(4) {
			subscripts = subscripts[:at] + arith.Ellipsis + subscripts[at:]
			shape = slices.Insert(shape, at, d.narrowed(batch)...)
		}
		operands, inputs = append(operands, subscripts), append(inputs, d.data(shape...))
	}
	left, result := strings.Join(operands, ","), ""
	parts := append(strings.Split(letters, ""), arith.Ellipsis)
	for _, at := range d.Permutation(len(parts)) {
		if strings.Contains(left, parts[at]) && (parts[at] == arith.Ellipsis || !d.OneIn(3)) {
			result += parts[at]
		}
	}
	d.setText("equation", left+"->"+result)
	return inputs
}

// suppression draws so many operands of NonMaxSuppression.
func suppression(operands int, mayPad bool) func(*drawer) []Input {
	return func(d *drawer) []Input {
		if mayPad {
			d.flag("pad_to_max_output_size")
		}
		count := d.Below(7)
		boxes := Input{DType: d.dtype, shape: []int{count, 4}, codes: d.list(4*count, func() int { return d.Below(4) })}
		return []Input{
			boxes, d.distinct(count), int32Input(d.Below(7)), d.quarters(dice.Pick(d.Dice, 1, 2, 0, 4)),
			d.quarters(d.Between(-4, 1)), d.quarters(dice.Pick(d.Dice, 0, 2)),
		}[:operands]
	}
}

func (d *drawer) topK() []Input {
	d.set("sorted", pb.BoolAttr(true))
	d.set("index_type", pb.TypeAttr(d.dtypeAmong(spec.Int32, spec.Int32, spec.Int64, spec.Int16)))
	shape := d.shape(1)
	return []Input{d.data(shape...), d.scalar(d.Below(shape[len(shape)-1] + 1))}
}

func (d *drawer) cumsum() []Input {
	d.flag("exclusive")
	d.flag("reverse")
	shape := d.shape(1)
	_, axis := d.axis(len(shape))
	return []Input{d.data(shape...), d.scalar(axis)}
}

func (d *drawer) oneHot() []Input {
	shape, depth := d.list(d.Below(3), d.size), d.size()
	d.set("axis", pb.IntAttr(d.axisAttr(d.Between(-1, len(shape)))))
	indices := d.positions(d.dtypeAmong(append([]spec.DType{spec.Uint8}, optable.Indices...)...), shape, -1, depth+1)
	return []Input{indices, int32Input(depth), d.data(), d.data()}
}
