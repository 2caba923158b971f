package arith

import (
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

// The constants of Selu, which is SeluScale times x above zero and SeluDepth times e^x-1 below.
const (
	SeluScale = 1.0507009873554804934193349852946
	SeluDepth = 1.7580993408473768599402175208123
)

func registerActivations[T spec.Float]() {
	for op, f := range map[string]func(float64) float64{
		"Elu":      func(x float64) float64 { return exponentialUnit(x, 1, 1) },
		"Selu":     func(x float64) float64 { return exponentialUnit(x, SeluScale, SeluDepth) },
		"Softplus": func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) },
	} {
		register[T](op, "T", fixed(costlyUnary(func(x T) T { return T(f(float64(x))) })))
	}
	distance := func(x T) T { return 1 + max(x, -x) }
	for op, kernel := range map[string]Kernel{
		"Softsign":     unary(func(x T) T { return x / distance(x) }),
		"SoftsignGrad": sameShape(binary(func(dy, x T) T { return dy / (distance(x) * distance(x)) })),
		"SoftplusGrad": sameShape(binary(func(dy, x T) T { return dy / T(1+math.Exp(float64(-x))) })),
		"EluGrad":      exponentialUnitGrad[T](1, 1),
		"SeluGrad":     exponentialUnitGrad[T](SeluScale, SeluDepth),
		"Softmax":      {Unary: rowwise(softmax[T])},
		"LogSoftmax":   {Unary: rowwise(logSoftmax[T])},

		"SoftmaxCrossEntropyWithLogits":       {Many: crossEntropy[T]},
		"SparseSoftmaxCrossEntropyWithLogits": {Many: sparseCrossEntropy[T]},
	} {
		register[T](op, "T", fixed(kernel))
	}
	register[T]("LeakyRelu", "T", func(attrs Attrs) *Kernel {
		leak := leaking[T](attrs)
		return new(unary(func(x T) T { return leak(x, x) }))
	})
	register[T]("LeakyReluGrad", "T", func(attrs Attrs) *Kernel { return new(sameShape(binary(leaking[T](attrs)))) })
}

func exponentialUnit(x, scale, depth float64) float64 {
	if x < 0 {
		return depth * math.Expm1(x)
	}
	return scale * x
}

func exponentialUnitGrad[T spec.Float](scale, depth T) Kernel {
	return sameShape(binary(func(dy, y T) T {
		if y < 0 {
			return dy * (y + depth)
		}
		return dy * scale
	}))
}

// leaking returns the function that scales a value down unless x is positive.
func leaking[T spec.Float](attrs Attrs) func(value, x T) T {
	alpha := T(attrs.Attr("alpha").GetF())
	return func(value, x T) T {
		if x > 0 {
			return value
		}
		return value * alpha
	}
}

func relu6Grad[T spec.Number](dy, x T) T {
	if 0 < x && x < 6 {
		return dy
	}
	return dy * 0
}

// rowwise applies f, in place, to a copy of each row along the last axis.
func rowwise[T spec.Float](f func(row []T)) func(spec.Tensor) (spec.Tensor, error) {
	return func(x spec.Tensor) (spec.Tensor, error) {
		if x.IsScalar() {
			return invalid("needs at least a vector")
		}
		out := slices.Clone(spec.Values[T](x))
		for row := range slices.Chunk(out, max(1, x.Shape()[len(x.Shape())-1])) {
			f(row)
		}
		return spec.NewTensor(x.Shape(), out), nil
	}
}

func softmax[T spec.Float](row []T) {
	largest, sum := slices.Max(row), T(0)
	for i, v := range row {
		row[i] = T(math.Exp(float64(v - largest)))
		sum += row[i]
	}
	for i := range row {
		row[i] /= sum
	}
}

func logSoftmax[T spec.Float](row []T) {
	largest, sum := slices.Max(row), 0.0
	for _, v := range row {
		sum += math.Exp(float64(v - largest))
	}
	logarithm := T(math.Log(sum))
	for i, v := range row {
		row[i] = v - largest - logarithm
	}
}

// crossEntropy gives the loss of each row, and the softmax less the labels.
func crossEntropy[T spec.Float](in []spec.Tensor) ([]spec.Tensor, error) {
	shape, ok := broadcastShape(in[0].Shape(), in[1].Shape())
	if !ok || len(shape) != 2 {
		return nil, invalidError("shapes %v and %v do not broadcast to a matrix", in[0].Shape(), in[1].Shape())
	}
	logits, err := stretched(in[0], shape)
	if err != nil {
		return nil, err
	}
	labels, _ := stretched(in[1], shape) // the shape has been counted
	weights := spec.Values[T](labels)
	return lossAndBackprop(logits, func(row int, logarithms, backprop []T) T {
		loss := 0.0
		for class, weight := range weights[row*shape[1]:][:shape[1]] {
			loss -= float64(weight) * float64(logarithms[class])
			backprop[class] -= weight
		}
		return T(loss)
	})
}

func sparseCrossEntropy[T spec.Float](in []spec.Tensor) ([]spec.Tensor, error) {
	shape, classes := in[0].Shape(), Indices(in[1])
	if len(shape) != 2 || shape[1] == 0 || !slices.Equal(in[1].Shape(), shape[:1]) {
		return nil, invalidError("needs a matrix and a label for each row, not shapes %v and %v", shape, in[1].Shape())
	}
	if at := slices.IndexFunc(classes, func(class int) bool { return class < 0 || class >= shape[1] }); at >= 0 {
		return nil, invalidError("there is no class %d among %d", classes[at], shape[1])
	}
	return lossAndBackprop(in[0], func(row int, logarithms, backprop []T) T {
		backprop[classes[row]]--
		return -logarithms[classes[row]]
	})
}

// lossAndBackprop gives lossOf each row's log softmax, and its softmax to take the labels from.
func lossAndBackprop[T spec.Float](
	logits spec.Tensor, lossOf func(row int, logarithms, backprop []T) T,
) ([]spec.Tensor, error) {
	rows, err := spec.CountElements(logits.Shape()[:1])
	if err != nil {
		return nil, err
	}
	width := logits.Shape()[1]
	losses, backprop, logarithms := make([]T, rows), slices.Clone(spec.Values[T](logits)), []T(nil)
	for row := 0; row < rows && width > 0; row++ {
		own := backprop[row*width:][:width]
		logarithms = append(logarithms[:0], own...)
		logSoftmax(logarithms)
		softmax(own)
		losses[row] = lossOf(row, logarithms, own)
	}
	return []spec.Tensor{spec.Vector(losses...), spec.NewTensor(logits.Shape(), backprop)}, nil
}
