package wrong

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
)

// A loop is what can be told of a While's condition as it starts.
type loop struct {
	headers    []header
	otherExits int // terms of the condition that are no header

	cond, body *unit
	variables  []spec.Tensor
}

// A header compares a counter with a bound that it moves towards.
type header struct {
	counter, bound      int // positions among the variables; the bound's is -1 if it is a constant of the condition
	distance, stride    int // from the start to the bound, and of one trip, both in the counter's direction
	descends, inclusive bool
}

func (h header) trips() int {
	if h.inclusive {
		h.distance++
	}
	return max(0, (h.distance+h.stride-1)/h.stride)
}

// Trips returns how often a While is to run, if count can tell without its condition.
func Trips(count func(*loop) (int, bool), cond, body *graph.Body, variables []spec.Tensor) (trips int, isCounted bool) {
	l := &loop{variables: variables}
	l.cond, _ = unitOf(cond) // both have been scheduled before
	l.body, _ = unitOf(body)
	if len(l.cond.results) != 1 || len(l.cond.feeds) != len(variables) || len(l.body.feeds) != len(variables) {
		return 0, false
	}
	l.addTerm(l.cond.results[0].origin())
	return count(l)
}

// onlyHeader returns the header that is the whole condition.
func (l *loop) onlyHeader() (header, bool) {
	if len(l.headers) != 1 || l.otherExits > 0 {
		return header{stride: 1}, false
	}
	return l.headers[0], true
}

var mirrored = map[string]string{
	"Less": "Greater", "LessEqual": "GreaterEqual",
	"Greater": "Less", "GreaterEqual": "LessEqual",
}

func (l *loop) addTerm(term value) {
	switch {
	case term.is("LogicalAnd"):
		l.addTerm(term.operand(0))
		l.addTerm(term.operand(1))
	case mirrored[term.op] == "":
		l.otherExits++
	case l.addHeader(term.op, term.in[0], term.in[1]):
	case l.addHeader(mirrored[term.op], term.in[1], term.in[0]):
	default:
		l.otherExits++
	}
}

func (l *loop) addHeader(comparison string, counter, bound value) (isAdded bool) {
	h := header{
		counter: counter.position(), bound: bound.position(),
		descends:  comparison == "Greater" || comparison == "GreaterEqual",
		inclusive: comparison == "LessEqual" || comparison == "GreaterEqual",
	}
	if h.counter < 0 || h.counter >= len(l.body.results) {
		return false
	}
	start, hasStart := integer(l.variables[h.counter])
	end, hasEnd := l.invariant(bound)
	step, hasStep := increment(l.body.results[h.counter], l.body.feeds[h.counter].output(), l.invariant)
	if h.distance, h.stride = end-start, step; h.descends {
		h.distance, h.stride = -h.distance, -h.stride
	}
	if !hasStart || !hasEnd || !hasStep || h.stride <= 0 {
		return false
	}
	l.headers = append(l.headers, h)
	return true
}

// invariant returns an integer of the condition or the body that is the same in every trip.
func (l *loop) invariant(v value) (int, bool) {
	if l.body.isInvariant(v.position()) {
		return integer(l.variables[v.position()])
	}
	return constantInteger(v)
}

func constantInteger(v value) (int, bool) { return integer(v.constant()) }

// increment returns what next adds to counter, if valueOf knows it.
func increment(next, counter value, valueOf func(value) (int, bool)) (int, bool) {
	switch next = next.origin(); {
	case next.is("Add", "AddV2") && next.operand(0) == counter:
		return valueOf(next.in[1])
	case next.is("Add", "AddV2") && next.operand(1) == counter:
		return valueOf(next.in[0])
	case next.is("Sub") && next.operand(0) == counter:
		step, ok := valueOf(next.in[1])
		return -step, ok
	}
	return 0, false
}
