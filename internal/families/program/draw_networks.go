package program

// The loops of neural networks.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// weights draws small floats, which keep a recurrence in bounds.
func (d *drawer) weights(shape ...int) spec.Tensor {
	return filled(newType(spec.Float32, shape...), func() float64 { return float64(d.Between(-4, 4)) / 4 })
}

// recurrence runs a cell over a batch of sequences, with or without a gate and a mask.
func (d *drawer) recurrence() {
	d.require(slices.Contains(d.dtypes, spec.Float32))
	steps, batch, features := d.Between(1, 4), d.Between(1, 3), d.Between(1, 3)
	width, gates := d.Between(1, 3), d.Between(1, 2)
	sequences := d.fedData(d.weights(steps, batch, features))
	input, recurrent := d.given(d.weights(features, gates*width)), d.given(d.weights(width, gates*width))
	bias := d.given(d.weights(gates * width))
	lengths := filled(newType(spec.Int32, batch, 1), func() float64 { return float64(d.Between(0, steps)) })
	carried := []Operand{Constant(d.weights(batch, width))}
	at := func(t Operand) Operand { return d.row(sequences, 0, t, false) }
	if d.OneIn(2) && d.Takes("TensorListFromTensor") {
		items := d.unstacked(sequences)
		at = func(t Operand) Operand { return d.itemOf(items, t) }
		carried = append(carried, d.reserved(carried[0].Type, steps))
	}
	cell := func(t Operand, carried []Operand) []Operand {
		state := carried[0]
		sum := d.op("AddV2", nil, d.op("MatMul", nil, at(t), input), d.op("MatMul", nil, state, recurrent))
		next := d.gated(d.op(dice.Pick(d.Dice, "BiasAdd", "AddV2"), nil, sum, bias), state, gates)
		if d.OneIn(2) {
			next = d.op("SelectV2", nil, d.op("Less", nil, t, d.fed(lengths)), next, state)
		}
		if len(carried) == 1 {
			return []Operand{next}
		}
		return []Operand{next, d.withItem(carried[1], t, next)}
	}
	if _, outs := d.loop(loopPlan{header: d.headerOver(sequences, 0), carried: carried, next: cell}); len(outs) > 1 {
		d.stacked(d.hide(outs[1]), steps)
	}
}

// gated returns the next state of a cell, from the sums of its one or two gates.
func (d *drawer) gated(sums, state Operand, gates int) Operand {
	activation := dice.Pick(d.Dice, "Tanh", "Tanh", "Relu", "Sigmoid")
	if gates == 1 {
		return d.op(activation, nil, sums)
	}
	split := Step{Op: "Split", Attrs: pb.Attrs{"num_split": pb.IntAttr(gates)}, Args: []Operand{intConstant(1), sums}}
	parts := d.results(split, false)
	keep := d.op("Sigmoid", nil, parts[0])
	replace := d.op("Sub", nil, Constant(spec.Scalar[float32](1)), keep)
	candidate := d.op(activation, nil, parts[len(parts)-1])
	return d.op("AddV2", nil, d.op("Mul", nil, keep, state), d.op("Mul", nil, replace, candidate))
}

// decoding feeds the likeliest token back, until every sequence has ended or is as long as it may be.
func (d *drawer) decoding() {
	d.require(slices.Contains(d.dtypes, spec.Float32))
	batch, vocabulary, width, length := d.Between(1, 2), d.Between(2, 5), d.Between(1, 3), d.Between(1, 5)
	embeddings, projection := d.given(d.weights(vocabulary, width)), d.given(d.weights(width, vocabulary))
	anyToken := func() float64 { return float64(d.Below(vocabulary)) }
	first := d.fed(filled(newType(spec.Int32, batch), anyToken))
	text := Constant(filled(newType(spec.Int32, length, batch), anyToken))
	grows := d.OneIn(2) && d.Takes(spec.ShapeChangingLoop)
	if grows {
		text.Type = text.Type.loosened()
	}
	step := func(t Operand, carried []Operand) []Operand {
		token, text, hasEnded := carried[0], carried[1], carried[2]
		logits := d.op("MatMul", nil, d.op("GatherV2", nil, embeddings, token, intConstant(0)), projection)
		token = d.op("ArgMax", pb.Attrs{"output_type": pb.TypeAttr(spec.Int32)}, logits, intConstant(-1))
		line := d.op("ExpandDims", nil, token, intConstant(0))
		if grows {
			text = d.op("ConcatV2", nil, text, line, intConstant(0))
		} else {
			text = d.op("TensorScatterUpdate", nil, text, d.op("Reshape", nil, t, intLiteral(1, 1)), line)
		}
		isEnd := d.op("Equal", nil, token, intConstant(int(anyToken())))
		return []Operand{token, text, d.op("LogicalOr", nil, hasEnded, isEnd)}
	}
	d.loop(loopPlan{
		header:  header{dtype: spec.Int32, stride: 1, trips: length},
		carried: []Operand{first, text, Constant(filled(newType(spec.Bool, batch), func() float64 { return 0 }))},
		next:    step,
		goesOn: func(carried []Operand) Operand {
			return d.op("LogicalNot", nil, d.op("All", nil, carried[2], intLiteral(0)))
		},
	})
}
