package arith

// The windows that convolutions and poolings slide over images of shape [batch, height, width, channels].

import (
	"context"
	"math"
	"slices"
)

const imageRank = 4

// A sliding holds the attrs of such an op. Each list has an entry for each axis of the image.
type sliding struct {
	strides, dilations []int
	isSame             bool  // whether it pads so that each stride gives a window
	paddings           []int // else, before and after each axis
	err                error
}

// slidingOf returns false for channels that come first, which TensorFlow does not take on a CPU either.
func slidingOf(attrs Attrs) (s sliding, ok bool) {
	ints := func(name string) []int { return convert[int](attrs.Attr(name).GetList().GetI()) }
	padding := string(attrs.Attr("padding").GetS())
	s = sliding{strides: ints("strides"), dilations: ints("dilations"), isSame: padding == "SAME"}
	if attrs.Attr("dilations") == nil {
		s.dilations = []int{1, 1, 1, 1}
	}
	explicit := ints("explicit_paddings")
	if s.paddings = make([]int, 2*imageRank); padding == "EXPLICIT" {
		s.paddings, explicit = explicit, nil
	}
	switch {
	case !isSpatial(s.strides, 1, 1) || !isSpatial(s.dilations, 1, 1):
		s.err = invalidError("strides %v and dilations %v must have the form [1, h, w, 1]", s.strides, s.dilations)
	case !isSpatial(s.paddings, 2, 0) || len(explicit) > 0:
		s.err = invalidError("explicit_paddings %v do not suit padding %s", ints("explicit_paddings"), padding)
	}
	return s, string(attrs.Attr("data_format").GetS()) == "NHWC"
}

// isSpatial reports whether a list, with so many entries for each axis, has least for batch and
// channels, and at least that for the others.
func isSpatial(list []int, perAxis, least int) bool {
	if len(list) != perAxis*imageRank || slices.Min(list) < least || slices.Max(list) > math.MaxInt32 {
		return false
	}
	return max(slices.Max(list[:perAxis]), slices.Max(list[len(list)-perAxis:])) == least
}

// A track is the way of the windows along one axis.
type track struct {
	size             int // of the image
	taps             int // of a window
	stride, dilation int
	before           int // padding
	windows          int
}

func (s sliding) along(axis, size, taps int) (track, error) {
	t := track{size: size, taps: taps, stride: s.strides[axis], dilation: s.dilations[axis]}
	if taps < 1 || size < 0 || max(taps, size) > math.MaxInt32 {
		return t, invalidError("a window of %d cannot slide along an axis of %d", taps, size)
	}
	reach := (taps-1)*t.dilation + 1
	if s.isSame {
		t.windows = (size + t.stride - 1) / t.stride
		t.before = max(0, (t.windows-1)*t.stride+reach-size) / 2
		return t, nil
	}
	t.before = s.paddings[2*axis]
	room := size + t.before + s.paddings[2*axis+1] - reach
	if t.windows = (room + t.stride) / t.stride; t.windows < 0 {
		return t, invalidError("a window that reaches over %d does not fit an axis of %d", reach, size)
	}
	return t, nil
}

// span returns where a window starts, and the range of its taps that lie in the image.
func (t track) span(window int) (start, first, end int) {
	start = window*t.stride - t.before
	tapsBefore := func(position int) int { return (max(0, position-start) + t.dilation - 1) / t.dilation }
	return start, tapsBefore(0), min(t.taps, tapsBefore(t.size))
}

// A grid is all the windows over a batch of images.
type grid struct {
	batch         int
	rows, columns track
}

func (s sliding) over(image []int, height, width int) (g grid, err error) {
	if s.err != nil {
		return g, s.err
	}
	if len(image) != imageRank || slices.Min(image) < 0 {
		return g, invalidError("needs a batch of images, not shape %v", image)
	}
	g.batch = image[0]
	if g.rows, err = s.along(1, image[1], height); err == nil {
		g.columns, err = s.along(2, image[2], width)
	}
	return g, err
}

// shape is that of a result with a pixel for each window.
func (g grid) shape(channels int) []int {
	return []int{g.batch, g.rows.windows, g.columns.windows, channels}
}

// A tap pairs a place in a window with the pixel under it. Both are counted row by row.
type tap struct{ place, pixel int }

// slide visits each window with its taps that lie in the image. The result must have elements.
func (g grid) slide(ctx context.Context, visit func(window int, taps []tap)) error {
	var taps []tap
	perImage := g.rows.windows * g.columns.windows
	for window := range g.batch * perImage {
		if err := ctx.Err(); err != nil {
			return err
		}
		top, firstRow, endRow := g.rows.span(window % perImage / g.columns.windows)
		left, firstColumn, endColumn := g.columns.span(window % g.columns.windows)
		taps = taps[:0]
		for row := firstRow; row < endRow && firstColumn < endColumn; row++ {
			line := window/perImage*g.rows.size + top + row*g.rows.dilation
			for column := firstColumn; column < endColumn; column++ {
				pixel := line*g.columns.size + left + column*g.columns.dilation
				taps = append(taps, tap{row*g.columns.taps + column, pixel})
			}
		}
		visit(window, taps)
	}
	return nil
}
