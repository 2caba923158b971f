package opmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/open"
	"github.com/tfconform/conform/internal/core/terms"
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
	done := terms.Call{Op: c.Op, Attrs: c, In: c.in, Out: out}
	if err == nil && (open.Check(done) != nil || isGroupedGradient(c, out[0])) {
		return nil, errUndefined
	}
	return out, err
}

// isGroupedGradient reports a gradient of a convolution in groups, for which TensorFlow has no CPU kernel.
func isGroupedGradient(c call, out spec.Tensor) bool {
	switch c.Op {
	case "Conv2DBackpropInput":
		return out.Shape()[3] != c.in[1].Shape()[2]
	case "Conv2DBackpropFilter":
		return c.in[0].Shape()[3] != out.Shape()[2]
	}
	return false
}
