package program

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/space"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

// A loopHeader is for i := start; i test bound; i += stride.
type loopHeader struct {
	start, bound int
	test         headerTest
	stride       headerStride
	fed          headerFeeds
}

type headerTest struct {
	op           string
	isBoundFirst bool
}

type headerStride struct {
	op string // AddV2 or Sub
	by int
}

// headerFeeds says which parts of a header are fed. The others are constants.
type headerFeeds struct{ start, bound, stride bool }

// LoopHeaders is every loop that ends, of those with a few starts, bounds and strides and any comparison.
func LoopHeaders() space.Space[Program] {
	ends := []int{-4, -1, 0, 1, 2, 7}
	strides := []headerStride{
		{"AddV2", 1}, {"AddV2", 2}, {"AddV2", 3}, {"AddV2", -1}, {"AddV2", -2}, {"AddV2", -3}, {"Sub", 1}, {"Sub", 2},
	}
	var tests []headerTest
	for _, op := range []string{"Less", "LessEqual", "Greater", "GreaterEqual", "Equal", "NotEqual"} {
		tests = append(tests, headerTest{op, false}, headerTest{op, true})
	}
	var ending []loopHeader
	for index := range len(ends) * len(ends) * len(tests) * len(strides) {
		digits := space.Digits(index)
		h := loopHeader{
			start:  space.Next(&digits, ends),
			bound:  space.Next(&digits, ends),
			test:   space.Next(&digits, tests),
			stride: space.Next(&digits, strides),
		}
		if h.ends() {
			ending = append(ending, h)
		}
	}
	const feedings = 2 * 2 * 2
	headerAt := func(index int) loopHeader {
		digits, either := space.Digits(index), []bool{false, true}
		h := space.Next(&digits, ending)
		h.fed = headerFeeds{space.Next(&digits, either), space.Next(&digits, either), space.Next(&digits, either)}
		return h
	}
	return space.Space[Program]{
		Of:    "loop headers",
		Size:  len(ending) * feedings,
		Axes:  []any{ends, tests, strides},
		Needs: func(index int) []string { return headerAt(index).needs() },
		Member: func(index int, settings steering.Settings) *rapid.Generator[Program] {
			return rapid.Custom(func(t *rapid.T) Program { return headerAt(index).draw(dice.New(t), settings) })
		},
	}
}

func (h loopHeader) needs() []string { return []string{h.test.op, h.stride.op, "AddV2"} }

func (h loopHeader) holdsAt(counter int) bool {
	x, y := counter, h.bound
	if h.test.isBoundFirst {
		x, y = y, x
	}
	switch h.test.op {
	case "Less":
		return x < y
	case "LessEqual":
		return x <= y
	case "Greater":
		return x > y
	case "GreaterEqual":
		return x >= y
	case "Equal":
		return x == y
	}
	return x != y
}

// ends reports whether the loop stops without overflow. It must do so by the time it has passed its bound.
func (h loopHeader) ends() bool {
	stride := h.stride.by
	if h.stride.op == "Sub" {
		stride = -stride
	}
	distance := max(h.bound-h.start, h.start-h.bound)
	for trips := range distance + 2 {
		if !h.holdsAt(h.start + trips*stride) {
			return true
		}
	}
	return false
}

// draw chooses the loop's form and its counter's dtype. The loop counts its trips and sums its counter.
func (h loopHeader) draw(d dice.Dice, settings steering.Settings) Program {
	// No runtime looks for a header in a recursion, and several crash on any, which would hide the member.
	suits := func(c construct) bool { return c.form != recursiveForm && settings.Takes(c.needs...) }
	loop := pickDeclared(d, loopConstructs, suits)
	dtypes := []spec.DType{spec.Int32, spec.Int32, spec.Int64, spec.Float32}
	dtype := pickDeclared(d, dtypes, func(dtype spec.DType) bool {
		return !slices.ContainsFunc(h.needs(), func(op string) bool { return !settings.Subject.TakesOpOn(op, dtype) })
	})
	number := func(value int) spec.Tensor { return scalarOf(dtype, float64(value)) }

	const counter, trips, sum = 0, 1, 2 // among the variables
	s := newSketch()
	variables := []Operand{
		counter: s.given(number(h.start), h.fed.start),
		trips:   s.given(number(d.Between(-6, 9)), true),
		sum:     Constant(number(0)),
	}
	// A part that is fed reaches the blocks as a variable, and a constant is written inside them.
	part := func(value int, isFed bool) func(variables []Operand) Operand {
		if !isFed {
			return func([]Operand) Operand { return Constant(number(value)) }
		}
		at := len(variables)
		variables = append(variables, s.given(number(value), true))
		return func(variables []Operand) Operand { return variables[at] }
	}
	bound := part(h.bound, h.fed.bound)
	stride := part(h.stride.by, h.fed.stride)
	condition := func(s *sketch, v []Operand) []Operand {
		if h.test.isBoundFirst {
			return []Operand{s.compare(h.test.op, bound(v), v[counter])}
		}
		return []Operand{s.compare(h.test.op, v[counter], bound(v))}
	}
	body := func(s *sketch, v []Operand) []Operand {
		next := slices.Clone(v)
		next[counter] = s.add(Step{Op: h.stride.op, Args: []Operand{v[counter], stride(v)}}, v[counter].Type)[0]
		next[trips] = s.plus(v[trips], Constant(number(1)))
		next[sum] = s.plus(v[sum], v[counter])
		return next
	}
	last := s.loop(loop.form, variables, condition, body)
	// An optimizer may treat a loop otherwise if nothing reads its counter.
	return s.program(dice.Pick(d, last[:sum+1], last[trips:sum+1], last[trips:trips+1])...)
}

// pickDeclared returns the first choice if none is declared. The case is then not sent.
func pickDeclared[E any](d dice.Dice, choices []E, isDeclared func(E) bool) E {
	declared := slices.DeleteFunc(slices.Clone(choices), func(choice E) bool { return !isDeclared(choice) })
	if len(declared) == 0 {
		return choices[0]
	}
	return dice.Pick(d, declared...)
}
