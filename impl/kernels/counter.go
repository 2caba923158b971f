package kernels

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
)

func init() { Register("ResourceCountUpTo", onVariable(countUpTo)) }

func countUpTo(n graph.Node, v *variable, _, out []spec.Tensor) error {
	dtype, limit := n.Attr("T").GetType(), n.Attr("limit").GetI()
	switch out[0] = v.value; {
	case v.value.IsDead():
		return spec.Errorf(spec.NotFound, "variable %q has no value yet", v.name)
	case v.value.DType() != dtype || !v.value.IsScalar():
		return invalid("variable %q is %v, not a scalar of %s", v.name, v.value, spec.DTypeName(dtype))
	case dtype == spec.Int32:
		return increment[int32](v, limit)
	}
	return increment[int64](v, limit)
}

func increment[T int32 | int64](v *variable, limit int64) error {
	count := spec.Item[T](v.value)
	if int64(count) >= limit {
		return spec.Errorf(spec.OutOfRange, "variable %q has reached its limit of %d", v.name, limit)
	}
	v.value = spec.Scalar(count + 1)
	return nil
}
