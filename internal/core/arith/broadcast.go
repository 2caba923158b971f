package arith

import (
	"slices"

	"github.com/tfconform/conform/spec"
)

// broadcasting returns a kernel that applies f after stretching both operands to a
// common shape. It is small enough to inline, which puts f's own code in the loops.
func broadcasting[In, Out spec.Element](f func(a, b In) Out) func(x, y spec.Tensor) (spec.Tensor, error) {
	return func(x, y spec.Tensor) (spec.Tensor, error) {
		shape, count, err := commonShape(x.Shape(), y.Shape())
		if err != nil {
			return spec.Dead, err
		}
		xs, ys, out := spec.Values[In](x), spec.Values[In](y), make([]Out, count)
		switch {
		case len(xs) == count && len(ys) == count:
			for i := range out {
				out[i] = f(xs[i], ys[i])
			}
		case len(xs) == count && len(ys) == 1:
			for i := range out {
				out[i] = f(xs[i], ys[0])
			}
		case len(xs) == 1 && len(ys) == count:
			for i := range out {
				out[i] = f(xs[0], ys[i])
			}
		default:
			inX, inY := newCursor(shape, x.Shape()), newCursor(shape, y.Shape())
			for i := range out {
				out[i] = f(xs[inX.next()], ys[inY.next()])
			}
		}
		return spec.NewTensor(shape, out), nil
	}
}

func commonShape(a, b []int) (shape []int, count int, err error) {
	shape, ok := broadcastShape(a, b)
	if !ok {
		return nil, 0, invalidError("shapes %v and %v do not broadcast", a, b)
	}
	count, err = spec.CountElements(shape)
	return shape, count, err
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
	axes, stride := make([]axis, 0, len(small)), 1
	for i := range small {
		size := small[len(small)-1-i]
		// An axis of size one would cost a step for every element, and never move.
		if length := large[len(large)-1-i]; length != 1 {
			axes = append(axes, axis{large: length, small: size, stride: stride})
		}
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
