// Package terms measures the sums that an op computes, since their rounding goes by the number and
// the sizes of their terms, and not by the result.
package terms

import (
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Call is a stateless op that has been computed.
type Call struct {
	Op      string
	Attrs   arith.Attrs
	In, Out []spec.Tensor
}

// Sizes returns, for each element of the first output, the sum of the sizes of its terms.
func (c Call) Sizes() []float64 {
	switch optable.Of(c.Op).Rounding {
	case optable.Standardised:
		return c.standardisedSizes()
	case optable.NearOne:
		return c.nearOneSizes()
	}
	return c.sumOver(math.Abs)
}

// nearOneSizes allows for labels of both signs, whose terms cancel in a loss.
func (c Call) nearOneSizes() []float64 {
	sizes := slices.Clone(c.Out[0].Floats())
	if optable.Of(c.Op).Family == optable.Rowwise && len(c.In) > 1 {
		sizes = apply(c.Op, c.Attrs, []spec.Tensor{c.In[0], MapFloats(c.In[1], math.Abs)})
	}
	for i, v := range sizes {
		sizes[i] = 1 + math.Abs(v)
	}
	return sizes
}

// Counts returns how many terms each element of the first output has.
func (c Call) Counts() []float64 { return c.sumOver(func(float64) float64 { return 1 }) }

// sumOver computes the op, without subtracting, once each float of its operands is changed.
func (c Call) sumOver(change func(float64) float64) []float64 {
	in := make([]spec.Tensor, len(c.In))
	for i, t := range c.In {
		in[i] = MapFloats(t, change)
	}
	op := c.Op
	if row := optable.Of(op); row.Rounding == optable.Added && row.Family == optable.Broadcasting {
		op = "AddV2"
	} else if op == "TensorScatterSub" {
		op = "TensorScatterAdd"
	}
	return apply(op, c.Attrs, in)
}

// apply takes operands of shapes that the op has taken before.
func apply(op string, attrs arith.Attrs, in []spec.Tensor) []float64 {
	kernel, _ := arith.New(op, attrs)
	out, _ := kernel.ApplyAll(in)
	return out[0].Floats()
}

// inference is the attrs of a batch normalisation that is given its statistics.
type inference struct{ arith.Attrs }

func (a inference) Attr(name string) *pb.AttrValue {
	if name == "is_training" {
		return pb.BoolAttr(false)
	}
	return a.Attrs.Attr(name)
}

// standardisedSizes allows for the mean to be scaled apart from the operand, as optimizers do.
func (c Call) standardisedSizes() []float64 {
	usedMean, usedVariance := c.Out[3], c.Out[4]
	return apply(c.Op, inference{c.Attrs}, []spec.Tensor{
		MapFloats(c.In[0], math.Abs), MapFloats(c.In[1], math.Abs), MapFloats(c.In[2], math.Abs),
		MapFloats(usedMean, func(v float64) float64 { return -math.Abs(v) }), usedVariance,
	})
}

// Most returns the most terms or factors that go into one element of the first output.
func (c Call) Most() int {
	row, shape, out := optable.Of(c.Op), c.In[0].Shape(), c.Out[0]
	switch window := c.Attrs.Attr("ksize").GetList().GetI(); {
	case out.Size() == 0:
		return 1
	case len(window) > 0:
		return int(window[1] * window[2])
	case row.Family == optable.MatrixProduct:
		return shape[len(shape)-2] * shape[len(shape)-1] / out.Shape()[len(out.Shape())-2]
	case row.Family == optable.Reduction:
		return c.In[0].Size() / out.Size()
	case row.Family == optable.Rowwise && len(shape) > 0:
		return shape[len(shape)-1]
	case row.Rounding == optable.Standardised && c.Attrs.Attr("is_training").GetB():
		return out.Size() / c.In[1].Size()
	case row.Rounding == optable.Terms:
		return int(slices.Max(c.Counts()))
	case c.Op == "Range":
		return out.Size()
	}
	return 1
}

// MapFloats returns a tensor without floats as it is.
func MapFloats(t spec.Tensor, f func(float64) float64) spec.Tensor {
	switch t.DType() {
	case spec.Float32:
		return mapValues[float32](t, f)
	case spec.Float64:
		return mapValues[float64](t, f)
	}
	return t
}

func mapValues[T spec.Float](t spec.Tensor, f func(float64) float64) spec.Tensor {
	values := make([]T, t.Size())
	for i, v := range spec.Values[T](t) {
		values[i] = T(f(float64(v)))
	}
	return spec.NewTensor(t.Shape(), values)
}
