package program

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// A formRow is one way to render one kind of step with blocks.
type formRow struct {
	op    string
	form  Form
	needs []string // the ops and features that the rendering uses
}

var (
	counterOps = []string{"Greater", "Sub", "LogicalAnd"}
	frameOps   = append(strings.Fields("Enter Merge LoopCond Switch NextIteration Exit Identity frame"), counterOps...)

	wiredIf        = formRow{If, wiredForm, []string{"Switch", "Merge", "Identity", "merge"}}
	wiredCase      = formRow{Case, wiredForm, []string{"_SwitchN", "Merge", "Identity", "merge"}}
	wiredWhile     = formRow{While, wiredForm, frameOps}
	wiredConstant  = formRow{While, wiredWithConstants, frameOps}
	recursiveWhile = formRow{While, recursiveForm, append([]string{"If", spec.DirectCall}, counterOps...)}

	flowForms    = []formRow{wiredIf, wiredIf, wiredCase, wiredWhile, wiredConstant, wiredConstant}
	programForms = []formRow{
		{If, statelessForm, []string{"StatelessIf", "if"}},
		{If, statefulForm, []string{"If", "if"}},
		{If, statefulForm, []string{"If", "if"}},
		{Case, statelessForm, []string{"StatelessCase", "case"}},
		{Case, statefulForm, []string{"Case", "case"}},
		{While, statelessForm, append([]string{"StatelessWhile", "while"}, counterOps...)},
		{While, statefulForm, append([]string{"While", "while"}, counterOps...)},
		{While, statefulForm, append([]string{"While", "while"}, counterOps...)},
		{Call, statelessForm, []string{"PartitionedCall", "partitioned-call"}},
		{Call, statefulForm, []string{"StatefulPartitionedCall", "partitioned-call"}},
		{Call, Direct, []string{spec.DirectCall, "direct-call"}},
		{Call, Direct, []string{spec.DirectCall, "direct-call"}},
		wiredIf, wiredCase, wiredWhile, wiredConstant,
	}
)

func (d *drawer) compound() Step {
	if s, ok := d.repeat(); ok {
		return s
	}
	row := dice.Pick(d.Dice, d.forms...)
	s := Step{Op: row.op, Form: row.form, relay: dice.Pick(d.Dice, "", "Identity")}
	s.padded = row.op == While && row.form >= wiredForm && d.OneIn(3)
	if row.form < recursiveForm {
		s.Generic = d.rarely(4, spec.PolymorphicFunction) && d.Takes(spec.PolymorphicFunction, spec.PolymorphicSignature)
		s.noInline = d.OneIn(16) && d.Takes("noinline")
	} else if row.form >= wiredForm && s.Op == While && d.quirky && d.OneIn(2) {
		s.quirk = quirk(d.Between(1, int(quirks)-1))
	}
	// A step that waits on a Merge is live under a disjunction, which is the hard case.
	if at := slices.IndexFunc(d.steps, func(earlier Step) bool { return earlier.Op == "Merge" }); at >= 0 && d.OneIn(2) {
		s.After = []Label{d.steps[at].Label}
	}
	// In a free-form graph, the step before is the likeliest to be dead where the arguments are not.
	if row.form < recursiveForm && d.quirky && len(d.steps) > 0 && d.OneIn(2) {
		s.After = append(s.After, d.steps[len(d.steps)-1].Label)
	}
	switch odd := row.form < recursiveForm && d.odd && d.OneIn(5); {
	case s.Op == If && odd:
		s.Args = append(s.Args, d.oddPredicate())
	case s.Op == If:
		s.Args = append(s.Args, d.predicate())
	case s.Op == While && odd && d.OneIn(32):
		s.Blocks = []Block{{}, {}}
		return s
	case s.Op != Call:
		if s.Op == While && odd && d.Takes("Cast", spec.NonBoolPredicate) {
			s.Truth = dice.Pick(d.Dice, d.dtypes...)
		}
		s.Args = append(s.Args, d.count())
	}
	for range dice.Pick(d.Dice, 1, 1, 1, 2, 2, 2, 3, 0) {
		// Values of one type can be mixed up without an error.
		if last := len(s.Args) - 1; last > 0 && d.OneIn(3) {
			s.Args = append(s.Args, d.operand(s.Args[last].Type))
		} else {
			s.Args = append(s.Args, d.passedOperand())
		}
	}
	if s.Op == While {
		if first, ok := d.accumulator(); ok {
			s.Args = append(s.Args, first)
		}
	}
	d.depth++
	if s.Op == While {
		d.drawLoop(&s)
	} else {
		d.drawBranches(&s)
	}
	d.depth--
	return s
}

// repeat runs the blocks of an earlier step again, so that one function has
// several call sites.
func (d *drawer) repeat() (Step, bool) {
	if len(d.steps) == 0 || !d.OneIn(3) {
		return Step{}, false
	}
	s := dice.Pick(d.Dice, d.steps...)
	if len(s.Blocks) == 0 {
		return Step{}, false
	}
	s.Args = lists.Map(s.Args, func(o Operand) Operand {
		// The blocks of a wide program may count on their integers and on the sizes of what they get.
		if d.isWide() && (!slices.Contains(floats, o.Type.DType) || !o.Type.isFixed() || !o.literal.IsDead()) {
			return o
		}
		return d.operand(o.Type)
	})
	s.After, s.Outs = nil, d.newValues(valueTypes(s.Outs)...)
	return s, true
}

// count returns the index of a Case, or the trips of a While.
func (d *drawer) count() Operand {
	if d.isWide() {
		return d.given(spec.Scalar(int32(d.Below(4))))
	}
	return d.operand(intScalar)
}

// predicate returns a bool scalar, compared on the spot if there is none yet.
func (d *drawer) predicate() (o Operand) {
	if d.isWide() && d.OneIn(2) && d.attempt(func() { o = d.fedPredicate() }) {
		return o
	}
	isPredicate := func(v Value) bool { return v.Type == boolScalar }
	at := slices.IndexFunc(d.ops, func(row opRow) bool { return row.op == "Less" })
	if at >= 0 && !slices.ContainsFunc(d.values, isPredicate) {
		isComparable := func(t Type) bool { return t.Rank() == 0 && slices.Contains(d.ops[at].dtypes, t.DType) }
		if x, ok := d.find(isComparable); ok {
			args := []Operand{x, Constant(d.literal(x.Type))}
			d.addStep(Step{Op: "Less", Args: args, Outs: d.newValues(boolScalar)}, nil)
		}
	}
	return d.operand(boolScalar)
}

// oddPredicate returns any tensor that the subject takes as a predicate.
func (d *drawer) oddPredicate() Operand {
	o := d.anyOperand()
	t := o.Type
	// One element is where "not empty" and "true" are most easily confused.
	if d.OneIn(2) {
		t = newType(spec.Bool, 1)
	}
	if !d.Takes(spec.NonBoolPredicate) {
		t.DType = spec.Bool
	}
	if !d.Takes(spec.NonScalarPredicate) {
		t = newType(t.DType)
	}
	if t != o.Type {
		return d.operand(t)
	}
	return o
}

func (d *drawer) blockLength() int { return dice.Pick(d.Dice, 1, 1, 2, 2, 3, 4, 6, 0) }

func (d *drawer) drawBranches(s *Step) {
	params, branches, results := s.Args[s.BlockArgs():], 1, dice.Pick(d.Dice, 1, 1, 1, 2, 2, 2, 3, 0)
	switch s.Op {
	case If:
		branches = 2
	case Case:
		branches = d.Between(1, 4)
	}
	if s.Form >= wiredForm {
		results = max(1, results)
	}
	// The first branch decides the types that all return.
	first := d.block(params, d.blockLength(), func() (operands []Operand) {
		for range results {
			operands = append(operands, d.passedOperand())
		}
		return operands
	})
	types := operandTypes(first.Results)
	s.Blocks, s.Outs = []Block{first}, d.newValues(types...)
	for len(s.Blocks) < branches {
		s.Blocks = append(s.Blocks, d.block(params, d.blockLength(), func() []Operand { return d.operands(types) }))
	}
}

func (d *drawer) drawLoop(s *Step) {
	types := operandTypes(s.Args)
	cond := Block{Params: d.newValues(types...)}
	if d.OneIn(3) {
		cond = d.block(s.Args, d.blockLength(), func() []Operand { return []Operand{d.predicate()} })
	}
	body := d.block(s.Args, d.blockLength(), func() []Operand {
		variables := d.values[:len(types)]
		return lists.Map(variables[1:], func(v Value) Operand {
			other := dice.Pick(d.Dice, variables...)
			switch {
			case d.OneIn(4):
				return v.operand()
			case d.growing && (v.Type == listType || v.Type == anyLength):
				return d.grown(v, variables[0])
			case other.Type == v.Type && other != v && d.OneIn(2):
				return other.operand()
			}
			return d.operand(v.Type)
		})
	})
	s.Blocks, s.Outs = []Block{cond, body}, d.newValues(types...)
}

func (d *drawer) operands(types []Type) []Operand {
	return lists.Map(types, d.operand)
}

func operandTypes(operands []Operand) []Type {
	return lists.Map(operands, func(o Operand) Type { return o.Type })
}

func valueTypes(values []Value) []Type {
	return lists.Map(values, func(v Value) Type { return v.Type })
}
