package opmodel

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// apply runs op on the attrs and inputs of c.
func apply(op string, c call) ([]spec.Tensor, error) {
	kernel, err := arith.New(op, c)
	if err != nil {
		return nil, err
	}
	return kernel.ApplyAll(c.in)
}

func compute(c call) ([]spec.Tensor, error) {
	isEmpty := func(t spec.Tensor) bool { return t.Size() == 0 }
	if isConvolution := c.Attr("dilations") != nil; isConvolution && slices.ContainsFunc(c.in, isEmpty) {
		return nil, errUndefined
	}
	out, err := apply(c.Op, c)
	if c.Op == "ToBool" && err != nil { // TensorFlow refuses dtypes that the op's documentation takes
		return nil, errUndefined
	}
	if isOpen := leftOpen[c.Op]; err == nil && isOpen != nil && isOpen(c, out[0]) {
		return nil, errUndefined
	}
	return out, err
}

// leftOpen says for which operands a result is not defined.
var leftOpen = map[string]func(c call, out spec.Tensor) bool{
	"Cast":          castOverflows,
	"FloorDiv":      quotientIsSubnormal,
	"DynamicStitch": leavesGaps,
	"Where":         func(c call, _ spec.Tensor) bool { return c.in[0].IsScalar() },

	"TensorScatterUpdate":  func(c call, _ spec.Tensor) bool { return hasEqualRows(c.in[1], 1) },
	"MaxPoolGrad":          hasOtherMaxima,
	"MaxPoolGradGrad":      hasOtherMaxima,
	"Conv2DBackpropInput":  func(c call, out spec.Tensor) bool { return isGrouped(out, c.in[1]) },
	"Conv2DBackpropFilter": func(c call, out spec.Tensor) bool { return isGrouped(c.in[0], out) },
}

func isGrouped(image, filter spec.Tensor) bool { return image.Shape()[3] != filter.Shape()[2] }

// hasOtherMaxima reports whether the second operand of a pooling's gradient is not the result for the first.
func hasOtherMaxima(c call, _ spec.Tensor) bool {
	maxima, err := apply("MaxPool", c)
	return err != nil || !maxima[0].Equal(c.in[1])
}

// hasEqualRows reports whether a scatter names a place twice. Each place is a part of the indices with this
// rank, or an element of a vector.
func hasEqualRows(indices spec.Tensor, rank int) bool {
	width := 1
	if shape := indices.Shape(); rank > 0 && len(shape) > 1 {
		width = max(1, shape[len(shape)-1])
	}
	places := slices.SortedFunc(slices.Chunk(arith.Indices(indices), width), slices.Compare)
	return len(slices.CompactFunc(slices.Clone(places), slices.Equal)) < len(places)
}

var integerRanges = map[spec.DType]struct{ least, limit float64 }{
	spec.Int8: {-0x1p7, 0x1p7}, spec.Int16: {-0x1p15, 0x1p15}, spec.Int32: {-0x1p31, 0x1p31}, spec.Int64: {-0x1p63, 0x1p63},
	spec.Uint8: {0, 0x1p8}, spec.Uint16: {0, 0x1p16}, spec.Uint32: {0, 0x1p32}, spec.Uint64: {0, 0x1p64},
}

func castOverflows(c call, out spec.Tensor) bool {
	r, isInteger := integerRanges[out.DType()]
	return isInteger && slices.ContainsFunc(c.in[0].Floats(), func(v float64) bool {
		return math.IsNaN(v) || math.Trunc(v) < r.least || v >= r.limit
	})
}

// hasSubnormals reports whether t has values that a processor may flush to zero.
func hasSubnormals(t spec.Tensor) bool {
	return slices.ContainsFunc(t.Floats(), func(v float64) bool {
		return v != 0 && math.Abs(v) < spec.LeastNormal(t.DType())
	})
}

func quotientIsSubnormal(c call, _ spec.Tensor) bool {
	quotient, err := apply("Div", c)
	return err == nil && hasSubnormals(quotient[0])
}

// leavesGaps reports whether a DynamicStitch has a row that nothing initialises.
func leavesGaps(c call, out spec.Tensor) bool {
	named := map[int]bool{}
	for _, indices := range c.in[:len(c.in)/2] {
		for _, index := range arith.Indices(indices) {
			named[index] = true
		}
	}
	return out.Size() > 0 && len(named) < out.Shape()[0]
}
