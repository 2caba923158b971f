package gradient

import (
	"iter"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Formula is a function of float64 tensors that may call others, and its arguments.
//
// The type of a value is a letter: s for a scalar, v for a vector of two, m for a
// 2x2 matrix, b for a vector of two bools. An operand is the nearest earlier value
// of its type, counting back, or else a constant. So any part can be deleted.
type Formula struct {
	functions []formulaFunction // the last is the root, and each calls only earlier ones
	codes     []int             // the elements of the root's arguments
	generic   bool              // the functions have an attr T
	// overriddenOp is an op of one operand for which the library names a gradient.
	overriddenOp string
}

type formulaFunction struct {
	params, results string
	resultBacks     []int
	steps           []formulaStep
	overridden      bool // the library names a gradient for it
	noInline        bool
}

type formulaStep struct {
	formulaRow // with one op and no type left open
	backs      [4]int
	callee     int  // if op is a call
	waits      bool // it has a control input
}

// In a formulaRow's types, T and U stand for any type of floats, and W for that
// to which they broadcast.
type formulaRow struct {
	op      string // separated by spaces
	in, out string
	index   spec.Tensor // a last operand, if it is not dead
	attrs   pb.Attrs
}

const (
	floatTypes = "svm"
	totalOps   = "Neg Square Tanh Sigmoid Sin Cos Identity"
)

var formulaRows = []formulaRow{
	{op: totalOps, in: "T", out: "T"},
	{op: totalOps + " Exp Abs Relu Sqrt Log", in: "T", out: "T"},
	{op: "StopGradient StopGradient ZerosLike OnesLike Floor Sign", in: "T", out: "T"},
	{op: "AddV2 Sub Mul", in: "TU", out: "W"},
	{op: "Mul Mul Add", in: "TU", out: "W"},
	{op: "Mul SquaredDifference RealDiv Maximum Minimum", in: "TU", out: "W"},
	{op: "AddN", in: "TTT", out: "T"},
	{op: "Sum Mean Max Prod", in: "m", out: "v", index: spec.Scalar[int32](1)},
	{op: "Sum Mean Min", in: "v", out: "s", index: spec.Scalar[int32](0)},
	{op: "MatMul", in: "mm", out: "m", attrs: pb.Attrs{"transpose_b": pb.BoolAttr(true)}},
	{op: "Transpose", in: "m", out: "m", index: spec.Vector[int32](1, 0)},
	{op: "Pack", in: "ss", out: "v"},
	{op: "Pack", in: "vv", out: "m"},
	{op: "Unpack", in: "v", out: "ss", attrs: pb.Attrs{"num": pb.IntAttr(2)}},
	{op: "Unpack", in: "m", out: "vv", attrs: pb.Attrs{"num": pb.IntAttr(2)}},
	{op: "Less GreaterEqual", in: "vs", out: "b"},
	{op: "LogicalNot Identity", in: "b", out: "b"},
	{op: "Select", in: "bvv", out: "v"},
	{op: "Select SelectV2", in: "bvv", out: "v"},
}

var overridableOps = strings.Fields("Neg Square Tanh Sigmoid Cos Exp")

// DifferentiatedOps lists the ops that op.Smooth and Formulas leave out unless the
// subject's gradient registry has them.
func DifferentiatedOps() []string {
	names := append(op.SmoothNames(), "PartitionedCall")
	for _, row := range formulaRows {
		names = append(names, strings.Fields(row.op)...)
	}
	return names
}

func isFormulaCall(op string) bool { return op == spec.DirectCall || op == "PartitionedCall" }

// Formulas generates formulas whose library names no gradient.
func Formulas(settings steering.Settings) *rapid.Generator[Formula] { return formulas(settings, false) }

// OverriddenFormulas generates formulas for some of whose functions and ops the
// library names gradients. Those are linear in the upstream gradients, and wrong.
func OverriddenFormulas(settings steering.Settings) *rapid.Generator[Formula] {
	return formulas(settings, true)
}

type formulaDrawer struct {
	dice.Dice
	rows  []formulaRow
	calls []string
}

func formulas(settings steering.Settings, overrides bool) *rapid.Generator[Formula] {
	var rows []formulaRow
	for _, row := range formulaRows {
		taken := slices.DeleteFunc(strings.Fields(row.op), func(op string) bool { return !settings.Differentiates(op) })
		if row.op = strings.Join(taken, " "); len(taken) > 0 {
			rows = append(rows, row)
		}
	}
	calls := []string{spec.DirectCall, spec.DirectCall}
	if settings.Differentiates("PartitionedCall") {
		calls = append(calls, "PartitionedCall")
	}
	return rapid.Custom(func(t *rapid.T) Formula {
		d := formulaDrawer{dice.New(t), rows, calls}
		f := Formula{generic: d.OneIn(3)}
		for range dice.Pick(d.Dice, 1, 2, 2, 3) {
			f.functions = append(f.functions, d.function(f.functions))
		}
		for range 7 {
			f.codes = append(f.codes, dice.Pick(d.Dice, 1, 2, 3, 5, 6, -1, -3, -5))
		}
		switch root := &f.functions[len(f.functions)-1]; {
		case overrides:
			function := &f.functions[d.Below(len(f.functions))]
			for _, step := range function.steps {
				if slices.Contains(overridableOps, step.op) && d.OneIn(2) {
					f.overriddenOp = step.op
				}
			}
			function.overridden = f.overriddenOp == ""
		case d.OneIn(64):
			root.results, root.resultBacks = "", nil
		}
		return f
	})
}

func (d formulaDrawer) function(callees []formulaFunction) formulaFunction {
	f := formulaFunction{noInline: d.OneIn(8)}
	for range d.Between(1, 3) {
		f.params += dice.Pick(d.Dice, "s", "v", "v", "m")
	}
	if d.OneIn(3) {
		f.params += "b"
	}
	types := f.params
	for range d.Between(1, 4) {
		var step formulaStep
		switch {
		case len(callees) > 0 && d.OneIn(2):
			step.op, step.callee = dice.Pick(d.Dice, d.calls...), len(callees)-1-d.Below(len(callees))*d.Below(2)
			types += callees[step.callee].results
		case len(d.rows) > 0:
			step.formulaRow = d.row(types)
			types += step.out
		default:
			continue
		}
		for i := range step.backs {
			step.backs[i] = d.back()
		}
		step.waits = d.OneIn(8)
		f.steps = append(f.steps, step)
	}
	for i := range dice.Pick(d.Dice, 1, 1, 2, 3) {
		f.results, f.resultBacks = f.results+string(types[len(types)-1-d.Below(len(types))*min(i, 1)]), append(f.resultBacks, d.back()*min(i, 1))
	}
	return f
}

func (d formulaDrawer) back() int { return dice.Pick(d.Dice, 0, 0, 1, 2) }

// row prefers ops for whose operands there are values.
func (d formulaDrawer) row(types string) formulaRow {
	row := dice.Pick(d.Dice, d.rows...)
	for tries := 0; tries < 2 && strings.Trim(row.in, "TU"+types) != ""; tries++ {
		row = dice.Pick(d.Dice, d.rows...)
	}
	floats := strings.ReplaceAll(types, "b", "")
	t, u := rune(floats[len(floats)-1]), rune(floats[d.Below(len(floats))])
	if d.OneIn(2) {
		t, u = u, t
	}
	bound := map[rune]rune{'T': t, 'U': u, 'W': rune(floatTypes[max(strings.IndexRune(floatTypes, t), strings.IndexRune(floatTypes, u))])}
	bind := func(letter rune) rune {
		if fixed, isOpen := bound[letter]; isOpen {
			return fixed
		}
		return letter
	}
	row.op, row.in, row.out = dice.Pick(d.Dice, strings.Fields(row.op)...), strings.Map(bind, row.in), strings.Map(bind, row.out)
	return row
}

// Smaller lists simpler formulas.
func (f Formula) Smaller() iter.Seq[Formula] {
	var simpler []Formula
	change := func(applies bool, edit func(*Formula)) {
		if changed := f; applies {
			edit(&changed)
			simpler = append(simpler, changed)
		}
	}
	change(len(f.functions) > 1, func(f *Formula) { f.functions = f.functions[:len(f.functions)-1] })
	change(f.generic, func(f *Formula) { f.generic = false })
	change(f.overriddenOp != "", func(f *Formula) { f.overriddenOp = "" })
	for i, function := range slices.Backward(f.functions) {
		for _, smaller := range function.smaller() {
			change(true, func(f *Formula) { f.functions = lists.With(f.functions, i, smaller) })
		}
	}
	return slices.Values(simpler)
}

func (f formulaFunction) smaller() (simpler []formulaFunction) {
	change := func(applies bool, edit func(*formulaFunction)) {
		if changed := f; applies {
			edit(&changed)
			simpler = append(simpler, changed)
		}
	}
	for i, step := range slices.Backward(f.steps) {
		change(true, func(f *formulaFunction) { f.steps = lists.Without(f.steps, i) })
		waits := step.waits
		step.waits = false
		change(waits, func(f *formulaFunction) { f.steps = lists.With(f.steps, i, step) })
	}
	for i := range f.results {
		change(len(f.results) > 1, func(f *formulaFunction) {
			f.results, f.resultBacks = f.results[:i]+f.results[i+1:], lists.Without(f.resultBacks, i)
		})
	}
	for i := range f.params {
		change(len(f.params) > 1, func(f *formulaFunction) { f.params = f.params[:i] + f.params[i+1:] })
	}
	change(f.overridden, func(f *formulaFunction) { f.overridden = false })
	change(f.noInline, func(f *formulaFunction) { f.noInline = false })
	return simpler
}
