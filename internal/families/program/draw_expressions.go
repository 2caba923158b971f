package program

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Expressions draws short programs without control flow, of the kind that an
// optimizer simplifies: few ops, which thus meet each other, one dtype, and constants
// such as all zeros or all ones.
func Expressions(settings steering.Settings) *rapid.Generator[Program] {
	whole := newLanguage(settings, slices.Concat(arithmetic, algebra), nil, []spec.DType{
		spec.Float32, spec.Float32, spec.Float32, spec.Int32, spec.Int32, spec.Float64, spec.Int64,
	})
	whole.shaped, whole.algebraic = true, true
	return rapid.Custom(func(t *rapid.T) Program {
		lang := *whole
		d := lang.newDrawer(t)
		d.budget, d.edgy = 2*d.Between(2, 6), d.OneIn(2) && d.Takes(spec.NonFiniteFloat)
		if lang.ops = nil; len(whole.ops) > 0 {
			for range d.Between(2, 5) {
				lang.ops = append(lang.ops, dice.Pick(d.Dice, whole.ops...))
			}
		}
		return d.program(slices.Repeat([]Type{d.anyType()}, d.Between(1, 2)))
	})
}

var algebra = slices.Concat(
	tabled(4, binary, "Mul"),
	tabled(1, halving, "RealDiv"),
	tabled(1, binary, "SquaredDifference"),
	tabled(1, unary, "Relu", "Sign", "OnesLike"),
	tabled(1, reduction, "Min", "Any"),
	tabled(2, unary, "LogicalNot"),
	tabled(2, selection, "SelectV2"),
	tabled(1, transposition, "Transpose"),
	tabled(1, reversal, "ReverseV2"),
	tabled(1, packing, "Pack"),
)

// neutral returns a constant that invites a simplification.
func (d *drawer) neutral(t Type) Operand {
	value := dice.Pick(d.Dice, 0.0, 0, 1, 1, -1, 2)
	constant := filled(t, func() float64 { return value })
	if d.isWide() && d.OneIn(5) {
		constant = d.nearly(constant)
	}
	return Constant(constant)
}

func selection(d *drawer, s *Step, x Type) ([]Type, bool) {
	condition := newType(spec.Bool, x.shape()[d.Below(x.Rank()+1):]...)
	s.Args = []Operand{d.operand(condition), s.Args[0], d.operand(x)}
	return gives(x)
}

func transposition(d *drawer, s *Step, x Type) ([]Type, bool) {
	order := []int{0, 1}[:x.Rank()]
	if x.Rank() == 2 && !d.OneIn(4) {
		order, x.dims[0], x.dims[1] = []int{1, 0}, x.dims[1], x.dims[0]
	}
	s.Args = append(s.Args, intLiteral(order...))
	return gives(x)
}

func reversal(d *drawer, s *Step, x Type) ([]Type, bool) {
	if x.Rank() == 0 {
		return nil, false
	}
	s.Args = append(s.Args, intLiteral(d.Below(x.Rank())-x.Rank()*d.Below(2)))
	return gives(x)
}

func packing(d *drawer, s *Step, x Type) ([]Type, bool) {
	if x.Rank() == 2 {
		return nil, false
	}
	for range d.Below(3) {
		s.Args = append(s.Args, d.operand(x))
	}
	axis := d.Below(x.Rank() + 1)
	s.Attrs = pb.Attrs{"axis": pb.IntAttr(axis)}
	return gives(newType(x.DType, slices.Insert(x.shape(), axis, len(s.Args))...))
}

func unpacking(d *drawer, s *Step, x Type) ([]Type, bool) {
	if x.Rank() == 0 || x.size() == 0 {
		return nil, false
	}
	axis := d.Below(x.Rank())
	s.Attrs = pb.Attrs{"axis": pb.IntAttr(axis)}
	return slices.Repeat([]Type{x.without(axis)}, int(x.dims[axis])), x.dims[axis] <= 4
}
