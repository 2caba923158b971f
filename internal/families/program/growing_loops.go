package program

// Values whose size is not known until the program runs: lists of float scalars,
// and the vectors that are made of them or that a loop lengthens.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var (
	listType  = listOf(floatScalar)
	anyLength = newType(spec.Float32, varies)

	listDTypes = []spec.DType{spec.Variant}
	anyListOps = []string{"EmptyTensorList", "TensorListStack"}
	// forAnyLength are the ops whose rules do not depend on their operand's length.
	forAnyLength = []string{"Identity", "IdentityN", "Neg", "Abs", "Square", "ZerosLike", "Sum", "Shape"}
)

// listLength is the one op on lists that is drawn freely. The others come with a loop.
var listLength = opRow{"TensorListLength", 1, listDTypes, func(*drawer, *Step, Type) ([]Type, bool) { return gives(intScalar) }}

// add appends a step of one output, and returns that.
func (d *drawer) add(op string, attrs pb.Attrs, out Type, args ...Operand) Operand {
	s := Step{Op: op, Attrs: attrs, Args: args, Outs: d.newValues(out)}
	d.addStep(s, nil)
	d.markRead(s.Outs[0])
	return s.Outs[0].operand()
}

// accumulator returns the first value of a loop variable that is to grow.
func (d *drawer) accumulator() (Operand, bool) {
	switch {
	case !d.growing || !d.Subject.TakesDType(spec.Float32) || !d.OneIn(4):
	case d.OneIn(3):
		return d.operand(anyLength), d.Takes("ConcatV2", spec.ShapeChangingLoop)
	case d.OneIn(2) && d.Takes(anyListOps...) && d.Takes("TensorListReserve"):
		size := Constant(spec.Scalar(dice.Pick[int32](d.Dice, 0, 0, 1, 3)))
		return d.add("TensorListReserve", listType.elementAttrs(), listType, intLiteral(), size), true
	default:
		return d.operand(listType), d.Takes(anyListOps...)
	}
	return Operand{}, false
}

// grown returns a loop variable's next value. counter is the loop's.
func (d *drawer) grown(variable, counter Value) Operand {
	switch {
	case variable.Type == anyLength && d.Takes("ConcatV2", spec.ShapeChangingLoop):
		tail := d.operand(newType(spec.Float32, d.Between(1, 2)))
		return d.add("ConcatV2", nil, anyLength, variable.operand(), tail, Constant(spec.Scalar(int32(0))))
	case variable.Type == listType && d.OneIn(2) && d.Takes("TensorListSetItem"):
		resizes := pb.Attrs{"resize_if_index_out_of_bounds": pb.BoolAttr(true)}
		return d.add("TensorListSetItem", resizes, listType, variable.operand(), counter.operand(), d.operand(floatScalar))
	case variable.Type == listType && d.Takes("TensorListPushBack"):
		return d.add("TensorListPushBack", nil, listType, variable.operand(), d.operand(floatScalar))
	}
	return variable.operand()
}

// stackLists gives each list that nothing reads a form that can be fetched.
func (d *drawer) stackLists() {
	for _, v := range slices.Clone(d.unread) {
		if v.Type == listType {
			d.markRead(v)
			d.addStep(Step{Op: "TensorListStack", Args: []Operand{v.operand(), intLiteral()}, Outs: d.newValues(anyLength)}, nil)
		}
	}
}
