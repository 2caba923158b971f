package generators

// The commonest attr values are made once, and shared by all programs. So an edit of
// a rendered graph may replace a node's values, but must not change them.

import (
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
