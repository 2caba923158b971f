package program

// Conditionals and calls as front ends write them.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// A branch draws the steps of a block that has no parameters, and returns its results.
type branch func() []Operand

// choose adds an If or, on an int32, a Case. A size in which the results of the branches differ varies.
func (d *drawer) choose(selector Operand, branches ...branch) []Operand {
	s := d.stepOf(Case)
	if selector.Type.DType == spec.Bool {
		s = d.stepOf(If)
	}
	s.Args = []Operand{selector}
	return d.enclose(s, branches)
}

func (d *drawer) call(body branch) []Operand { return d.enclose(d.stepOf(Call), []branch{body}) }

func (d *drawer) enclose(s Step, branches []branch) []Operand {
	s.Blocks = lists.Map(branches, func(draw branch) Block {
		return d.inner(nil, func([]Operand) []Operand { return draw() })
	})
	types := operandTypes(s.Blocks[0].Results)
	for _, b := range s.Blocks[1:] {
		for i, result := range b.Results {
			types[i] = types[i].joined(result.Type)
			d.require(types[i].admits(result.Type))
		}
	}
	return d.emit(s, types...)
}

// fedPredicate returns a bool scalar that no optimizer can know.
func (d *drawer) fedPredicate() Operand {
	if d.OneIn(2) {
		return d.fed(spec.Scalar(d.OneIn(2)))
	}
	return d.op(dice.Pick(d.Dice, "Less", "Greater", "Equal"), nil, d.fed(d.literal(intScalar)), intConstant(1))
}

// selector returns a predicate or an index, and its number of branches.
func (d *drawer) selector() (Operand, int) {
	if !d.OneIn(3) || !slices.ContainsFunc(d.forms, func(row formRow) bool { return row.op == Case }) {
		return d.fedPredicate(), 2
	}
	ways := dice.Pick(d.Dice, 2, 3, 3, 4, 10, 34)
	return d.given(spec.Scalar(int32(d.Below(ways)))), ways
}

// unlikeBranches returns values of different shapes, and goes on with whichever comes.
func (d *drawer) unlikeBranches() {
	x := d.tensor(1, 3)
	selector, ways := d.selector()
	reshaped := func() []Operand {
		if d.OneIn(3) {
			return []Operand{x}
		}
		return []Operand{d.applied(dice.Pick(d.Dice, "Slice", "Tile", "ConcatV2", "Pad", "Transpose", "Neg"), x)}
	}
	d.useVarying(d.choose(selector, slices.Repeat([]branch{reshaped}, ways)...)[0])
}

// useVarying reads a value in ways that depend on its sizes.
func (d *drawer) useVarying(x Operand) {
	if x.Type.isFixed() || d.OneIn(4) {
		return
	}
	d.attempt(func() {
		switch d.Below(5) {
		case 0:
			d.op("Reshape", nil, x, intLiteral(-1))
		case 1:
			d.varyingOp("Fill", nil, d.op("Shape", nil, x), d.operand(newType(x.Type.DType)))
		case 2:
			d.op("AddV2", nil, x, d.applied(dice.Pick(d.Dice, "ZerosLike", "OnesLike", "Neg"), x))
		default:
			d.applied(dice.Pick(d.Dice, "Shape", "Size", "Sum", "Mean", "ZerosLike", "Transpose"), x)
		}
	})
}

// hazard returns a step that fails on the feeds, unless they are safe, and the predicate that says so.
func (d *drawer) hazard(isSafe bool) (risk func() Operand, holds Operand) {
	// The samples are safe either way, so that the step can be typed.
	fed := func(safe, unsafe int32) Operand {
		o := d.fed(spec.Scalar(map[bool]int32{true: safe, false: unsafe}[isSafe]))
		d.samples[o.Label] = spec.Scalar(safe)
		return o
	}
	if d.OneIn(2) {
		x, divisor := d.operand(d.typeOf(spec.Int32)), fed(dice.Pick[int32](d.Dice, 2, -3), 0)
		name := dice.Pick(d.Dice, "FloorDiv", "FloorMod", "Div")
		return func() Operand { return d.op(name, nil, x, divisor) }, d.op("NotEqual", nil, divisor, intConstant(0))
	}
	x := d.tensor(1, 3)
	length := int(x.Type.dims[0])
	position := fed(int32(d.Below(length)), int32(length+d.Below(3)))
	return func() Operand { return d.row(x, 0, position, false) }, d.op("Less", nil, position, intConstant(length))
}

// guardedBranch has a branch that is valid only when it is taken.
func (d *drawer) guardedBranch() {
	risk, isSafe := d.hazard(d.OneIn(3))
	var t Type
	guarded := func() []Operand {
		y := risk()
		t = y.Type
		return []Operand{y}
	}
	d.choose(isSafe, guarded, func() []Operand { return []Operand{Constant(d.literal(t))} })
}

// guardedLoop has an invariant that is valid only if the loop makes a trip.
func (d *drawer) guardedLoop() {
	h := d.anyHeader()
	if h.trips = 0; d.OneIn(4) {
		h.trips = 2
	}
	risk, isSafe := d.hazard(h.trips > 0)
	d.hide(isSafe)
	d.loop(loopPlan{header: h, carried: []Operand{d.tensor(0, 2)}, next: func(_ Operand, carried []Operand) []Operand {
		return []Operand{d.mixed(carried[0], risk())}
	}})
}
