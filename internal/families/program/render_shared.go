package program

// The commonest attr values and arguments are made once, and shared by all programs. So an
// edit of a rendered graph may replace those, but must not change them. Within a program,
// Consts and the nodes with a single attr share the map as well.

import (
	"slices"
	"strconv"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var genericType = pb.PlaceholderAttr("T")

var sharedTypes = func() (attrs [spec.Variant + 1]*pb.AttrValue) {
	for dtype := range attrs {
		attrs[dtype] = pb.TypeAttr(spec.DType(dtype))
	}
	return attrs
}()

func sharedType(dtype spec.DType) *pb.AttrValue {
	if int(dtype) < len(sharedTypes) {
		return sharedTypes[dtype]
	}
	return pb.TypeAttr(dtype)
}

// sharedScalars holds the small whole numbers.
var sharedScalars = sync.OnceValue(func() map[spec.Tensor]*pb.AttrValue {
	attrs := map[spec.Tensor]*pb.AttrValue{}
	for _, dtype := range []spec.DType{spec.Bool, spec.Int32, spec.Int64, spec.Float32, spec.Float64} {
		for v := -9.0; v <= 9; v++ {
			scalar := filled(newType(dtype), func() float64 { return v })
			attrs[scalar] = pb.TensorAttr(scalar.Proto())
		}
	}
	return attrs
})

func sharedValue(value spec.Tensor) *pb.AttrValue {
	if attr := sharedScalars()[value]; attr != nil {
		return attr
	}
	return pb.TensorAttr(value.Proto())
}

var scalarShape = pb.ShapeAttr(pb.NewShape())

// remembered is f with its results kept, for a function of few different keys.
func remembered[K comparable, V any](f func(K) V) func(K) V {
	var results sync.Map
	return func(key K) V {
		result, ok := results.Load(key)
		if !ok {
			result, _ = results.LoadOrStore(key, f(key))
		}
		return result.(V)
	}
}

var sharedCount = remembered(pb.IntAttr)

// A shortList ends at its first zero.
type shortList [4]spec.DType

var sharedShortList = remembered(func(list shortList) *pb.AttrValue {
	return pb.TypesAttr(slices.Clip(slices.DeleteFunc(list[:], func(dtype spec.DType) bool { return dtype == 0 }))...)
})

func sharedTypeList(dtypes []spec.DType) *pb.AttrValue {
	var short shortList
	if copy(short[:], dtypes) == len(dtypes) {
		return sharedShortList(short)
	}
	return pb.TypesAttr(append([]spec.DType{}, dtypes...)...)
}

type argKey struct {
	prefix, position int32
	dtype            spec.DType // 0 for $T
}

var sharedArgs = remembered(func(key argKey) *pb.OpDef_ArgDef {
	arg := &pb.OpDef_ArgDef{Name: string(key.prefix) + strconv.Itoa(int(key.position)), Type: key.dtype}
	if key.dtype == 0 {
		arg.TypeAttr = "T"
	}
	return arg
})

func sharedArg(prefix rune, position int, dtype, generic spec.DType) *pb.OpDef_ArgDef {
	if dtype == generic {
		dtype = 0
	}
	return sharedArgs(argKey{prefix, int32(position), dtype})
}
