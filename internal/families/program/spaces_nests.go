package program

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/space"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

// A construct is a conditional, a loop or a call in one form.
type construct struct {
	op    string
	form  Form
	needs []string
}

var (
	loopConstructs = []construct{
		{While, statelessForm, []string{"StatelessWhile", "while"}},
		{While, statefulForm, []string{"While", "while"}},
		{While, recursiveForm, []string{"If", spec.DirectCall, spec.Recursion}},
		{While, wiredForm, []string{"Enter", "frame"}},
		{While, wiredWithConstants, []string{"Enter", "frame"}},
	}
	constructs = append([]construct{
		{If, statelessForm, []string{"StatelessIf", "if"}},
		{If, statefulForm, []string{"If", "if"}},
		{If, wiredForm, []string{"Switch", "Merge", "merge"}},
		{Case, statelessForm, []string{"StatelessCase", "case"}},
		{Case, statefulForm, []string{"Case", "case"}},
		{Case, wiredForm, []string{"_SwitchN", "Merge", "merge"}},
		{Call, statelessForm, []string{"PartitionedCall", "partitioned-call"}},
		{Call, statefulForm, []string{"StatefulPartitionedCall", "partitioned-call"}},
		{Call, Direct, []string{spec.DirectCall, "direct-call"}},
	}, loopConstructs...)
)

// A level is a construct that holds the rest of a nest.
type level struct {
	construct
	inCondition bool // whether a loop holds it there, and not in its body
	holder      int  // the branch that holds it
	weight      int  // what the level adds to the nest's value
}

// A nest is its levels, the outermost first. It adds to an int32, by a sum that tells which blocks ran how often.
type nest []level

// Nests is every nest of up to three conditionals, loops and calls, each in every form.
func Nests() space.Space[Program] {
	const deepest = 3
	var levels []level
	for _, c := range constructs {
		levels = append(levels, level{construct: c})
	}
	for _, c := range loopConstructs {
		levels = append(levels, level{construct: c, inCondition: true})
	}
	var nests []nest
	var surround func(inner nest)
	surround = func(inner nest) {
		for _, l := range levels {
			if len(inner) < deepest && l.canHold(inner) {
				n := slices.Concat(nest{l}, inner)
				nests = append(nests, n)
				surround(n)
			}
		}
	}
	surround(nil)
	return space.Space[Program]{
		Of:    "nests",
		Size:  len(nests),
		Axes:  levels,
		Needs: func(index int) []string { return nests[index].needs() },
		Member: func(index int, _ steering.Settings) *rapid.Generator[Program] {
			return rapid.Custom(func(t *rapid.T) Program { return slices.Clone(nests[index]).draw(dice.New(t)) })
		},
	}
}

// canHold rules out what would be rendered as another member: a stateless form around a stateful op is stateful.
func (l level) canHold(inner nest) bool {
	if len(inner) == 0 {
		return !l.inCondition
	}
	isStateful := func(l level) bool { return l.form == statefulForm || l.form == recursiveForm }
	return l.form != statelessForm || !slices.ContainsFunc(inner, isStateful)
}

func (n nest) needs() (needs []string) {
	for _, l := range n {
		needs = append(needs, l.needs...)
	}
	return needs
}

// A course has, for each level, the branch that is taken or the number of trips.
type course []int

// draw runs the nest twice: all the way in, and on any course, which mostly skips a level.
func (n nest) draw(d dice.Dice) Program {
	through, other := make(course, len(n)), make(course, len(n))
	for i := range n {
		l := &n[i]
		l.weight = [...]int{1009, 101, 11}[i]
		if l.op == While {
			through[i] = d.Between(2, 3)
			other[i] = dice.Pick(d, 0, 0, 1, 2)
		} else {
			l.holder = d.Below(l.branches())
			through[i] = l.holder
			other[i] = d.Below(l.branches())
		}
	}
	s := newSketch()
	x := s.given(spec.Scalar(int32(d.Between(-6, 9))), true)
	var results []Operand
	for _, c := range []course{through, other} {
		isFed := !d.OneIn(4)
		var selectors []Operand
		for _, value := range n.selectors(c) {
			selectors = append(selectors, s.given(value, isFed))
		}
		results = append(results, n.write(s, x, selectors))
	}
	return s.program(results...)
}

func (l level) branches() int {
	switch l.op {
	case If:
		return 2
	case Case:
		return 3
	}
	return 1
}

// selectors returns the predicates, indices and bounds that make the nest take a course.
func (n nest) selectors(c course) (values []spec.Tensor) {
	for i, l := range n {
		switch {
		case l.op == If:
			values = append(values, spec.Scalar(c[i] == 0))
		case l.inCondition:
			values = append(values, spec.Scalar(int32(c[i]+n[i+1:].gain(c[i+1:]))))
		case l.op != Call:
			values = append(values, spec.Scalar(int32(c[i])))
		}
	}
	return values
}

// gain is what the nest adds on a course.
func (n nest) gain(c course) int {
	if len(n) == 0 {
		return 0
	}
	l, within := n[0], n[1:].gain(c[1:])
	switch {
	case l.inCondition:
		return c[0] * l.weight
	case l.op == While:
		return c[0] * (l.weight + within)
	case c[0] == l.holder:
		return l.weight + within
	}
	return l.bypass(c[0])
}

// bypass is what a branch adds that does not hold the rest of the nest.
func (l level) bypass(branch int) int { return -(branch + 2) * l.weight }

// write appends the nest, and returns what it makes of x.
func (n nest) write(s *sketch, x Operand, selectors []Operand) Operand {
	switch {
	case len(n) == 0:
		return x
	case n[0].op == While:
		return n.writeLoop(s, x, selectors)
	}
	return n.writeBranches(s, x, selectors)
}

// writeBranches takes a call for a single branch.
func (n nest) writeBranches(s *sketch, x Operand, selectors []Operand) Operand {
	l := n[0]
	step := Step{Op: l.op, Form: l.form}
	own := step.BlockArgs()
	step.Args = slices.Concat(selectors[:own], []Operand{x}, selectors[own:])
	for branch := range l.branches() {
		step.Blocks = append(step.Blocks, s.inner(step.Args[own:], func(s *sketch, params []Operand) []Operand {
			if branch != l.holder {
				return []Operand{s.plus(params[0], intConstant(l.bypass(branch)))}
			}
			return []Operand{n[1:].write(s, s.plus(params[0], intConstant(l.weight)), params[1:])}
		}))
	}
	return s.add(step, intScalar)[0]
}

// writeLoop counts up to the first selector. A nest in the condition adds to the counter before that is
// compared, so any wrong sum changes the number of trips.
func (n nest) writeLoop(s *sketch, x Operand, selectors []Operand) Operand {
	const counter, value, bound, rest = 0, 1, 2, 3 // among the variables
	l := n[0]
	inCondition, inBody := nest{}, n[1:]
	if l.inCondition {
		inCondition, inBody = inBody, inCondition
	}
	condition := func(s *sketch, v []Operand) []Operand {
		return []Operand{s.compare("Less", inCondition.write(s, v[counter], v[rest:]), v[bound])}
	}
	body := func(s *sketch, v []Operand) []Operand {
		next := slices.Clone(v)
		next[counter] = s.plus(v[counter], intConstant(1))
		next[value] = inBody.write(s, s.plus(v[value], intConstant(l.weight)), v[rest:])
		return next
	}
	return s.loop(l.form, slices.Concat([]Operand{intConstant(0), x}, selectors), condition, body)[value]
}
