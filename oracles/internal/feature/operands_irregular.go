package feature

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
)

// irregularForms are what the op's shape function or its documentation refuses.
var irregularForms = []struct {
	name  string
	holds func(operand) bool
}{
	{"vector-for-scalar", func(o operand) bool { return o.isAmong(scalarArgs) && o.rank() > 0 }},
	{"scalar-for-vector", func(o operand) bool { return o.isAmong(vectorArgs) && o.rank() == 0 }},
	{"matrix-for-vector", func(o operand) bool {
		return (o.isAmong(vectorArgs) || o.arg == "reduction_indices") && o.rank() > 1
	}},
	{"channels-first-matrix", func(o operand) bool {
		return o.isAmong(biasedArgs) && o.rank() < 3 && string(o.of.Attr["data_format"].GetS()) == "NCHW"
	}},
	{"reversed-absent-axis", reversesAbsentAxis},
	{"unlike-gradient-shapes", func(o operand) bool {
		return o.isAmong(gradientArgs) && !o.first.IsDead() && !slices.Equal(o.first.Shape(), o.value.Shape())
	}},
	{"non-scalar-flow", func(o operand) bool { return o.arg == "flow_in" && o.rank() > 0 }},
	{"wrong-element-shape", isWrongElementShape},
}

var (
	scalarArgs = strings.Fields("ConcatV2.axis Fill.value Range.start Range.limit Range.delta")
	vectorArgs = strings.Fields(`Fill.dims Reshape.shape ReverseV2.axis
		TensorListGather.indices TensorListScatter.indices TensorListScatterV2.indices`)
	biasedArgs   = strings.Fields("BiasAdd.value BiasAddGrad.out_backprop")
	gradientArgs = strings.Fields("ReciprocalGrad.dy RsqrtGrad.dy SigmoidGrad.dy SqrtGrad.dy TanhGrad.dy")
	// The kernels read these only for an item that is not set.
	itemShapeArgs = strings.Fields("TensorListGetItem.element_shape TensorListPopBack.element_shape")
)

// irregularDetails returns a detail for each form, and one for them all.
func irregularDetails() (found []Detail) {
	for _, form := range irregularForms {
		found = append(found, Detail{form.name, inSoundCase(form.holds)})
	}
	return append(found, Detail{"irregular-operand", inSoundCase(isIrregular)})
}

func isIrregular(o operand) bool {
	for _, form := range irregularForms {
		if form.holds(o) {
			return true
		}
	}
	return false
}

// inSoundCase tries the operands whose values are known, unless the case must fail anyway.
func inSoundCase(holds func(operand) bool) func(*Inspection) bool {
	return func(in *Inspection) bool {
		return in.Error == spec.OK && in.anyOperand(func(o operand) bool { return !o.value.IsDead() && holds(o) })
	}
}

func (o operand) rank() int { return len(o.value.Shape()) }

func (o operand) isAmong(args []string) bool { return slices.Contains(args, o.of.GetOp()+"."+o.arg) }

func reversesAbsentAxis(o operand) bool {
	rank := len(o.first.Shape())
	isAbsent := func(axis int) bool { return axis < -rank || axis >= rank }
	return o.of.GetOp() == "ReverseV2" && o.arg == "axis" && !o.first.IsDead() &&
		slices.ContainsFunc(integers(o.value), isAbsent)
}

func isWrongElementShape(o operand) bool {
	if o.arg == "element_shape" && o.rank() == 0 {
		return !isUnknownRank(o)
	}
	if !o.isAmong(itemShapeArgs) || o.result.IsDead() {
		return false
	}
	fits := func(said, size int) bool { return said == size || said == -1 }
	return o.rank() > 1 || !slices.EqualFunc(integers(o.value), o.result.Shape(), fits)
}

func isUnknownRank(o operand) bool {
	return o.arg == "element_shape" && o.rank() == 0 && slices.Equal(integers(o.value), []int{-1})
}

// isComputedUnknownRank is valid, but a shape function cannot tell that the scalar is -1.
func isComputedUnknownRank(o operand) bool { return isUnknownRank(o) && o.source.GetOp() != "Const" }

// isNegativePermutation is valid by Transpose's shape function, though TensorFlow's kernel aborts on it.
func isNegativePermutation(o operand) bool {
	return o.of.GetOp() == "Transpose" && o.arg == "perm" && hasNegative(o.value)
}
