package executor

// A reference to a variable passes along edges like any tensor. A node that wants the value gets an
// instruction of its own for that, so that no other node pays for a test.

import (
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// A reading says what an opRead does with each of its data inputs.
type reading []use

type use uint8

const (
	passOn     use = iota
	checkValue     // passes a reference on, but only if the variable has a value
	takeValue
)

func (r reading) run(inputs []int32, slots, out []slot) error {
	copySlots(out, slots, inputs)
	for i, use := range r {
		if use == passOn {
			continue
		}
		value, err := kernels.Dereference(out[i].tensor)
		if err != nil {
			return err
		}
		if use == takeValue {
			out[i].tensor = value
		}
	}
	return nil
}

func (c *compiler) isReference(e graph.Endpoint) bool { return c.g.TypeOf(e) > spec.RefOffset }

func (c *compiler) useOf(input int) use {
	switch {
	case !c.isReference(c.node.Inputs()[input]):
		return passOn
	case !c.node.TakesReference(input):
		return takeValue
	case !c.node.TakesUninitialized():
		return checkValue
	}
	return passOn
}

// readInputs adds an opRead to the instruction that was emitted last, if its node needs one.
func (c *compiler) readInputs() {
	uses := make(reading, len(c.node.Inputs()))
	for i := range uses {
		uses[i] = c.useOf(i)
	}
	if len(uses) == 0 || slices.Max(uses) == passOn {
		return
	}
	last := len(c.code) - 1
	in := c.code[last]
	if in.op == opMerge {
		c.code = append(c.code[:last], c.readAfterMerge(in, slices.Max(uses))...)
		return
	}
	// The read waits for all that the node does, control inputs included.
	read := c.newRead(in.node, c.inputsAndControls(&in), uses)
	c.setOperands(&in, read.outputs())
	c.code = append(c.code[:last], read, in)
}

// readAfterMerge reads only the input that the Merge has chosen, since the others may be dead.
func (c *compiler) readAfterMerge(merge instruction, chosen use) []instruction {
	readers := merge.out
	merge.out = c.newSlots(merge.outCount)
	read := c.newRead(merge.node, merge.outputs(), reading{chosen, passOn})
	read.out = readers
	return []instruction{merge, read}
}

// slotOfValue is slotOf for a result, which is never a reference.
func (c *compiler) slotOfValue(e graph.Endpoint) int32 {
	if !c.isReference(e) {
		return c.slotOf(e)
	}
	read := c.newRead(e.Node, []int32{c.slotOf(e)}, reading{takeValue})
	c.code = append(c.code, read)
	return read.out
}

// newRead takes an operand for each use, and then any control inputs.
func (c *compiler) newRead(node graph.ID, operands []int32, uses reading) instruction {
	count := int32(len(uses))
	read := instruction{op: opRead, node: node, data: count, out: c.newSlots(count), outCount: count}
	read.extra, c.readings = int32(len(c.readings)), append(c.readings, uses)
	c.setOperands(&read, operands)
	return read
}

func (c *compiler) newSlots(count int32) (first int32) {
	first = int32(c.size)
	c.size += int(count)
	return first
}

func (c *compiler) setOperands(in *instruction, operands []int32) {
	in.first, in.count = int32(len(c.operands)), int32(len(operands))
	in.a, in.b = operands[0], 0
	if len(operands) > 1 {
		in.b = operands[1]
	}
	c.operands = append(c.operands, operands...)
}

func (in *instruction) outputs() []int32 {
	slots := make([]int32, in.outCount)
	for i := range slots {
		slots[i] = in.out + int32(i)
	}
	return slots
}
