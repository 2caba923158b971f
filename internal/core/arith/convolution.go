package arith

import (
	"context"
	"slices"

	"github.com/tfconform/conform/spec"
)

// A part is the image, the filter or the result of a convolution. Each of its three ops computes one
// from the other two: the result itself, or the gradient of image or filter.
type part int

const (
	imagePart part = iota
	filterPart
	resultPart
)

func registerConvolutions[T spec.Number]() {
	bySuffix := map[string]part{"": resultPart, "BackpropInput": imagePart, "BackpropFilter": filterPart}
	for suffix, wanted := range bySuffix {
		register[T]("Conv2D"+suffix, "T", convolve[T](wanted, false))
		register[T]("DepthwiseConv2dNative"+suffix, "T", convolve[T](wanted, true))
	}
}

// A convolution has its channels in groups, each with a filter of its own. A depthwise one has a group
// for each channel of the image.
type convolution struct {
	grid
	groups          int
	inputs, outputs int // channels of one group
}

func newConvolution(s sliding, image, filter []int, isDepthwise bool) (c convolution, err error) {
	if len(filter) != imageRank || slices.Min(filter) < 1 {
		return c, invalidError("needs a filter of rank 4 that is not empty, not shape %v", filter)
	}
	if _, err = spec.CountElements(filter); err != nil {
		return c, err
	}
	if c.grid, err = s.over(image, filter[0], filter[1]); err != nil {
		return c, err
	}
	channels, depth := image[3], filter[3]
	if c.inputs = filter[2]; isDepthwise {
		c.inputs, depth = 1, filter[2]*filter[3]
	}
	c.groups = channels / c.inputs
	if c.groups == 0 || channels%c.inputs != 0 || depth%c.groups != 0 || isDepthwise && channels != filter[2] {
		return c, invalidError("a filter of shape %v does not fit %d channels", filter, channels)
	}
	c.outputs = depth / c.groups
	return c, nil
}

// convolve takes operands in the order of their parts. In the place of the wanted one stands its shape.
func convolve[T spec.Number](wanted part, isDepthwise bool) maker {
	return func(attrs Attrs) *Kernel {
		s, ok := slidingOf(attrs)
		if !ok {
			return nil
		}
		return stoppable(func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
			c, shapes, err := readConvolution(s, in, wanted, isDepthwise)
			if err != nil {
				return spec.Dead, err
			}
			count, err := spec.CountElements(shapes[wanted])
			if err != nil {
				return spec.Dead, err
			}
			var values [3][]T
			for p := range values {
				if part(p) == wanted {
					values[p] = make([]T, count)
				} else {
					values[p] = spec.Values[T](in[p])
				}
			}
			if len(values[imagePart]) > 0 && len(values[resultPart]) > 0 {
				err = accumulate(ctx, c, wanted, values[imagePart], values[filterPart], values[resultPart])
			}
			return spec.NewTensor(shapes[wanted], values[wanted]), err
		})
	}
}

func readConvolution(s sliding, in []spec.Tensor, wanted part, isDepthwise bool) (convolution, [3][]int, error) {
	var shapes [3][]int
	for p, t := range in {
		shapes[p] = t.Shape()
	}
	if wanted != resultPart {
		sizes, err := vectors(in[wanted])
		if err != nil {
			return convolution{}, shapes, err
		}
		shapes[wanted] = sizes[0]
	}
	image, filter, given := shapes[imagePart], shapes[filterPart], shapes[resultPart]
	// Conv2DBackpropInput may be told the height and width alone.
	if wanted == imagePart && !isDepthwise && len(image) == 2 && len(filter) == imageRank && len(given) == imageRank {
		shapes[imagePart] = []int{given[0], image[0], image[1], filter[2]}
	}
	c, err := newConvolution(s, shapes[imagePart], filter, isDepthwise)
	shapes[resultPart] = c.shape(c.groups * c.outputs)
	if err == nil && wanted != resultPart && !slices.Equal(given, shapes[resultPart]) {
		err = invalidError("the convolution gives shape %v, but its gradient has %v", shapes[resultPart], given)
	}
	return c, shapes, err
}

// accumulate adds to the wanted part the products of the other two.
func accumulate[T spec.Number](ctx context.Context, c convolution, wanted part, image, filter, result []T) error {
	channels, depth := c.groups*c.inputs, c.groups*c.outputs
	add := [...]func(c convolution, pixel, weights, sums []T){addToPixel[T], addToWeights[T], addToSums[T]}[wanted]
	return c.slide(ctx, func(window int, taps []tap) {
		sums := result[window*depth:][:depth]
		for _, t := range taps {
			add(c, image[t.pixel*channels:][:channels], filter[t.place*c.inputs*depth:][:c.inputs*depth], sums)
		}
	})
}

// connections visits each channel of a pixel, with the weights and the sums of its group.
func connections[T any](c convolution, weights, sums []T, visit func(channel int, weights, sums []T)) {
	for group := range c.groups {
		own := sums[group*c.outputs:][:c.outputs]
		for input := range c.inputs {
			visit(group*c.inputs+input, weights[input*len(sums)+group*c.outputs:][:c.outputs], own)
		}
	}
}

func addToSums[T spec.Number](c convolution, pixel, weights, sums []T) {
	if c.inputs == 1 && c.outputs == 1 { // as in most depthwise layers
		for i, v := range pixel {
			sums[i] += v * weights[i]
		}
		return
	}
	connections(c, weights, sums, func(channel int, weights, sums []T) { addScaled(sums, pixel[channel], weights) })
}

func addToWeights[T spec.Number](c convolution, pixel, weights, sums []T) {
	connections(c, weights, sums, func(channel int, weights, sums []T) { addScaled(weights, pixel[channel], sums) })
}

func addToPixel[T spec.Number](c convolution, pixel, weights, sums []T) {
	connections(c, weights, sums, func(channel int, weights, sums []T) {
		for i, weight := range weights {
			pixel[channel] += weight * sums[i]
		}
	})
}

func addScaled[T spec.Number](sums []T, factor T, terms []T) {
	for i, v := range terms[:len(sums)] {
		sums[i] += factor * v
	}
}
