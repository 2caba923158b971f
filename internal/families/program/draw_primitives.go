package program

import (
	"slices"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// An opRow says how to draw steps of one primitive op.
type opRow struct {
	op     string
	weight int
	dtypes []spec.DType // of the first operand
	rule   rule
}

// A rule completes a step that has its first operand, of type x. It returns
// the types of the outputs, or false if x does not suit.
type rule func(d *drawer, s *Step, x Type) ([]Type, bool)

// tabled draws stateless ops on all the dtypes that both programs and their rows have.
func tabled(weight int, rule rule, ops ...string) []opRow {
	return lists.Map(ops, func(op string) opRow {
		isLacked := func(dtype spec.DType) bool { return !slices.Contains(optable.Of(op).DTypes, dtype) }
		return opRow{op, weight, slices.DeleteFunc(slices.Clone(every), isLacked), rule}
	})
}

var (
	floats   = optable.Floats
	integers = optable.Indices
	bools    = []spec.DType{spec.Bool}
	flowing  = []spec.DType{spec.Float32, spec.Bool, spec.Int32}
	every    = slices.Concat(floats, integers, bools)
)

// Most faults lie in the wiring, so the ops that tell operands apart weigh most.
var arithmetic = slices.Concat(
	tabled(5, binary, "AddV2"),
	tabled(6, binary, "Sub"),
	tabled(3, binary, "Mul"),
	tabled(1, binary, "Maximum", "Minimum"),
	tabled(1, division, "FloorDiv", "FloorMod"),
	[]opRow{{"Div", 1, integers, division}, {"Mod", 1, integers, division}},
	tabled(1, halving, "RealDiv"),
	tabled(3, unary, "Neg"),
	tabled(1, unary, "Abs", "Square"),
	tabled(2, sum, "AddN"),
	tabled(2, comparison, "Less"),
	tabled(1, comparison, "LessEqual", "Greater", "GreaterEqual", "Equal", "NotEqual"),
	tabled(1, binary, "LogicalAnd", "LogicalOr"),
	tabled(1, unary, "LogicalNot"),
	[]opRow{{"Identity", 3, every, unary}, {"IdentityN", 3, every, forwarding}},
	tabled(2, unpacking, "Unpack"),
	tabled(1, unary, "ZerosLike"),
	tabled(2, conversion, "Cast"),
	tabled(1, reduction, "Sum", "Max", "All"),
	tabled(1, shapeOf, "Shape"),
	tabled(1, reshaping, "Reshape"),
	tabled(1, filling, "Fill"),
	tabled(1, tiling, "Tile"),
	tabled(1, concatenation, "ConcatV2"),
	tabled(1, counting, "Range"),
	tabled(2, matrixProduct, "MatMul"),
	[]opRow{{"NoOp", 1, every, controlOnly}, {"Assert", 3, bools, assertion}},
)

var dataflow = []opRow{
	{"Switch", 10, flowing, twoWay},
	{"_SwitchN", 3, flowing, manyWay},
	{"Merge", 8, flowing, joining},
	{"AddV2", 6, []spec.DType{spec.Float32}, binary},
	{"Neg", 1, []spec.DType{spec.Float32}, unary},
	{"Less", 1, []spec.DType{spec.Float32, spec.Int32}, comparison},
	{"LogicalAnd", 1, bools, binary},
	{"LogicalOr", 1, bools, binary},
	{"LogicalNot", 1, bools, unary},
	{"Identity", 3, flowing, unary},
	{"IdentityN", 1, []spec.DType{spec.Float32, spec.Bool}, forwarding},
	{"NoOp", 1, bools, controlOnly},
	{"ControlTrigger", 1, bools, controlOnly},
}

// logic has few kinds of op but those that compute predicates, so that most Switches read such a one.
var logic = []opRow{
	{"Switch", 9, []spec.DType{spec.Float32}, twoWay},
	{"AddV2", 6, []spec.DType{spec.Float32}, binary},
	{"Merge", 2, []spec.DType{spec.Float32}, joining},
	{"LogicalAnd", 2, bools, binary},
	{"LogicalOr", 2, bools, binary},
	{"LogicalNot", 2, bools, unary},
	{"Equal", 1, bools, comparison},
	{"NotEqual", 1, bools, comparison},
	{"ToBool", 2, []spec.DType{spec.Bool, spec.Int32}, truth},
	{"Identity", 1, bools, unary},
	{"IdentityN", 1, bools, forwarding},
	{"StopGradient", 1, bools, unary},
}

// intVariable is the handle of the one variable that effectful programs have.
var intVariable = Operand{Type: variableOf(intScalar)}

// The commonest ops on a variable.
const (
	assignOp = "AssignVariableOp"
	updateOp = "AssignAddVariableOp"
	readOp   = "ReadVariableOp"
)

var effectful = []opRow{
	{assignOp, 2, []spec.DType{spec.Int32}, consuming},
	{updateOp, 4, []spec.DType{spec.Int32}, consuming},
	{readOp, 2, []spec.DType{spec.Int32}, producing},
	{"Sub", 2, []spec.DType{spec.Int32}, binary},
	{"Less", 1, []spec.DType{spec.Int32}, comparison},
}

func (d *drawer) primitive(row opRow) (Step, bool) {
	first, ok := d.find(func(t Type) bool {
		return slices.Contains(row.dtypes, t.DType) && (t.isFixed() || slices.Contains(forAnyLength, row.op))
	})
	if !ok && row.op == listLength.op {
		return Step{}, false
	} else if !ok {
		first = Constant(d.literal(d.typeOf(dice.Pick(d.Dice, row.dtypes...))))
	}
	s := &d.current
	*s = Step{Op: row.op, Args: append(make([]Operand, 0, 2), first)}
	outs, fits := row.rule(d, s, first.Type)
	s.Outs = d.newValues(outs...)
	return *s, fits
}

func gives(types ...Type) ([]Type, bool) { return types, true }

func intLiteral(values ...int) Operand {
	return Constant(spec.Vector(lists.Map(values, func(v int) int32 { return int32(v) })...))
}

func unary(_ *drawer, _ *Step, x Type) ([]Type, bool) { return gives(x) }

func consuming(_ *drawer, s *Step, _ Type) ([]Type, bool) {
	s.Args = []Operand{intVariable, s.Args[0]}
	return gives()
}

func producing(_ *drawer, s *Step, x Type) ([]Type, bool) {
	s.Args = []Operand{intVariable}
	return gives(x)
}

func controlOnly(_ *drawer, s *Step, _ Type) ([]Type, bool) {
	s.Args = nil
	return gives()
}

func binary(d *drawer, s *Step, x Type) ([]Type, bool) {
	switch {
	case d.OneIn(8):
		s.Args = append(s.Args, s.Args[0])
	case x.Rank() > 0 && d.OneIn(3):
		s.Args = append(s.Args, d.operand(newType(x.DType, x.shape()[d.Between(1, x.Rank()):]...)))
	default:
		s.Args = append(s.Args, d.operand(x))
	}
	if d.OneIn(2) {
		slices.Reverse(s.Args)
	}
	return gives(x)
}

func comparison(d *drawer, s *Step, x Type) ([]Type, bool) {
	binary(d, s, x)
	return gives(newType(spec.Bool, x.shape()...))
}

func truth(*drawer, *Step, Type) ([]Type, bool) { return gives(boolScalar) }

// division leaves the divisor to chance now and then, which may fail the run.
func division(d *drawer, s *Step, x Type) ([]Type, bool) {
	if slices.Contains(integers, x.DType) && d.OneIn(4) {
		return binary(d, s, x)
	}
	s.Args = append(s.Args, Constant(filled(x, func() float64 { return dice.Pick(d.Dice, 2.0, -2, 3, -3) })))
	return gives(x)
}

func halving(d *drawer, s *Step, x Type) ([]Type, bool) {
	s.Args = append(s.Args, Constant(filled(x, func() float64 { return dice.Pick(d.Dice, 2.0, -2, 0.5, -1) })))
	return gives(x)
}

func sum(d *drawer, s *Step, x Type) ([]Type, bool) {
	for range d.Below(4) {
		s.Args = append(s.Args, d.operand(x))
	}
	return gives(x)
}

func forwarding(d *drawer, s *Step, _ Type) ([]Type, bool) {
	for range d.Between(1, 2) {
		s.Args = append(s.Args, d.anyOperand())
	}
	return gives(operandTypes(s.Args)...)
}

func conversion(d *drawer, _ *Step, x Type) ([]Type, bool) {
	return gives(newType(dice.Pick(d.Dice, d.dtypes...), x.shape()...))
}

func reduction(d *drawer, s *Step, x Type) ([]Type, bool) {
	keepDims := d.OneIn(4)
	var axes, shape []int
	for axis, size := range x.shape() {
		if d.OneIn(4) {
			shape = append(shape, size)
			continue
		}
		if axes = append(axes, axis-x.Rank()*d.Below(2)); keepDims {
			shape = append(shape, 1)
		}
	}
	if keepDims {
		s.Attrs = pb.Attrs{"keep_dims": pb.BoolAttr(true)}
	}
	s.Args = append(s.Args, intLiteral(axes...))
	return gives(newType(x.DType, shape...))
}

func shapeOf(_ *drawer, _ *Step, x Type) ([]Type, bool) { return gives(newType(spec.Int32, x.Rank())) }

func reshaping(d *drawer, s *Step, x Type) ([]Type, bool) {
	shape := dice.Pick(d.Dice, []int{x.size()}, []int{1, x.size()}, []int{x.size(), 1})
	if x.size() == 1 && d.OneIn(2) {
		shape = nil
	}
	written := slices.Clone(shape)
	if len(shape) > 0 && x.size() > 0 && d.OneIn(2) {
		written[d.Below(len(shape))] = -1
	}
	s.Args = append(s.Args, intLiteral(written...))
	return gives(newType(x.DType, shape...))
}

func filling(d *drawer, s *Step, x Type) ([]Type, bool) {
	out := d.typeOf(x.DType)
	s.Args = []Operand{intLiteral(out.shape()...), s.Args[0]}
	return []Type{out}, x.Rank() == 0
}

const mostElements = 16

func tiling(d *drawer, s *Step, x Type) ([]Type, bool) {
	multiples := make([]int, x.Rank())
	for axis := range multiples {
		multiples[axis] = dice.Pick(d.Dice, 1, 2, 2, 0)
		x.dims[axis] *= int16(multiples[axis])
	}
	s.Args = append(s.Args, intLiteral(multiples...))
	return []Type{x}, x.size() <= mostElements
}

func concatenation(d *drawer, s *Step, x Type) ([]Type, bool) {
	if x.Rank() == 0 {
		return nil, false
	}
	axis := d.Below(x.Rank())
	s.Args = append(s.Args, d.operand(x), Constant(spec.Scalar(int32(axis-x.Rank()*d.Below(2)))))
	x.dims[axis] *= 2
	return []Type{x}, x.size() <= mostElements
}

func counting(d *drawer, s *Step, x Type) ([]Type, bool) {
	start, count, delta := d.Between(-3, 4), d.Below(4), dice.Pick(d.Dice, 1, 2, -1, -3)
	limit := start + count*delta
	if count > 0 && delta != 1 && delta != -1 && d.OneIn(2) {
		limit -= delta / max(delta, -delta) // so that the last step is cut short
	}
	s.Args = lists.Map([]int{start, limit, delta}, func(v int) Operand {
		return Constant(filled(newType(x.DType), func() float64 { return float64(v) }))
	})
	return gives(newType(x.DType, count))
}

func matrixProduct(d *drawer, s *Step, x Type) ([]Type, bool) {
	if x.Rank() != 2 {
		return nil, false
	}
	transposeA, transposeB := d.OneIn(4), d.OneIn(4)
	rows, inner := int(x.dims[0]), int(x.dims[1])
	if transposeA {
		rows, inner = inner, rows
	}
	const cols = 2
	y := newType(x.DType, inner, cols)
	if transposeB {
		y = newType(x.DType, cols, inner)
	}
	s.Args = append(s.Args, d.operand(y))
	s.Attrs = pb.Attrs{"transpose_a": pb.BoolAttr(transposeA), "transpose_b": pb.BoolAttr(transposeB)}
	return gives(newType(x.DType, rows, cols))
}

// assertion mostly holds, so that the rest of the program is still checked.
func assertion(d *drawer, s *Step, _ Type) ([]Type, bool) {
	s.Args = []Operand{Constant(spec.Scalar(true)), d.anyOperand()}
	if d.OneIn(2) {
		s.Args[0] = d.operand(boolScalar)
	}
	return gives()
}

func twoWay(d *drawer, s *Step, x Type) ([]Type, bool) {
	s.Args = append(s.Args, d.operand(boolScalar))
	return gives(x, x)
}

func manyWay(d *drawer, s *Step, x Type) ([]Type, bool) {
	s.Args = append(s.Args, d.operand(intScalar))
	return gives(slices.Repeat([]Type{x}, d.Between(1, 4))...)
}

func joining(d *drawer, s *Step, x Type) ([]Type, bool) {
	for range dice.Pick(d.Dice, 1, 1, 1, 2, 2, 0) {
		s.Args = append(s.Args, d.operand(x))
	}
	return gives(x, intScalar)
}
