// Package datasetmodel says what dataset pipelines and utilities must give. It has no
// iterators: each stage turns one whole list into another.
package datasetmodel

import (
	"math/big"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/dataset"
	"github.com/tfconform/conform/spec"
)

type element = []spec.Tensor

// A list is the elements that a dataset gives, and what follows them: spec.OK for the
// end of the sequence, an error's code, or unknown.
type list struct {
	elements []element
	then     spec.Code
}

const (
	// unknown follows where the model has stopped, or where two errors compete.
	unknown spec.Code = -1

	longestList = 40
	mostWork    = 400 // elements, in all the lists of a case
)

// A model evaluates one case.
type model struct {
	work  int
	calls int64 // the run's counter

	// These say what has happened anywhere in the case.
	gaveUp, passedInt64 bool
	endMayNotLast       bool // a read past that end may try the stage's input again
}

// add appends an element, or gives up on the rest of the list.
func (m *model) add(l *list, e element) bool {
	if m.work++; m.work > mostWork || len(l.elements) == longestList {
		l.then, m.gaveUp = unknown, true
		return false
	}
	l.elements = append(l.elements, e)
	return true
}

// extend appends a list, and reports whether that has come to its end.
func (m *model) extend(l *list, more list) bool {
	for _, e := range more.elements {
		if !m.add(l, e) {
			return false
		}
	}
	l.then = more.then
	return more.then == spec.OK
}

// isWellFormed reports whether the ops of a pipeline take their operands. They run
// before any element is asked for.
func isWellFormed(p dataset.Pipeline, scope element) bool {
	for i, s := range p {
		args := values(s.Args, scope)
		areScalars := !slices.ContainsFunc(args, func(t spec.Tensor) bool { return !t.IsScalar() })
		fits := true
		switch s.Op {
		case "RangeDataset":
			fits = areScalars && number(args[2]) != 0
		case "TensorSliceDataset":
			fits = hasRows(args)
		case "TakeDataset", "SkipDataset", "RepeatDataset":
			fits = areScalars
		case "BatchDatasetV2", "InterleaveDataset":
			fits = areScalars && !slices.ContainsFunc(args, func(t spec.Tensor) bool { return number(t) <= 0 })
		case "ZipDataset":
			fits = isWellFormed(s.Inner, scope)
		case "ConcatenateDataset":
			fits = isWellFormed(s.Inner, scope) && s.Inner.Width() == p[:i].Width()
		}
		if !fits {
			return false
		}
	}
	return true
}

// list evaluates a well-formed pipeline.
func (m *model) list(p dataset.Pipeline, scope element) list {
	s := p[len(p)-1]
	args, input := values(s.Args, scope), func() list { return m.list(p[:len(p)-1], scope) }
	f := closure{s, values(s.Captured, scope)}
	switch s.Op {
	case "RangeDataset":
		return m.numbers(number(args[0]), number(args[1]), number(args[2]))
	case "TensorDataset":
		return list{elements: []element{args}}
	case "TensorSliceDataset":
		return rowsOf(args)
	case "MapDataset", "ScanDataset":
		return m.scan(input(), f, args)
	case "FilterDataset", "TakeWhileDataset":
		return m.filter(input(), f)
	case "FlatMapDataset":
		return m.flatten(input(), f)
	case "InterleaveDataset":
		return m.interleave(input(), f, int(number(args[0])), int(number(args[1])))
	case "TakeDataset":
		return take(input(), number(args[0]))
	case "SkipDataset":
		return skip(input(), number(args[0]))
	case "RepeatDataset":
		return m.repeat(input, number(args[0]))
	case "BatchDatasetV2":
		return batch(input(), int(number(args[0])), s.Flag)
	case "UnbatchDataset":
		return m.unbatch(input())
	case "ZipDataset":
		return zip(input(), m.list(s.Inner, scope))
	}
	var joined list
	_ = m.extend(&joined, input()) && m.extend(&joined, m.list(s.Inner, scope))
	return joined
}

func (m *model) numbers(start, stop, step int64) (l list) {
	next := big.NewInt(start)
	for next.Cmp(big.NewInt(stop))*big.NewInt(step).Sign() < 0 && m.add(&l, element{spec.Scalar(next.Int64())}) {
		next.Add(next, big.NewInt(step))
	}
	m.passedInt64 = m.passedInt64 || !next.IsInt64()
	return l
}

func hasRows(components element) bool {
	return !slices.ContainsFunc(components, func(t spec.Tensor) bool {
		return t.IsScalar() || t.Shape()[0] != components[0].Shape()[0]
	})
}

// unbatch leaves open when an element without rows is refused, since its shape may be known beforehand.
func (m *model) unbatch(input list) (l list) {
	for _, e := range input.elements {
		if !hasRows(e) {
			return list{l.elements, unknown}
		}
		if !m.extend(&l, rowsOf(e)) {
			return l
		}
	}
	return list{l.elements, input.then}
}

func rowsOf(components element) list {
	elements := make([]element, components[0].Shape()[0])
	for _, component := range components {
		rows, _ := arith.Rows(component) // the pipeline is well formed
		for i, row := range rows {
			elements[i] = append(elements[i], row)
		}
	}
	return list{elements: elements}
}

// scan is a map if there is no state.
func (m *model) scan(input list, f closure, state element) (l list) {
	for _, e := range input.elements {
		results, code := m.call(f, slices.Concat(state, e))
		switch {
		case code == spec.OutOfRange && f.Flag:
			return list{l.elements, spec.InvalidArgument}
		case code == spec.OutOfRange:
			m.endMayNotLast = true
			return l
		case code != spec.OK:
			return list{l.elements, code}
		}
		state, l.elements = results[:len(state)], append(l.elements, results[len(state):])
	}
	return list{l.elements, input.then}
}

// inIterator is what a function's error becomes in any stage but a map or a scan.
func inIterator(code spec.Code) spec.Code {
	if code == spec.OutOfRange {
		return spec.Internal
	}
	return code
}

func (m *model) filter(input list, f closure) (l list) {
	for _, e := range input.elements {
		results, code := m.call(f, e)
		switch {
		case code != spec.OK:
			return list{l.elements, inIterator(code)}
		case results[0].Size() != 1:
			return list{l.elements, spec.InvalidArgument}
		case spec.Values[int64](results[0])[0] != 0:
			l.elements = append(l.elements, e)
		case f.Op == "TakeWhileDataset":
			return l
		}
	}
	return list{l.elements, input.then}
}

// inner is the list that a function makes of an element.
func (m *model) inner(f closure, e element) list {
	if _, code := m.call(f, e); code != spec.OK {
		return list{then: inIterator(code)}
	}
	return m.list(f.Inner, f.scope(e))
}

func (m *model) flatten(input list, f closure) (l list) {
	for _, e := range input.elements {
		if !m.extend(&l, m.inner(f, e)) {
			return l
		}
	}
	return list{l.elements, input.then}
}

// interleave goes round the lists of a cycle, and takes a block from each. A list
// that is too short for its block gives its place to the next of the input.
func (m *model) interleave(input list, f closure, cycle, block int) (l list) {
	places := make([]*list, cycle)
	isBusy := func(place *list) bool { return place != nil }
	for turn := 0; len(input.elements) > 0 || slices.ContainsFunc(places, isBusy); turn = (turn + 1) % cycle {
		if places[turn] == nil && len(input.elements) > 0 {
			places[turn], input.elements = new(m.inner(f, input.elements[0])), input.elements[1:]
		}
		current := places[turn]
		if current == nil {
			if input.then != spec.OK {
				break
			}
			continue
		}
		if !m.extend(&l, take(*current, int64(block))) {
			return l
		}
		if len(current.elements) < block {
			places[turn] = nil
		} else {
			current.elements = current.elements[block:]
		}
	}
	return list{l.elements, input.then}
}

func take(input list, count int64) list {
	if count < 0 || count > int64(len(input.elements)) {
		return input
	}
	return list{elements: input.elements[:count]}
}

func skip(input list, count int64) list {
	if count < 0 {
		return list{}
	}
	return list{input.elements[min(count, int64(len(input.elements))):], input.then}
}

func (m *model) repeat(input func() list, count int64) (l list) {
	for pass := int64(0); pass != count; pass++ {
		if m.work++; m.work > mostWork {
			m.gaveUp = true
			return list{l.elements, unknown}
		}
		once := input()
		if !m.extend(&l, once) {
			break
		}
		if count < 0 && len(once.elements) == 0 {
			m.endMayNotLast = true
			break
		}
	}
	return l
}

func batch(input list, size int, dropsRemainder bool) (l list) {
	for group := range slices.Chunk(input.elements, size) {
		if len(group) < size && (dropsRemainder || input.then != spec.OK) {
			break
		}
		var stacked element
		for i, first := range group[0] {
			var rows element
			for _, e := range group {
				rows = append(rows, e[i])
			}
			component, err := arith.Stack(spec.Int64, first.Shape(), rows)
			if err != nil {
				return list{l.elements, spec.InvalidArgument}
			}
			stacked = append(stacked, component)
		}
		l.elements = append(l.elements, stacked)
	}
	return list{l.elements, input.then}
}

func zip(left, right list) (l list) {
	for i := range min(len(left.elements), len(right.elements)) {
		l.elements = append(l.elements, slices.Concat(left.elements[i], right.elements[i]))
	}
	switch l.then = right.then; {
	case len(right.elements) == len(left.elements) && right.then == unknown && left.then != spec.OK:
	case len(right.elements) >= len(left.elements):
		l.then = left.then
	}
	return l
}
