package opmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
)

// A reference is a variable of TensorFlow 1. Its value is Dead until it is assigned.
type reference struct {
	variable
	shape []int // as declared
}

var referenceMakers = map[string]rule{"Variable": makeReference, "VariableV2": makeReference}

// makeReference leaves open one name for variables that are declared otherwise.
func makeReference(c call) (_ []spec.Tensor, err error) {
	r := &reference{variable: variable{declared: c.dtype("dtype")}}
	for _, dim := range c.Attr("shape").GetShape().GetDim() {
		r.shape = append(r.shape, int(dim.GetSize()))
	}
	if slices.Contains(r.shape, 0) {
		r.value, err = arith.Zeros(r.declared, r.shape)
	}
	name := [2]string{string(c.Attr("container").GetS()), string(c.Attr("shared_name").GetS())}
	switch earlier := c.references[name]; {
	case name[1] == "":
	case earlier == nil:
		c.references[name] = r
	case earlier.declared != r.declared || !slices.Equal(earlier.shape, r.shape):
		return nil, errUndefined
	default:
		r = earlier
	}
	return giveOne(spec.Opaque(r.declared+spec.RefOffset, r), err)
}

// onReference is the rule of every call whose first input is a reference.
func onReference(c call) ([]spec.Tensor, error) {
	r := c.in[0].Elements().(*reference)
	switch c.Op {
	case "IsVariableInitialized":
		return give(spec.Scalar(!r.value.IsDead()))
	case "CountUpTo":
		return r.countUp(c)
	}
	if err := r.follow(c.Inputs[0].Route, c); err != nil {
		return nil, err
	}
	if c.Op == "DeepCopy" {
		return give(r.value)
	}
	return give(c.in[0])
}

// follow runs c as often as its route says. The Enter of a loop and the Merge of a conditional need a value.
func (r *reference) follow(route []op.Construct, c call) error {
	if len(route) == 0 {
		return r.apply(c)
	}
	if route[0].IsLoop() && r.value.IsDead() {
		return errNoValue
	}
	for range route[0].Times {
		if err := r.follow(route[1:], c); err != nil {
			return err
		}
	}
	if r.value.IsDead() {
		return errNoValue
	}
	return nil
}

func (r *reference) apply(c call) error {
	switch {
	case c.Op == "RefIdentity":
		return nil
	case c.Op == "Assign":
		return r.assign(c.in[1], c.Attr("validate_shape").GetB())
	case r.value.IsDead():
		return errNoValue
	case c.Op == "DeepCopy":
		return nil
	}
	// Any other update does what its twin does to a resource variable.
	twin, name := access, "Resource"+c.Op
	if c.Op == "AssignAdd" || c.Op == "AssignSub" {
		name = c.Op + "VariableOp"
		twin = variableRules[name]
	}
	c.in = append([]spec.Tensor{spec.Opaque(spec.Resource, &r.variable)}, c.in[1:]...)
	c.Op = name
	_, err := twin(c)
	return err
}

func (r *reference) assign(value spec.Tensor, keepsShape bool) error {
	shape := r.shape
	if !r.value.IsDead() {
		shape = r.value.Shape()
	}
	if keepsShape && !slices.Equal(shape, value.Shape()) {
		return errInvalid
	}
	r.value = value
	return nil
}

func (r *reference) countUp(c call) ([]spec.Tensor, error) {
	before := r.value
	switch {
	case before.IsDead():
		return nil, errNoValue
	case !before.IsScalar():
		return nil, errInvalid
	case int64(arith.Indices(before)[0]) >= c.Attr("limit").GetI():
		return nil, spec.Errorf(spec.OutOfRange, "at the limit")
	case before.DType() == spec.Int32:
		r.value = spec.Scalar(spec.Item[int32](before) + 1)
	default:
		r.value = spec.Scalar(spec.Item[int64](before) + 1)
	}
	return give(before)
}
