package arith

// What the ops that index a variable compute from its value.

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// An Access is an op that reads or changes part of a variable.
type Access struct {
	// Changes says that the result is the variable's new value, and not an output.
	Changes bool

	op string // which does the same to a tensor
	// operands, if set, turns the access's operands into those of op.
	operands func(batchRank int, in []spec.Tensor) ([]spec.Tensor, error)
}

// Accesses has a row for each such op.
var Accesses = map[string]Access{
	"ResourceGather":          {op: "GatherV2", operands: afterBatchAxes},
	"ResourceGatherNd":        {op: "GatherNd"},
	"ResourceScatterUpdate":   {true, "TensorScatterUpdate", byRows},
	"ResourceScatterAdd":      {true, "TensorScatterAdd", byRows},
	"ResourceScatterSub":      {true, "TensorScatterSub", byRows},
	"ResourceScatterMax":      {true, "TensorScatterMax", byRows},
	"ResourceScatterMin":      {true, "TensorScatterMin", byRows},
	"ResourceScatterNdUpdate": {true, "TensorScatterUpdate", nil},
	"ResourceScatterNdAdd":    {true, "TensorScatterAdd", nil},
	"ResourceScatterNdSub":    {true, "TensorScatterSub", nil},
}

// DType returns the dtype that an access takes its variable to have.
func (Access) DType(attrs Attrs) spec.DType {
	if value := attrs.Attr("dtype"); value != nil {
		return value.GetType()
	}
	return attrs.Attr("T").GetType()
}

// Kernel takes the variable's value in the place of its handle.
func (a Access) Kernel(attrs Attrs) (func(in []spec.Tensor) (spec.Tensor, error), error) {
	typeAttr, _ := DTypes(a.op)
	kernel, err := New(a.op, retyped{attrs, typeAttr, pb.TypeAttr(a.DType(attrs))})
	if err != nil || a.operands == nil {
		return kernel.Apply, err
	}
	batchRank := int(attrs.Attr("batch_dims").GetI())
	return func(in []spec.Tensor) (spec.Tensor, error) {
		in, err := a.operands(batchRank, in)
		if err != nil {
			return spec.Dead, err
		}
		return kernel.Apply(in)
	}, nil
}

type retyped struct {
	Attrs
	name  string
	value *pb.AttrValue
}

func (r retyped) Attr(name string) *pb.AttrValue {
	if name == r.name {
		return r.value
	}
	return r.Attrs.Attr(name)
}

func afterBatchAxes(batchRank int, in []spec.Tensor) ([]spec.Tensor, error) {
	if batchRank < 0 {
		return nil, invalidError("batch_dims is %d", batchRank)
	}
	return []spec.Tensor{in[0], in[1], spec.Scalar(int64(batchRank))}, nil
}

// byRows makes a tuple of each index, and gives a scalar update to all that they name.
func byRows(_ int, in []spec.Tensor) (_ []spec.Tensor, err error) {
	x, indices, updates := in[0], in[1], in[2]
	if updates.IsScalar() && !x.IsScalar() {
		if updates, err = stretched(updates, slices.Concat(indices.Shape(), x.Shape()[1:])); err != nil {
			return nil, err
		}
	}
	tuples := reshaped(indices, []int{indices.Size(), 1})
	rowShape, err := rowShapeUnder(indices, updates)
	if err != nil {
		return nil, err
	}
	return []spec.Tensor{x, tuples, reshaped(updates, withAxis(rowShape, 0, indices.Size()))}, nil
}
