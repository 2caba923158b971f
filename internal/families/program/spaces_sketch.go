package program

// The members of spaces are written out step by step, where other programs are drawn.

import (
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// A sketch is a block that is being written.
type sketch struct {
	Block
	feeds  []spec.Tensor // of the outermost block
	labels *Label        // the last that the program has used
}

// A blockWriter writes the steps of a block, and returns its results.
type blockWriter func(s *sketch, params []Operand) []Operand

func newSketch() *sketch { return &sketch{labels: new(Label)} }

func (s *sketch) program(results ...Operand) Program {
	s.Results = results
	return Program{Block: s.Block, Feeds: s.feeds}
}

func (s *sketch) newLabel() Label {
	*s.labels++
	return *s.labels
}

func (s *sketch) newValues(types []Type) []Value {
	return lists.Map(types, func(t Type) Value { return Value{Label: s.newLabel(), Type: t} })
}

// given returns a value as a feed or as a constant.
func (s *sketch) given(value spec.Tensor, isFed bool) Operand {
	constant := Constant(value)
	if !isFed {
		return constant
	}
	param := Value{Label: s.newLabel(), Type: constant.Type}
	s.Params = append(s.Params, param)
	s.feeds = append(s.feeds, value)
	return param.operand()
}

// add appends a step, and returns its outputs.
func (s *sketch) add(step Step, outs ...Type) []Operand {
	step.Label = s.newLabel()
	step.Outs = s.newValues(outs)
	s.Steps = append(s.Steps, step)
	return lists.Map(step.Outs, Value.operand)
}

// plus appends a sum of scalars.
func (s *sketch) plus(x, y Operand) Operand {
	return s.add(Step{Op: "AddV2", Args: []Operand{x, y}}, x.Type)[0]
}

// compare appends a comparison of scalars.
func (s *sketch) compare(op string, x, y Operand) Operand {
	return s.add(Step{Op: op, Args: []Operand{x, y}}, boolScalar)[0]
}

// inner returns a block that takes these arguments.
func (s *sketch) inner(args []Operand, fill blockWriter) Block {
	inner := &sketch{labels: s.labels}
	inner.Params = s.newValues(operandTypes(args))
	inner.Results = fill(inner, lists.Map(inner.Params, Value.operand))
	return inner.Block
}

// loop appends a While, and returns the last values of its variables.
func (s *sketch) loop(form Form, variables []Operand, condition, body blockWriter) []Operand {
	blocks := []Block{s.inner(variables, condition), s.inner(variables, body)}
	step := Step{Op: While, Form: form, OwnsHeader: true, Args: variables, Blocks: blocks}
	return s.add(step, operandTypes(variables)...)
}
