// Package open says which results of the stateless ops are left open, so that right
// implementations may differ on them. Generated cases and users' graphs both keep clear of those.
package open

import (
	"math"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/terms"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

// IsOutput reports whether an output of an op never has a value to compare: it is the flow of an
// array, or space that is reserved for a gradient.
func IsOutput(op string, port int) bool {
	signature := ops.Lookup(op)
	if signature == nil || port >= len(signature.Outputs) {
		return false
	}
	name := signature.Outputs[port].Name
	return name == "flow" || name == "flow_out" || strings.HasPrefix(name, "reserve_space")
}

// A Reason says why a result is left open.
type Reason string

func (r Reason) Error() string { return string(r) }

type rule struct {
	applies func(terms.Call) bool
	reason  Reason
}

var (
	ranksNonFinite = rule{hasNonFinite, "it ranks floats that are not finite, on which implementations may differ"}
	lacksMaxima    = rule{hasOtherMaxima, "it is given maxima that are not those of its image"}
)

var rules = map[string][]rule{
	"Cast":                {{castOverflows, "it casts a float that the integer cannot hold"}},
	"FloorDiv":            {{quotientIsSubnormal, "it rounds a quotient that may be flushed to zero"}},
	"DynamicStitch":       {{leavesGaps, "it leaves a row that no index names"}},
	"Where":               {{takesScalar, "it looks for positions in a scalar"}},
	"TensorScatterUpdate": {{updatesTwice, "it sets one place twice"}},
	"TopKV2":              {ranksNonFinite, {isUnsorted, "it may give its results in any order"}},
	"MaxPool":             {ranksNonFinite},
	"MaxPoolGrad":         {ranksNonFinite, lacksMaxima},
	"MaxPoolGradGrad":     {ranksNonFinite, lacksMaxima},
	"NonMaxSuppressionV2": {ranksNonFinite},
	"NonMaxSuppressionV3": {ranksNonFinite},
	"NonMaxSuppressionV4": {ranksNonFinite},
	"NonMaxSuppressionV5": {ranksNonFinite},
}

// Check returns a Reason if the result of a call is left open.
func Check(c terms.Call) error {
	for _, r := range rules[c.Op] {
		if r.applies(c) {
			return r.reason
		}
	}
	return nil
}

// hasNonFinite passes over scalars, which are thresholds.
func hasNonFinite(c terms.Call) bool {
	return slices.ContainsFunc(c.In, func(t spec.Tensor) bool {
		return !t.IsScalar() && slices.ContainsFunc(t.Floats(), func(v float64) bool { return v*0 != 0 })
	})
}

func takesScalar(c terms.Call) bool { return c.In[0].IsScalar() }

func isUnsorted(c terms.Call) bool {
	return !c.Attrs.Attr("sorted").GetB() && arith.Indices(c.In[1])[0] > 1
}

// resultOf runs another op on a call's attrs and operands. It gives a dead tensor if that fails.
func resultOf(op string, c terms.Call) (result spec.Tensor) {
	if kernel, err := arith.New(op, c.Attrs); err == nil {
		result, _ = kernel.Apply(c.In)
	}
	return result
}

func hasOtherMaxima(c terms.Call) bool { return !resultOf("MaxPool", c).Equal(c.In[1]) }

func updatesTwice(c terms.Call) bool { return NamesTwice(c.In[1], true) }

// NamesTwice reports whether the indices of a scatter name one place twice. Each place is an element
// or, if they are tuples and more than a vector, a row of the last axis.
func NamesTwice(indices spec.Tensor, areTuples bool) bool {
	width := 1
	if shape := indices.Shape(); areTuples && len(shape) > 1 {
		width = max(1, shape[len(shape)-1])
	}
	places := slices.SortedFunc(slices.Chunk(arith.Indices(indices), width), slices.Compare)
	return len(slices.CompactFunc(slices.Clone(places), slices.Equal)) < len(places)
}

var integerRanges = map[spec.DType]struct{ least, limit float64 }{
	spec.Int8: {-0x1p7, 0x1p7}, spec.Int16: {-0x1p15, 0x1p15},
	spec.Int32: {-0x1p31, 0x1p31}, spec.Int64: {-0x1p63, 0x1p63},
	spec.Uint8: {0, 0x1p8}, spec.Uint16: {0, 0x1p16}, spec.Uint32: {0, 0x1p32}, spec.Uint64: {0, 0x1p64},
}

// castOverflows reports what is undefined in C++.
func castOverflows(c terms.Call) bool {
	r, isInteger := integerRanges[c.Out[0].DType()]
	return isInteger && slices.ContainsFunc(c.In[0].Floats(), func(v float64) bool {
		return math.IsNaN(v) || math.Trunc(v) < r.least || v >= r.limit
	})
}

func quotientIsSubnormal(c terms.Call) bool {
	least := spec.LeastNormal(c.Out[0].DType())
	isSubnormal := func(v float64) bool { return v != 0 && math.Abs(v) < least }
	return least > 0 && slices.ContainsFunc(resultOf("Div", c).Floats(), isSubnormal)
}

func leavesGaps(c terms.Call) bool {
	named := map[int]bool{}
	for _, indices := range c.In[:len(c.In)/2] {
		for _, index := range arith.Indices(indices) {
			named[index] = true
		}
	}
	return c.Out[0].Size() > 0 && len(named) < c.Out[0].Shape()[0]
}
