package kernels

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func init() {
	registerAll(map[string]Factory{
		"VarHandleOp":         varHandle,
		"VarIsInitializedOp":  onVariable(isInitialized),
		"ReadVariableOp":      onVariable(read),
		"AssignVariableOp":    onVariable(assign),
		"VariableShape":       onVariable(variableShape),
		"DestroyResourceOp":   onVariable(destroy),
		"AssignAddVariableOp": update("AddV2"),
		"AssignSubVariableOp": update("Sub"),
		"DisableCopyOnRead":   onVariable(disableCopies),
	})
	for op := range arith.Accesses {
		Register(op, access)
	}
}

// Resources holds named state, such as a device's variables. The zero value is
// empty and ready for concurrent use.
type Resources struct{ byName sync.Map }

type resourceName struct{ container, name string }

type variable struct {
	sync.Mutex
	name  string
	dtype spec.DType  // of an anonymous variable; any other takes that of its first value
	value spec.Tensor // Dead until it is assigned
}

// anonymous is the shared_name that asks for a new variable at every run.
const anonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

func varHandle(n graph.Node) (Kernel, error) {
	key := resourceName{string(n.Attr("container").GetS()), string(n.Attr("shared_name").GetS())}
	dtype := n.Attr("dtype").GetType()
	return func(step *Step, _, out []spec.Tensor) error {
		if key.name == anonymous {
			out[0] = spec.Opaque(spec.Resource, &variable{name: key.name, dtype: dtype})
		} else {
			out[0] = spec.Opaque(spec.Resource, step.Device.LoadOrStore(key.container, key.name, &variable{name: key.name}))
		}
		return nil
	}, nil
}

// A variableOp runs with the variable locked. Its inputs lack the handle.
type variableOp func(n graph.Node, v *variable, in, out []spec.Tensor) error

func onVariable(op variableOp) Factory {
	return func(n graph.Node) (Kernel, error) {
		return locking("a variable", func(v *variable, in, out []spec.Tensor) error { return op(n, v, in, out) }), nil
	}
}

// checkExists fails unless the variable has been assigned, which creates it.
func (v *variable) checkExists() error {
	if v.value.IsDead() {
		return spec.Errorf(spec.NotFound, "variable %q does not exist", v.name)
	}
	return nil
}

// checkAssigned is checkExists for the ops that give another code.
func (v *variable) checkAssigned() error {
	if v.value.IsDead() {
		return spec.Errorf(spec.FailedPrecondition, "variable %q has no value yet", v.name)
	}
	return nil
}

// check fails unless the variable holds a value of the node's dtype.
func (v *variable) check(n graph.Node) error {
	if err := v.checkAssigned(); err != nil {
		return err
	}
	if dtype := n.Attr("dtype").GetType(); v.value.DType() != dtype {
		return invalid("variable %q is %s, not %s", v.name, spec.DTypeName(v.value.DType()), spec.DTypeName(dtype))
	}
	return nil
}

func isInitialized(_ graph.Node, v *variable, _, out []spec.Tensor) error {
	out[0] = spec.Scalar(!v.value.IsDead())
	return nil
}

func read(n graph.Node, v *variable, _, out []spec.Tensor) error {
	out[0] = v.value
	return v.check(n)
}

// disableCopies has nothing to do: no value is changed in place, so a read never copies.
func disableCopies(_ graph.Node, v *variable, _, _ []spec.Tensor) error { return v.checkAssigned() }

func variableShape(n graph.Node, v *variable, _, out []spec.Tensor) (err error) {
	out[0], err = arith.IndexVector(n.OutputTypes()[0], v.value.Shape())
	return cmp.Or(v.checkExists(), err)
}

func destroy(n graph.Node, v *variable, _, _ []spec.Tensor) error {
	if err := v.checkExists(); err != nil && !n.Attr("ignore_lookup_error").GetB() {
		return err
	}
	v.value = spec.Dead
	return nil
}

func assign(n graph.Node, v *variable, in, _ []spec.Tensor) error {
	if err := checkDType("variable", cmp.Or(v.value.DType(), v.dtype, in[0].DType()), in[0].DType()); err != nil {
		return err
	}
	if !v.value.IsDead() && !slices.Equal(v.value.Shape(), in[0].Shape()) && n.Attr("validate_shape").GetB() {
		return invalid("variable %q has shape %v, not %v", v.name, v.value.Shape(), in[0].Shape())
	}
	v.value = in[0]
	return nil
}

// typed answers for the attr T of an op in arith.
type typed struct{ dtype *pb.AttrValue }

func (t typed) Attr(string) *pb.AttrValue { return t.dtype }

func update(op string) Factory {
	return func(n graph.Node) (Kernel, error) {
		combine, err := arith.New(op, typed{n.Attr("dtype")})
		if err != nil {
			return nil, err
		}
		return onVariable(func(n graph.Node, v *variable, in, _ []spec.Tensor) (err error) {
			if err := v.checkExists(); err != nil {
				return err
			}
			if err := v.check(n); err != nil {
				return err
			}
			if !slices.Equal(v.value.Shape(), in[0].Shape()) {
				return invalid("variable %q has shape %v, not %v", v.name, v.value.Shape(), in[0].Shape())
			}
			v.value, err = combine.Binary(v.value, in[0])
			return err
		})(n)
	}
}

func access(n graph.Node) (Kernel, error) {
	row := arith.Accesses[n.Op()]
	compute, err := row.Kernel(n)
	if err != nil {
		return nil, err
	}
	dtype := row.DType(n)
	return locking("a variable", func(v *variable, in, out []spec.Tensor) error {
		if err := cmp.Or(v.checkExists(), checkDType("variable", v.value.DType(), dtype)); err != nil {
			return err
		}
		result, err := compute(append([]spec.Tensor{v.value}, in...))
		if !row.Changes {
			out[0] = result
		} else if err == nil {
			v.value = result
		}
		return err
	}), nil
}
