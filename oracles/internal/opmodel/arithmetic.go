package opmodel

import (
	"errors"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/open"
	"github.com/tfconform/conform/internal/core/terms"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/oracles/internal/rounding"
	"github.com/tfconform/conform/spec"
)

func compute(c call) ([]spec.Tensor, error) { return Compute(c.Op, c, c.in) }

// Compute runs a stateless op. IsOpen reports the errors that stand for no one right outcome.
func Compute(name string, attrs arith.Attrs, in []spec.Tensor) ([]spec.Tensor, error) {
	isEmpty := func(t spec.Tensor) bool { return t.Size() == 0 }
	if slices.ContainsFunc(in, isEmpty) && attrs.Attr("dilations") != nil { // a convolution
		return nil, errUndefined
	}
	kernel, err := arith.New(name, attrs)
	if err != nil {
		return nil, err
	}
	out, err := kernel.ApplyAll(in)
	if name == "ToBool" && err != nil { // TensorFlow refuses dtypes that the op's documentation takes
		return nil, errUndefined
	}
	done := terms.Call{Op: name, Attrs: attrs, In: in, Out: out}
	if err == nil && (open.Check(done) != nil || isGroupedGradient(done)) {
		return nil, errUndefined
	}
	return out, err
}

// IsOpen reports whether err says that right implementations may differ.
func IsOpen(err error) bool { return errors.Is(err, errUndefined) }

func boundOf(c op.Call, results []spec.Tensor, port int) spec.Bound {
	done := terms.Call{Op: c.Op, Attrs: c, Out: results}
	for _, in := range c.Inputs {
		if !in.IsHandle() {
			done.In = append(done.In, in.Tensor())
		}
	}
	return rounding.Of(done, port)
}

// isGroupedGradient reports a gradient of a convolution in groups, for which TensorFlow has no CPU kernel.
func isGroupedGradient(c terms.Call) bool {
	switch c.Op {
	case "Conv2DBackpropInput":
		return c.Out[0].Shape()[3] != c.In[1].Shape()[2]
	case "Conv2DBackpropFilter":
		return c.In[0].Shape()[3] != c.Out[0].Shape()[2]
	}
	return false
}
