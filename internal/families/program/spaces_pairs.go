package program

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/internal/families/space"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

// A pair is an op that reads an output of another.
type pair struct {
	producer, consumer *pairedOp
	// These say whether the producer's operands are fed, and the consumer's other ones. Else they are constants.
	feedsProducer, feedsConsumer bool
}

// Pairs is every two ops of the table of which the first gives a dtype and rank that the second takes.
func Pairs() space.Space[Program] {
	all := lists.Map(optable.Rows, surveyed)
	var pairs []pair
	for c := range all {
		consumer := &all[c]
		inputs := ops.Lookup(consumer.name).Def.InputArg
		hasOthers := len(inputs) > 1 || inputs[0].NumberAttr != ""
		for p := range all {
			producer := &all[p]
			if producer.gives&consumer.takes == 0 {
				continue
			}
			pairs = append(pairs, pair{producer, consumer, false, false}, pair{producer, consumer, true, false})
			if hasOthers {
				pairs = append(pairs, pair{producer, consumer, false, true}, pair{producer, consumer, true, true})
			}
		}
	}
	return space.Space[Program]{
		Of:    "pairs",
		Size:  len(pairs),
		Axes:  lists.Map(all, func(p pairedOp) any { return []any{p.name, p.takes, p.gives} }),
		Needs: func(index int) []string { return []string{pairs[index].producer.name, pairs[index].consumer.name} },
		Member: func(index int, settings steering.Settings) *rapid.Generator[Program] {
			return rapid.Custom(func(t *rapid.T) Program {
				return pairs[index].draw(dice.New(t).Fork(), settings.Subject)
			})
		},
	}
}

// A joint is two valid calls, of which the second has an output of the first as an operand.
type joint struct {
	producer, consumer *trialCall
	port, operand      int
}

// draw returns the empty program, which is no case, if it finds no joint.
func (p pair) draw(d dice.Dice, subject spec.Description) Program {
	const attempts = 12
	for attempt := range attempts {
		find := p.forwards
		if attempt%3 == 2 {
			find = p.backwards
		}
		if j, isFound := find(d, subject); isFound {
			return p.write(d, j)
		}
	}
	return Program{}
}

// pickRecipe returns one that suits and, if it can, is of a declared dtype.
func (p pairedOp) pickRecipe(d dice.Dice, subject spec.Description, suits func(recipe) bool) (recipe, bool) {
	suited := slices.DeleteFunc(slices.Clone(p.recipes), func(r recipe) bool { return !suits(r) })
	if len(suited) == 0 {
		return recipe{}, false
	}
	return pickDeclared(d, suited, func(r recipe) bool { return subject.TakesOpOn(p.name, r.dtype) }), true
}

// forwards draws the producer, and then a consumer for the shape that it gives.
func (p pair) forwards(d dice.Dice, subject spec.Description) (joint, bool) {
	first, _ := p.producer.pickRecipe(d, subject, func(r recipe) bool { return r.gives&p.consumer.takes != 0 })
	producer, isValid := p.producer.call(d, subject, first.dtype, smallShape(d, first.rank))
	if !isValid {
		return joint{}, false
	}
	given := producer.outs[dice.Pick(d, producer.ports()...)]
	second, isTaken := p.consumer.pickRecipe(d, subject, func(r recipe) bool { return r.takes&kindOf(given) != 0 })
	if !isTaken {
		return joint{}, false
	}
	consumer, _ := p.consumer.call(d, subject, second.dtype, append([]int{}, given.Shape()...))
	return p.join(d, producer, consumer)
}

// backwards draws the consumer first, for it may have shapes of its own, which many a producer keeps.
func (p pair) backwards(d dice.Dice, subject spec.Description) (joint, bool) {
	second, _ := p.consumer.pickRecipe(d, subject, func(r recipe) bool { return r.takes&p.producer.gives != 0 })
	consumer, _ := p.consumer.call(d, subject, second.dtype, smallShape(d, second.rank))
	if consumer == nil {
		return joint{}, false
	}
	wanted := dice.Pick(d, consumer.Operands...).Value
	first, isGiven := p.producer.pickRecipe(d, subject, func(r recipe) bool { return r.gives&kindOf(wanted) != 0 })
	if !isGiven {
		return joint{}, false
	}
	producer, isValid := p.producer.call(d, subject, first.dtype, append([]int{}, wanted.Shape()...))
	if !isValid {
		return joint{}, false
	}
	return p.join(d, producer, consumer)
}

// join puts an output of the producer in the place of any data of its type, if the consumer is then valid.
func (p pair) join(d dice.Dice, producer, consumer *trialCall) (joint, bool) {
	// A list of one tensor would leave nothing to feed.
	if consumer == nil || p.feedsConsumer && len(consumer.Operands) == 1 {
		return joint{}, false
	}
	var joints []joint
	for _, port := range producer.ports() {
		out := producer.outs[port]
		for at, o := range consumer.Operands {
			if !o.IsIndex && kindOf(out)&kindOf(o.Value) != 0 && slices.Equal(out.Shape(), o.Value.Shape()) {
				joints = append(joints, joint{producer, consumer, port, at})
			}
		}
	}
	if len(joints) == 0 {
		return joint{}, false
	}
	j := dice.Pick(d, joints...)
	consumer.Operands[j.operand].Value = producer.outs[j.port]
	return j, consumer.run()
}

func (p pair) write(d dice.Dice, j joint) Program {
	s := newSketch()
	produced := j.producer.write(s, s.givenOperands(j.producer.Operands, p.feedsProducer))[j.port]
	others := s.givenOperands(lists.Without(j.consumer.Operands, j.operand), p.feedsConsumer)
	outs := j.consumer.write(s, slices.Insert(others, j.operand, produced))
	results := lists.Map(j.consumer.ports(), func(port int) Operand { return outs[port] })
	// A second reader forbids some rewrites of the two.
	if d.OneIn(4) {
		results = append(results, produced)
	}
	return s.program(results...)
}

func (c *trialCall) write(s *sketch, args []Operand) []Operand {
	return s.add(Step{Op: c.name, Attrs: c.Attrs, Args: args}, lists.Map(c.outs, typeOfTensor)...)
}

// givenOperands feeds sizes and axes only where there is no data to feed.
func (s *sketch) givenOperands(operands []op.Operand, areFed bool) []Operand {
	hasData := slices.ContainsFunc(operands, func(o op.Operand) bool { return !o.IsIndex })
	return lists.Map(operands, func(o op.Operand) Operand {
		return s.given(o.Value, areFed && (!o.IsIndex || !hasData))
	})
}
