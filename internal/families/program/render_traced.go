package program

// What tf.function adds to a program, and what a graph may leave unsaid about shapes.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A secrecy says how much a graph leaves unsaid about the shapes of tensors that are not scalars.
type secrecy uint8

const (
	noSecrecy secrecy = iota
	unknownBatch
	unknownSizes
	unknownRank
)

func (s secrecy) shapeOf(t Type) *pb.TensorShapeProto {
	switch {
	case t.IsContainer() || t.Rank() == 0:
		return pb.NewShape()
	case s == unknownRank:
		return &pb.TensorShapeProto{UnknownRank: true}
	case s == unknownSizes:
		t = t.loosened()
	case s == unknownBatch:
		t = t.loosened(0)
	}
	return pb.NewShape(t.shape()...)
}

func (s secrecy) shapesAttr(types []Type) *pb.AttrValue {
	return pb.ListAttr(&pb.AttrValue_ListValue{Shape: lists.Map(types, s.shapeOf)})
}

// A tracer rewrites blocks as tf.function emits them.
type tracer struct {
	secrecy
	newLabel func() Label
}

// traced returns the block of a program as it is rendered. What that adds has negative labels.
func (p Program) traced() Block {
	var last Label
	t := &tracer{secrecy: p.secrecy, newLabel: func() Label {
		last--
		return last
	}}
	return t.block(p.Block)
}

// add appends a step of one output to a block, and returns that.
func (t *tracer) add(b *Block, op string, result Type, args ...Operand) Operand {
	out := Value{t.newLabel(), result}
	b.Steps = append(b.Steps, Step{Label: t.newLabel(), Op: op, Args: args, Outs: []Value{out}})
	return out.operand()
}

// block passes each result through an Identity.
func (t *tracer) block(b Block) Block {
	b.Steps = lists.Map(b.Steps, t.step)
	b.Results = lists.Map(b.Results, func(result Operand) Operand { return t.add(&b, "Identity", result.Type, result) })
	return b
}

func (t *tracer) step(s Step) Step {
	if len(s.Blocks) == 0 || s.Form > statefulForm {
		return s
	}
	if s.Op == While && s.OwnsHeader && !s.hasLoopCounter {
		s = t.withLoopCounter(s, intConstant(-1))
	}
	s.Blocks = lists.Map(s.Blocks, t.block)
	s.Attrs = pb.Attrs{"_read_only_resource_inputs": pb.ListAttr(&pb.AttrValue_ListValue{})}
	if s.Op != Call {
		s.Attrs[spec.LowerUsingSwitchMerge] = pb.BoolAttr(true)
		s.Attrs["output_shapes"] = t.shapesAttr(valueTypes(s.Outs))
	}
	if s.Op == While {
		s.Attrs["parallel_iterations"], s.Attrs["_num_original_outputs"] = pb.IntAttr(10), pb.IntAttr(len(s.Outs))
	}
	return s
}

// withLoopCounter puts two variables first: a count of the trips, and their maximum, which it does not test.
func (t *tracer) withLoopCounter(s Step, maximum Operand) Step {
	extra := func() []Value { return []Value{{t.newLabel(), intScalar}, {t.newLabel(), intScalar}} }
	s.Args, s.hasLoopCounter = slices.Concat([]Operand{intConstant(0), maximum}, s.Args), true
	s.Outs = slices.Concat(extra(), s.Outs)
	s.Blocks = lists.Map(s.Blocks, func(b Block) Block {
		b.Params, b.Steps = slices.Concat(extra(), b.Params), slices.Clip(b.Steps)
		return b
	})
	body := &s.Blocks[1]
	count := t.add(body, "AddV2", intScalar, body.Params[0].operand(), intConstant(1))
	body.Results = slices.Concat([]Operand{count, body.Params[1].operand()}, body.Results)
	return s
}
