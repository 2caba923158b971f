package function

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// dtypeName returns the name that signatures use, such as "double".
func dtypeName(dtype spec.DType) string {
	return strings.ToLower(strings.TrimPrefix(dtype.String(), "DT_"))
}

// dtypesByName also takes NumPy's names, such as "float64".
var dtypesByName = func() map[string]spec.DType {
	byName := map[string]spec.DType{}
	for number := range pb.DataType_name {
		if dtype := spec.DType(number); dtype != 0 {
			numpyName := spec.DTypeName(spec.BaseDType(dtype))
			if dtype > spec.RefOffset {
				numpyName += "_ref"
			}
			byName[dtypeName(dtype)], byName[numpyName] = dtype, dtype
		}
	}
	return byName
}()

var dtypeSets = func() map[string][]spec.DType {
	reals := []spec.DType{
		spec.Float32, spec.Float64, pb.DataType_DT_HALF, pb.DataType_DT_BFLOAT16,
		spec.Int8, spec.Int16, spec.Int32, spec.Int64, spec.Uint8, spec.Uint16, spec.Uint32, spec.Uint64,
	}
	quantized := []spec.DType{
		pb.DataType_DT_QINT8, pb.DataType_DT_QUINT8, pb.DataType_DT_QINT16, pb.DataType_DT_QUINT16, pb.DataType_DT_QINT32,
	}
	numbers := slices.Concat(reals, quantized, []spec.DType{pb.DataType_DT_COMPLEX64, pb.DataType_DT_COMPLEX128})
	return map[string][]spec.DType{
		"numbertype": numbers, "numerictype": numbers,
		"realnumbertype": reals, "realnumerictype": reals,
		"quantizedtype": quantized,
	}
}()

// ArgTypes returns the dtype of each tensor that arg stands for under attrs,
// without any reference marker, and whether they come from a list(type). A
// missing attr gives NotFound, and an impossible length InvalidArgument.
func ArgTypes(attrs pb.Attrs, arg *pb.OpDef_ArgDef) (dtypes []spec.DType, isTypeList bool, err error) {
	var values []*pb.AttrValue
	position := func(name string) int {
		if name == "" {
			return ops.None
		}
		if attrs[name] == nil {
			err = spec.Errorf(spec.NotFound, "argument %q needs attr %q", arg.GetName(), name)
		}
		values = append(values, attrs[name])
		return len(values) - 1
	}
	resolved := ops.Arg{
		Name: arg.GetName(), Type: arg.GetType(),
		TypeListAttr: position(arg.GetTypeListAttr()), NumberAttr: ops.None, TypeAttr: ops.None,
	}
	if isTypeList = resolved.TypeListAttr != ops.None; !isTypeList {
		if resolved.NumberAttr = position(arg.GetNumberAttr()); resolved.Type == 0 {
			resolved.TypeAttr = position(arg.GetTypeAttr())
		}
	}
	if err != nil {
		return nil, false, err
	}
	dtypes, err = resolved.AppendTypes(nil, values)
	return dtypes, isTypeList, err
}
