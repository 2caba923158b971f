package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// broadcast applies f to x and y after stretching both to a common shape.
func broadcast[In, Out spec.Element](x, y spec.Tensor, f func(a, b In) Out) (spec.Tensor, error) {
	shape, ok := broadcastShape(x.Shape(), y.Shape())
	if !ok {
		return invalid("shapes %v and %v do not broadcast", x.Shape(), y.Shape())
	}
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	xs, ys, out := spec.Values[In](x), spec.Values[In](y), make([]Out, count)
	if len(xs) == count && len(ys) == count {
		for i := range out {
			out[i] = f(xs[i], ys[i])
		}
		return spec.NewTensor(shape, out), nil
	}
	inX, inY := newCursor(shape, x.Shape()), newCursor(shape, y.Shape())
	for i := range out {
		out[i] = f(xs[inX.next()], ys[inY.next()])
	}
	return spec.NewTensor(shape, out), nil
}

func broadcasts(a, b []int) bool {
	_, ok := broadcastShape(a, b)
	return ok
}

func broadcastShape(a, b []int) ([]int, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(b) == 0 || slices.Equal(a, b) {
		return a, true
	}
	shape := slices.Clone(a)
	aligned := shape[len(a)-len(b):]
	for i, size := range b {
		switch {
		case aligned[i] == 1:
			aligned[i] = size
		case size != 1 && size != aligned[i]:
			return nil, false
		}
	}
	return shape, true
}

// A cursor walks a large shape in row-major order and yields the matching
// offsets in a small one, which repeats along each axis to fill the large one.
// That is broadcasting, tiling and, read backwards, reduction.
type cursor struct {
	axes   []axis // innermost first
	offset int
}

type axis struct{ large, small, stride, inLarge, inSmall int }

func newCursor(large, small []int) cursor {
	axes, stride := make([]axis, len(small)), 1
	for i := range axes {
		size := small[len(small)-1-i]
		axes[i] = axis{large: large[len(large)-1-i], small: size, stride: stride}
		stride *= size
	}
	return cursor{axes: axes}
}

func (c *cursor) next() int {
	offset := c.offset
	for i := range c.axes {
		a := &c.axes[i]
		a.inLarge++
		a.inSmall++
		c.offset += a.stride
		if a.inSmall == a.small {
			a.inSmall = 0
			c.offset -= a.stride * a.small
		}
		if a.inLarge < a.large {
			break
		}
		a.inLarge = 0
	}
	return offset
}
