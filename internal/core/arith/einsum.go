package arith

import (
	"context"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
)

// Ellipsis stands, among the subscripts of an Einsum, for the axes that have no letter.
const Ellipsis = "..."

// Subscripts splits the equation of an Einsum. It returns false unless that has one arrow.
func Subscripts(equation string) (operands []string, result string, ok bool) {
	left, result, ok := strings.Cut(equation, "->")
	return strings.Split(left, ","), result, ok && !strings.Contains(result, "->")
}

// A label names an axis: by a letter or, if negative, by its place from the end of the ellipsis.
type label int

// labelsOf returns a label for each axis, given how many the ellipsis stands for.
func labelsOf(subscripts string, unnamed int) (labels []label) {
	before, after, hasEllipsis := strings.Cut(subscripts, Ellipsis)
	for _, letter := range []byte(before) {
		labels = append(labels, label(letter))
	}
	for place := unnamed; place > 0 && hasEllipsis; place-- {
		labels = append(labels, label(-place))
	}
	for _, letter := range []byte(after) {
		labels = append(labels, label(letter))
	}
	return labels
}

// A contraction is an equation, applied to operands.
type contraction struct {
	operands [][]label
	result   []label
	sizes    map[label]int
}

func newContraction(equation string, in []spec.Tensor) (c contraction, err error) {
	operands, result, ok := Subscripts(equation)
	hasStrayDot := strings.Contains(strings.ReplaceAll(equation, Ellipsis, ""), ".")
	if !ok || hasStrayDot || len(operands) != len(in) || len(in) > 2 {
		return c, invalidError("%q is not an equation for %d operands", equation, len(in))
	}
	c.sizes = map[label]int{}
	mostUnnamed := 0
	for i, subscripts := range operands {
		shape := in[i].Shape()
		unnamed := len(shape) - len(labelsOf(subscripts, 0))
		labels := labelsOf(subscripts, unnamed)
		if len(labels) != len(shape) || !c.measure(labels, shape) {
			return c, invalidError("shape %v does not fit %q in the equation %q", shape, subscripts, equation)
		}
		c.operands, mostUnnamed = append(c.operands, labels), max(mostUnnamed, unnamed)
	}
	c.result = labelsOf(result, mostUnnamed)
	isUnknown := func(l label) bool { _, isKnown := c.sizes[l]; return !isKnown }
	if slices.ContainsFunc(c.result, isUnknown) || mostUnnamed > 0 && !strings.Contains(result, Ellipsis) {
		return c, invalidError("the result of %q does not suit its operands", equation)
	}
	return c, nil
}

// measure notes the size of each label, and reports whether they agree. Only unnamed axes broadcast.
func (c contraction) measure(labels []label, shape []int) bool {
	for axis, l := range labels {
		switch size, isKnown := c.sizes[l]; {
		case !isKnown || l < 0 && size == 1:
			c.sizes[l] = shape[axis]
		case size != shape[axis] && (l >= 0 || shape[axis] != 1):
			return false
		}
	}
	return true
}

func (c contraction) shapeOf(labels []label) []int {
	shape := make([]int, len(labels))
	for axis, l := range labels {
		shape[axis] = c.sizes[l]
	}
	return shape
}

// viewOf walks a tensor in the order of some distinct labels. One that the tensor repeats takes its diagonal.
func (c contraction) viewOf(shape []int, labels, order []label) view {
	whole, v := wholeView(shape), view{shape: c.shapeOf(order), strides: make([]int, len(order))}
	for axis, l := range labels {
		if shape[axis] != 1 {
			v.strides[slices.Index(order, l)] += whole.strides[axis]
		}
	}
	return v
}

// distinct returns those labels of the lists that are wanted, each once.
func distinct(wanted func(label) bool, lists ...[]label) (labels []label) {
	for _, l := range slices.Concat(lists...) {
		if wanted(l) && !slices.Contains(labels, l) {
			labels = append(labels, l)
		}
	}
	return labels
}

func einsum[T spec.Number](attrs Attrs) *Kernel {
	equation := string(attrs.Attr("equation").GetS())
	return stoppable(func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
		c, err := newContraction(equation, in)
		if err != nil {
			return spec.Dead, err
		}
		shape := c.shapeOf(c.result)
		s, err := allocating(in[0].DType(), shape)
		if err != nil {
			return spec.Dead, err
		}
		if volume(shape, false) == 0 || slices.ContainsFunc(in, func(x spec.Tensor) bool { return x.Size() == 0 }) {
			return s.zeros(shape), nil
		}
		if len(in) == 1 {
			in, c.operands = []spec.Tensor{in[0], spec.Scalar[T](1)}, append(c.operands, nil)
		}
		product, order, err := contract[T](ctx, c, in[0], in[1])
		if err != nil {
			return spec.Dead, err
		}
		if slices.Equal(order, c.result) {
			return reshaped(product, shape), nil
		}
		return s.put(product, c.viewOf(shape, c.result, order).offsets(), shape), nil
	})
}

// contract computes a batch of matrix products, and returns the labels of their elements in order.
func contract[T spec.Number](ctx context.Context, c contraction, x, y spec.Tensor) (spec.Tensor, []label, error) {
	left, right := c.operands[0], c.operands[1]
	labelsIn := func(inLeft, inRight, inResult bool) []label {
		return distinct(func(l label) bool {
			return slices.Contains(left, l) == inLeft && slices.Contains(right, l) == inRight &&
				slices.Contains(c.result, l) == inResult
		}, c.result, left, right)
	}
	batch, inner := labelsIn(true, true, true), labelsIn(true, true, false)
	rows, columns := labelsIn(true, false, true), labelsIn(false, true, true)
	a, err := arranged[T](c, x, left, batch, rows, inner, labelsIn(true, false, false))
	if err != nil {
		return spec.Dead, nil, err
	}
	b, err := arranged[T](c, y, right, batch, inner, columns, labelsIn(false, true, false))
	if err != nil {
		return spec.Dead, nil, err
	}
	product, err := multiplyBatches(ctx, a, b)
	return product, slices.Concat(batch, rows, columns), err
}

// arranged returns an operand as a batch of matrices, summed over the labels that it alone has.
func arranged[T spec.Number](
	c contraction, x spec.Tensor, labels, batch, rows, columns, summed []label,
) (matrices[T], error) {
	order := slices.Concat(batch, rows, columns, summed)
	if _, err := spec.CountElements(c.shapeOf(order)); err != nil {
		return matrices[T]{}, err
	}
	if !slices.Equal(order, labels) || !slices.Equal(c.shapeOf(order), x.Shape()) {
		x = c.viewOf(x.Shape(), labels, order).read(x)
	}
	count := func(labels []label) int { return volume(c.shapeOf(labels), false) }
	shape := []int{count(batch), count(rows), count(columns)}
	if len(summed) > 0 {
		x, _ = reduce(reshaped(x, append(shape, count(summed))), []int{3}, false, 0, plus[T]) // the axis exists
	}
	return asMatrices[T](reshaped(x, shape), false), nil
}
