package opmodel

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/arith"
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
}

// floatsOf returns nothing for a tensor of another dtype.
func floatsOf(t spec.Tensor) (values []float64) {
	switch elements := t.Elements().(type) {
	case []float64:
		return elements
	case []float32:
		for _, v := range elements {
			values = append(values, float64(v))
		}
	}
	return values
}

var integerRanges = map[spec.DType]struct{ least, limit float64 }{
	spec.Int8: {-0x1p7, 0x1p7}, spec.Int16: {-0x1p15, 0x1p15}, spec.Int32: {-0x1p31, 0x1p31}, spec.Int64: {-0x1p63, 0x1p63},
	spec.Uint8: {0, 0x1p8}, spec.Uint16: {0, 0x1p16}, spec.Uint32: {0, 0x1p32}, spec.Uint64: {0, 0x1p64},
}

func castOverflows(c call, out spec.Tensor) bool {
	r, isInteger := integerRanges[out.DType()]
	return isInteger && slices.ContainsFunc(floatsOf(c.in[0]), func(v float64) bool {
		return math.IsNaN(v) || math.Trunc(v) < r.least || v >= r.limit
	})
}

// hasSubnormals reports whether t has values that a processor may flush to zero.
func hasSubnormals(t spec.Tensor) bool {
	leastNormal := 0x1p-1022
	if t.DType() == spec.Float32 {
		leastNormal = 0x1p-126
	}
	return slices.ContainsFunc(floatsOf(t), func(v float64) bool { return v != 0 && math.Abs(v) < leastNormal })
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

// rounding lists the ops, besides the approximate ones, whose floats IEEE 754 does not fix to the last bit.
var rounding = strings.Fields("Prod SqrtGrad RsqrtGrad ReciprocalGrad")

func isExact(c generators.OpCall, out spec.Tensor) bool {
	return !arith.IsApproximate(c.Op) && !slices.Contains(rounding, c.Op) && !hasSubnormals(out) && !reciprocalDiffers(c, out)
}

// products has, for each quotient, the op that multiplies by the reciprocal in its place.
var products = map[string]string{"Div": "Mul", "RealDiv": "Mul", "DivNoNan": "MulNoNan"}

// reciprocalDiffers reports whether a quotient of floats is another if computed as x * (1/y).
func reciprocalDiffers(c generators.OpCall, quotient spec.Tensor) bool {
	multiply, divides := products[c.Op]
	if !divides || floatsOf(quotient) == nil {
		return false
	}
	on := func(op string, in ...spec.Tensor) spec.Tensor {
		out, _ := apply(op, call{OpCall: c, in: in}) // the division has taken such operands
		return out[0]
	}
	x, y := c.Inputs[0].Tensor(), c.Inputs[1].Tensor()
	return !quotient.Equal(on(multiply, x, on(c.Op, on("OnesLike", y), y)))
}
