package arith

import (
	"context"
	"slices"

	"github.com/tfconform/conform/spec"
)

func registerMaxPooling[T spec.Number]() {
	register[T]("MaxPool", "T", pooling(maxPool[T]))
	register[T]("MaxPoolGrad", "T", pooling(maxPoolGrad[T]))
	register[T]("MaxPoolGradGrad", "T", pooling(maxPoolGradGrad[T]))
}

func registerAvgPooling[T spec.Float]() {
	register[T]("AvgPool", "T", pooling(avgPool[T]))
	register[T]("AvgPoolGrad", "T", pooling(avgPoolGrad[T]))
}

// A pool is one run of a pooling op.
type pool struct {
	sliding
	ksize []int
	ctx   context.Context
}

func pooling(compute func(p pool, in []spec.Tensor) (spec.Tensor, error)) maker {
	return func(attrs Attrs) *Kernel {
		s, ok := slidingOf(attrs)
		ksize := convert[int](attrs.Attr("ksize").GetList().GetI())
		if poolsChannels := len(ksize) == imageRank && ksize[3] > 1; poolsChannels || !ok {
			return nil
		}
		if !isSpatial(ksize, 1, 1) {
			s.err = invalidError("ksize %v must have the form [1, h, w, 1]", ksize)
		} else if s.err == nil && (slices.Max(s.paddings[2:4]) >= ksize[1] || slices.Max(s.paddings[4:6]) >= ksize[2]) {
			s.err = invalidError("explicit_paddings %v must be smaller than the window", s.paddings)
		}
		return stoppable(func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
			if s.err != nil {
				return spec.Dead, s.err
			}
			return compute(pool{s, ksize, ctx}, in)
		})
	}
}

// pooled returns the windows over an image, and the shape of the result. Any others must have that shape.
func (p pool) pooled(image []int, others ...spec.Tensor) (g grid, shape []int, err error) {
	if g, err = p.over(image, p.ksize[1], p.ksize[2]); err != nil {
		return g, nil, err
	}
	shape = g.shape(image[3])
	for _, other := range others {
		if !slices.Equal(other.Shape(), shape) {
			return g, nil, invalidError("pooling shape %v gives %v, not %v", image, shape, other.Shape())
		}
	}
	if _, err = spec.CountElements(image); err == nil {
		_, err = spec.CountElements(shape)
	}
	return g, shape, err
}

// each visits every element of the result, with the elements of the image that are pooled into it.
func (p pool) each(g grid, channels int, visit func(at int, sources []int)) error {
	if volume(g.shape(channels), false) == 0 {
		return nil
	}
	var sources []int
	return g.slide(p.ctx, func(window int, taps []tap) {
		for channel := 0; channel < channels && len(taps) > 0; channel++ {
			sources = sources[:0]
			for _, t := range taps {
				sources = append(sources, t.pixel*channels+channel)
			}
			visit(window*channels+channel, sources)
		}
	})
}

// firstLargest returns the source with the largest value.
func firstLargest[T spec.Number](values []T, sources []int) int {
	best := sources[0]
	for _, source := range sources[1:] {
		if values[source] > values[best] {
			best = source
		}
	}
	return best
}

func maxPool[T spec.Number](p pool, in []spec.Tensor) (spec.Tensor, error) {
	g, shape, err := p.pooled(in[0].Shape())
	if err != nil {
		return spec.Dead, err
	}
	image, out := spec.Values[T](in[0]), make([]T, volume(shape, false))
	err = p.each(g, shape[3], func(at int, sources []int) {
		out[at] = image[sources[0]]
		for _, source := range sources[1:] {
			out[at] = max(out[at], image[source])
		}
	})
	return spec.NewTensor(shape, out), err
}

// maxPoolGrad gives each window's gradient to the first of its largest elements.
func maxPoolGrad[T spec.Number](p pool, in []spec.Tensor) (spec.Tensor, error) {
	g, shape, err := p.pooled(in[0].Shape(), in[1:]...)
	if err != nil {
		return spec.Dead, err
	}
	image, dy, out := spec.Values[T](in[0]), spec.Values[T](in[2]), make([]T, in[0].Size())
	err = p.each(g, shape[3], func(at int, sources []int) { out[firstLargest(image, sources)] += dy[at] })
	return spec.NewTensor(in[0].Shape(), out), err
}

// maxPoolGradGrad reads its last operand where maxPoolGrad writes.
func maxPoolGradGrad[T spec.Number](p pool, in []spec.Tensor) (spec.Tensor, error) {
	g, shape, err := p.pooled(in[0].Shape(), in[1])
	if err != nil {
		return spec.Dead, err
	}
	if !slices.Equal(in[0].Shape(), in[2].Shape()) {
		return invalid("an image of shape %v has a gradient of shape %v", in[0].Shape(), in[2].Shape())
	}
	image, ddx, out := spec.Values[T](in[0]), spec.Values[T](in[2]), make([]T, in[1].Size())
	err = p.each(g, shape[3], func(at int, sources []int) { out[at] = ddx[firstLargest(image, sources)] })
	return spec.NewTensor(shape, out), err
}

// avgPool does not count the padding.
func avgPool[T spec.Float](p pool, in []spec.Tensor) (spec.Tensor, error) {
	g, shape, err := p.pooled(in[0].Shape())
	if err != nil {
		return spec.Dead, err
	}
	image, out := spec.Values[T](in[0]), make([]T, volume(shape, false))
	err = p.each(g, shape[3], func(at int, sources []int) {
		for _, source := range sources {
			out[at] += image[source]
		}
		out[at] /= T(len(sources))
	})
	return spec.NewTensor(shape, out), err
}

func avgPoolGrad[T spec.Float](p pool, in []spec.Tensor) (spec.Tensor, error) {
	sizes, err := vectors(in[0])
	if err != nil {
		return spec.Dead, err
	}
	image := sizes[0]
	if len(image) == imageRank && len(in[1].Shape()) == imageRank && slices.Min(image) == 0 {
		return Zeros(in[1].DType(), image) // whatever the gradient's shape, as in TensorFlow
	}
	g, shape, err := p.pooled(image, in[1])
	if err != nil {
		return spec.Dead, err
	}
	dy, out := spec.Values[T](in[1]), make([]T, volume(image, false))
	err = p.each(g, shape[3], func(at int, sources []int) {
		for _, source := range sources {
			out[source] += dy[at] / T(len(sources))
		}
	})
	return spec.NewTensor(image, out), err
}
