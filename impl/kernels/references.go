package kernels

// The variables of TensorFlow 1. An edge with a reference dtype carries the variable itself, and
// the executor reads it for each node that wants a value.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

func init() {
	registerAll(map[string]Factory{
		"Variable":              referenceVariable,
		"VariableV2":            referenceVariable,
		"IsVariableInitialized": fixed(locking(referenceKind, hasValue)),
		"Assign":                changing(replacement),
		"AssignAdd":             changing(combination("AddV2")),
		"AssignSub":             changing(combination("Sub")),
		"CountUpTo":             countReferenceUpTo,
	})
	for op, row := range arith.Accesses {
		if row.Changes {
			Register(strings.TrimPrefix(op, "Resource"), changing(scattering(row)))
		}
	}
}

const referenceKind = "a reference to a variable"

type reference struct {
	variable
	declared []int // the shape that it has before its first value
}

// A referenceName is apart from the resourceName of a VarHandleOp, though they be spelt alike.
type referenceName resourceName

// Dereference returns the present value of the variable that t refers to, and any other tensor as it is.
// A variable without a value gives FailedPrecondition.
func Dereference(t spec.Tensor) (spec.Tensor, error) {
	if t.DType() <= spec.RefOffset {
		return t, nil
	}
	r, err := content[*reference](t, referenceKind)
	if err != nil {
		return spec.Dead, err
	}
	r.Lock()
	defer r.Unlock()
	return r.value, r.checkAssigned()
}

func referenceVariable(n graph.Node) (Kernel, error) {
	name := cmp.Or(string(n.Attr("shared_name").GetS()), n.Name())
	key := referenceName{string(n.Attr("container").GetS()), name}
	dtype, shape := n.Attr("dtype").GetType(), shapeFromProto(n.Attr("shape").GetShape()).sizes
	if slices.Contains(shape, unknownSize) {
		return nil, invalid("the shape %v has an unknown size", shape)
	}
	var first spec.Tensor
	if slices.Contains(shape, 0) { // there is nothing to assign
		var err error
		if first, err = arith.Zeros(dtype, shape); err != nil {
			return nil, err
		}
	}
	return func(step *Step, _, out []spec.Tensor) error {
		fresh := &reference{variable{name: key.name, dtype: dtype, value: first}, shape}
		found, _ := step.Device.byName.LoadOrStore(key, fresh)
		r := found.(*reference)
		out[0] = spec.Opaque(r.dtype+spec.RefOffset, r)
		return nil
	}, nil
}

func hasValue(r *reference, _, out []spec.Tensor) error {
	out[0] = spec.Scalar(!r.value.IsDead())
	return nil
}

// A change works out the next value of a locked variable from a node's other inputs.
type change func(r *reference, in []spec.Tensor) (spec.Tensor, error)

// changing is the factory of an op that changes a variable and passes the reference on.
func changing(changeOf func(graph.Node) (change, error)) Factory {
	return func(n graph.Node) (Kernel, error) {
		next, err := changeOf(n)
		if err != nil {
			return nil, err
		}
		return locking(referenceKind, func(r *reference, in, out []spec.Tensor) error {
			changed, err := next(r, in)
			if err != nil {
				return err
			}
			r.value, out[0] = changed, spec.Opaque(r.dtype+spec.RefOffset, r)
			return nil
		}), nil
	}
}

func (r *reference) checkShape(operand spec.Tensor) error {
	shape := r.declared
	if !r.value.IsDead() {
		shape = r.value.Shape()
	}
	if !slices.Equal(shape, operand.Shape()) {
		return invalid("variable %q has shape %v, not %v", r.name, shape, operand.Shape())
	}
	return nil
}

func replacement(n graph.Node) (change, error) {
	keepsShape := n.Attr("validate_shape").GetB()
	return func(r *reference, in []spec.Tensor) (spec.Tensor, error) {
		if keepsShape {
			return in[0], r.checkShape(in[0])
		}
		return in[0], nil
	}, nil
}

func combination(op string) func(graph.Node) (change, error) {
	return func(n graph.Node) (change, error) {
		combine, err := arith.New(op, n)
		return func(r *reference, in []spec.Tensor) (spec.Tensor, error) {
			if err := r.checkShape(in[0]); err != nil {
				return spec.Dead, err
			}
			return combine.Binary(r.value, in[0])
		}, err
	}
}

func scattering(row arith.Access) func(graph.Node) (change, error) {
	return func(n graph.Node) (change, error) {
		scatter, err := row.Kernel(n)
		return func(r *reference, in []spec.Tensor) (spec.Tensor, error) {
			return scatter(append([]spec.Tensor{r.value}, in...))
		}, err
	}
}

func countReferenceUpTo(n graph.Node) (Kernel, error) {
	return locking(referenceKind, func(r *reference, in, out []spec.Tensor) error {
		return countUpTo(n, &r.variable, in, out)
	}), nil
}
