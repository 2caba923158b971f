package dataset

// The datasets that apply a function to the elements of another.

import (
	"io"
	"runtime"
	"slices"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// stopper returns what an error of a map's or a scan's function becomes. OutOfRange
// is a way to end the sequence early, unless its length is promised to stay that of its source.
func stopper(o *operands, source *dataset) func(error) error {
	keepsLength := o.Attr("preserve_cardinality").GetB()
	if keepsLength {
		o.length = source.length
	}
	return func(err error) error {
		switch {
		case spec.CodeOf(err) != spec.OutOfRange:
			return err
		case keepsLength:
			return invalid("its function gave OUT_OF_RANGE, though preserve_cardinality is set: %v", err)
		}
		return io.EOF
	}
}

func mapped(o *operands) starter {
	source, f := o.dataset(), o.function()
	stop := stopper(o, source)
	return func(prefix *path) producer {
		input := source.iterate(prefix)
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			element, err := input.Next(step)
			if err != nil {
				return nil, err
			}
			results, err := f.Consume(step, element)
			return results, stop(err)
		}
	}
}

func scanned(o *operands) starter {
	source, initial, f := o.dataset(), o.state(), o.function()
	stop := stopper(o, source)
	stateTypes, declared := o.Attr("Tstate").GetList().GetType(), o.structure
	return func(prefix *path) producer {
		input, state := source.iterate(prefix), initial
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			element, err := input.Next(step)
			if err != nil {
				return nil, err
			}
			results, err := f.Consume(step, slices.Concat(state, element))
			if err != nil {
				return nil, stop(err)
			}
			width := min(len(state), len(results))
			if err := verifyTypes(stateTypes, results[:width], spec.Tensor.DType); err != nil {
				return nil, invalid("the new state does not fit: %v", err)
			}
			state, element = results[:width], results[width:]
			return element, declared.verify(element)
		}
	}
}

func filtered(o *operands) starter { return selected(o, false) }

func takenWhile(o *operands) starter { return selected(o, true) }

func selected(o *operands, endsAtRefusal bool) starter {
	source, predicate := o.dataset(), o.function()
	return func(prefix *path) producer {
		input := source.iterate(prefix)
		return func(step *kernels.Step) ([]spec.Tensor, error) {
			for {
				element, err := input.Next(step)
				if err != nil {
					return nil, err
				}
				if holds, err := predicate.holds(step, element); holds || err != nil {
					return element, err
				}
				if endsAtRefusal {
					return nil, io.EOF
				}
			}
		}
	}
}

func flatMapped(o *operands) starter { return inTurns(o.dataset(), o.function(), 1, 1) }

func interleaved(o *operands) starter {
	const autotune = -1
	source, f, cycle, block := o.dataset(), o.function(), o.integer("cycle_length"), o.integer("block_length")
	if cycle == autotune {
		cycle = int64(runtime.NumCPU())
	}
	o.require(cycle > 0 && block > 0, "cycle_length and block_length must be positive, not %d and %d", cycle, block)
	return inTurns(source, f, cycle, block)
}

func inTurns(source *dataset, f Function, cycle, block int64) starter {
	return func(prefix *path) producer {
		return (&rotation{input: source.iterate(prefix), f: f, prefix: prefix, cycle: cycle, block: block}).next
	}
}

// A rotation takes blocks of elements from several iterators in turn. One that ends
// loses its turn, and its place is filled from the input when it next comes up.
type rotation struct {
	input        *Iterator
	f            Function
	prefix       *path
	cycle, block int64

	places      []*Iterator // grows up to cycle; nil where vacant
	turn, open  int
	given, made int64 // elements in this turn; iterators in all
}

func (r *rotation) next(step *kernels.Step) ([]spec.Tensor, error) {
	for !r.input.ended || r.open > 0 {
		if r.turn == len(r.places) {
			r.places = append(r.places, nil)
		}
		if r.places[r.turn] == nil {
			if err := r.fill(step); err != nil {
				return nil, err
			}
			continue
		}
		element, err := r.places[r.turn].Next(step)
		if isEnd(err) {
			r.places[r.turn] = nil
			r.open--
			r.endTurn()
			continue
		}
		if r.given++; r.given == r.block {
			r.endTurn()
		}
		return element, err
	}
	return nil, io.EOF
}

func (r *rotation) fill(step *kernels.Step) error {
	element, err := r.input.Next(step)
	if isEnd(err) {
		r.endTurn()
		return nil
	}
	if err != nil {
		return err
	}
	if r.places[r.turn], err = r.f.iterate(step, element, r.made, r.prefix); err != nil {
		return err
	}
	r.open++
	r.made++
	return nil
}

func (r *rotation) endTurn() {
	r.turn, r.given = r.turn+1, 0
	if int64(r.turn) == r.cycle || r.input.ended && r.turn == len(r.places) {
		r.turn = 0
	}
}
