package op

// Calls on the reference variables of TensorFlow 1. Only DeepCopy reads one: any other value may share the
// variable's memory, and so show updates that come after it.

import (
	"slices"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var referenceOps = containerKind{"reference variable", referenceMakers((*containerDrawer).someShape), []containerRow{
	{"VariableV2", 3, declaration((*containerDrawer).someShape)},
	{"Assign", 8, assignment((*containerDrawer).someShape)},
	{"Assign", 3, assignment(func(*containerDrawer) []int { return nil })}, // as a counter is
	{"AssignAdd", 3, (*containerDrawer).referenceIncrement},
	{"AssignSub", 3, (*containerDrawer).referenceIncrement},
	{"CountUpTo", 5, func(d *containerDrawer) []Input {
		d.keepAmong(optable.Indices)
		d.set("limit", pb.IntAttr(d.Between(0, 16)))
		return []Input{d.reference()}
	}},
	{"DeepCopy", 6, (*containerDrawer).onlyRouted},
	{"RefIdentity", 1, (*containerDrawer).onlyRouted},
	{"IsVariableInitialized", 2, func(d *containerDrawer) []Input { return []Input{d.reference()} }},
}, []string{"IsVariableInitialized", "DeepCopy"}}

var referenceTableOps = containerKind{referenceOps.name, referenceMakers((*containerDrawer).tableShape), []containerRow{
	{"Assign", 5, assignment((*containerDrawer).tableShape)},
	{"DeepCopy", 3, (*containerDrawer).onlyRouted},
	{"ScatterUpdate", 1, byReference((*containerDrawer).scatterRows)},
	{"ScatterAdd", 1, onNumbers(byReference((*containerDrawer).scatterRows))},
	{"ScatterSub", 1, onNumbers(byReference((*containerDrawer).scatterRows))},
	{"ScatterMax", 1, (*containerDrawer).scatterExtremes},
	{"ScatterMin", 1, (*containerDrawer).scatterExtremes},
	{"ScatterNdUpdate", 1, byReference((*containerDrawer).scatterSlices)},
	{"ScatterNdAdd", 1, onNumbers(byReference((*containerDrawer).scatterSlices))},
	{"ScatterNdSub", 1, onNumbers(byReference((*containerDrawer).scatterSlices))},
}, []string{"DeepCopy"}}

func referenceMakers(shape func(*containerDrawer) []int) []containerRow {
	return []containerRow{{"VariableV2", 3, declaration(shape)}, {"Variable", 1, declaration(shape)}}
}

func declaration(shape func(*containerDrawer) []int) func(*containerDrawer) []Input {
	return func(d *containerDrawer) []Input {
		declared := pb.NewShape(shape(d)...)
		if d.OneIn(8) {
			declared = &pb.TensorShapeProto{UnknownRank: true}
		}
		d.typed("dtype")
		d.set("shape", pb.ShapeAttr(declared))
		d.set("container", pb.StringAttr(dice.Pick(d.Dice, "", "", "c")))
		d.set("shared_name", pb.StringAttr(dice.Pick(d.Dice, "", "v", "v", "v", "w")))
		return nil
	}
}

func (d *containerDrawer) reference() Input { return d.handle(d.dtype + spec.RefOffset) }

// routed is a reference that may pass through conditionals and loops.
func (d *containerDrawer) routed() Input {
	in := d.reference()
	if d.subject.TakesOps(routeOps...) && d.subject.TakesDType(spec.Bool) && d.subject.TakesDType(spec.Int32) {
		for range dice.Pick(d.Dice, 0, 0, 0, 0, 1, 1, 2, 3) {
			in.Route = append(in.Route, d.construct())
		}
	}
	return in
}

func (d *containerDrawer) construct() Construct {
	if d.OneIn(2) {
		return Construct{dice.Pick(d.Dice, thenBranch, elseBranch), dice.Pick(d.Dice, 1, 1, 0)}
	}
	return Construct{dice.Pick(d.Dice, capturingLoop, carryingLoop), dice.Pick(d.Dice, 1, 2, 3, 0)}
}

func (d *containerDrawer) onlyRouted() []Input { return []Input{d.routed()} }

func assignment(shape func(*containerDrawer) []int) func(*containerDrawer) []Input {
	return func(d *containerDrawer) []Input {
		d.flag("validate_shape")
		d.flag("use_locking")
		return []Input{d.routed(), d.data(shape(d)...)}
	}
}

func (d *containerDrawer) referenceIncrement() []Input {
	return onNumbers(byReference((*containerDrawer).increment))(d)
}

func (d *containerDrawer) scatterExtremes() []Input {
	d.keepAmong(optable.Wide)
	return byReference((*containerDrawer).scatterRows)(d)
}

// keepAmong changes the dtype, if the op does not take it.
func (d *containerDrawer) keepAmong(dtypes []spec.DType) {
	if !slices.Contains(dtypes, d.dtype) {
		d.dtype = d.dtypeAmong(dtypes...)
	}
}

// byReference turns the operands of an update of a resource variable into those of its older twin.
func byReference(draw func(*containerDrawer) []Input) func(*containerDrawer) []Input {
	return func(d *containerDrawer) []Input {
		inputs := draw(d)
		inputs[0] = d.routed()
		d.flag("use_locking")
		return inputs
	}
}
