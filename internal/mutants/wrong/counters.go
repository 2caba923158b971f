package wrong

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// ColumnIsReadAsRow turns x[:, i] into the i-th block of x's buffer, if i is a loop's counter.
func ColumnIsReadAsRow(n *node) {
	at := -1 // where the counter is among the indices
	switch {
	case n.is("GatherV2") && n.in[1].followsCounter() && !isAll(n.in[2].constant(), 0):
		at = 0
	case n.is("StridedSlice") && n.operand(1).is("Pack") && n.attrs["shrink_axis_mask"].GetI() > 1:
		at = slices.IndexFunc(n.operand(1).in, value.followsCounter)
	}
	if at < 0 {
		return
	}
	n.onResults(func(c *call) {
		size := c.out[0].Size()
		if first := arith.Indices(c.in[1])[at] * size; first >= 0 && first+size <= c.in[0].Size() {
			c.out[0] = refitPart(c.in[0], first, first+size, c.out[0].Shape())
		}
	})
}

// BackwardLoopFillsForwards stores arrays in a list in the order of the trips, though the index is a falling counter.
func BackwardLoopFillsForwards(n *node) {
	if !n.is("TensorListSetItem") || n.in[1].drift() >= 0 {
		return
	}
	n.onOperands(func(c *call) {
		length, isList := integer(c.ask("TensorListLength", c.in[0]))
		index, isIndex := integer(c.in[1])
		if isList && isIndex && index < length && !c.in[2].IsScalar() {
			c.in[1] = spec.Scalar(int32(length - 1 - index))
		}
	})
}

func (v value) followsCounter() bool { return v.drift() != 0 }

// drift returns by how much v moves in a trip, if it is a counter or lies a constant away from one. Otherwise it is 0.
func (v value) drift() int {
	v = v.origin()
	for _, operand := range v.in {
		if _, isOffset := increment(v, operand.origin(), constantInteger); isOffset {
			return operand.drift()
		}
	}
	next, isVariable := v.inNextTrip()
	if !isVariable {
		return 0
	}
	step, _ := increment(next, v, constantInteger)
	return step
}

// inNextTrip returns what a variable of a body or of a wired loop is set to.
func (v value) inNextTrip() (_ value, isVariable bool) {
	if at := v.position(); v.unit.isBody && at >= 0 && at < len(v.unit.results) {
		return v.unit.results[at], true
	}
	if v.class != flow.Switch || v.operand(0).class != flow.Merge {
		return value{}, false
	}
	for _, merged := range v.operand(0).in {
		if merged.class == flow.NextIteration {
			return merged.in[0], true
		}
	}
	return value{}, false
}
