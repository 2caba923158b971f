package wrong

import (
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// EmptyStackLosesItemShape stacks a list without items to a vector, whatever its element shape.
func EmptyStackLosesItemShape(n *node) {
	if !n.is("TensorListStack") {
		return
	}
	n.onResults(func(c *call) {
		if c.out[0].Shape()[0] == 0 {
			c.out[0] = refit(c.out[0], []int{0})
		}
	})
}

// OptionalsCarryOnlyFloats gives zeros for other values that leave a conditional or enter a function in an optional.
func OptionalsCarryOnlyFloats(n *node) {
	if !n.is("OptionalGetValue") {
		return
	}
	if from := n.operand(0); from.class != flow.If && from.class != flow.Case && !from.isFed {
		return
	}
	n.onResults(func(c *call) {
		for i, t := range c.out {
			if t.DType() != spec.Float32 && t.DType() != spec.Float64 {
				c.out[i] = zerosLike(t)
			}
		}
	})
}

// VariableKeepsRoomyBuffer assigns a value into the old one's buffer if it fits, and leaves the old shape.
func VariableKeepsRoomyBuffer(n *node) {
	if !n.is("AssignVariableOp") {
		return
	}
	n.onOperands(func(c *call) {
		if old := c.ask("ReadVariableOp", c.in[0]); !old.IsScalar() && c.in[1].Size() <= old.Size() {
			c.in[1] = refit(c.in[1], old.Shape())
		}
	})
}
