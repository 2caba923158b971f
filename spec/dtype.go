package spec

import (
	"fmt"
	"strings"

	"github.com/tfconform/conform/spec/pb"
)

// DType is the type of a tensor's elements.
type DType = pb.DataType

// The dtypes that a Tensor can hold.
const (
	Bool    = pb.DataType_DT_BOOL
	String  = pb.DataType_DT_STRING
	Int8    = pb.DataType_DT_INT8
	Int16   = pb.DataType_DT_INT16
	Int32   = pb.DataType_DT_INT32
	Int64   = pb.DataType_DT_INT64
	Uint8   = pb.DataType_DT_UINT8
	Uint16  = pb.DataType_DT_UINT16
	Uint32  = pb.DataType_DT_UINT32
	Uint64  = pb.DataType_DT_UINT64
	Float32 = pb.DataType_DT_FLOAT
	Float64 = pb.DataType_DT_DOUBLE

	// These hold a Go value; see Opaque.
	Resource = pb.DataType_DT_RESOURCE
	Variant  = pb.DataType_DT_VARIANT
)

// RefOffset is what a reference dtype adds to its base dtype.
const RefOffset DType = 100

// Integer lists the Go types of integer elements.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Float lists the Go types of floating-point elements.
type Float interface{ float32 | float64 }

// Number lists the Go types of numeric elements.
type Number interface{ Integer | Float }

// Element lists the Go types of all elements.
type Element interface{ Number | bool | string }

// DTypeOf returns the dtype whose elements are of type T.
func DTypeOf[T Element]() DType {
	switch any((*T)(nil)).(type) {
	case *float32:
		return Float32
	case *int32:
		return Int32
	case *bool:
		return Bool
	case *float64:
		return Float64
	case *int64:
		return Int64
	case *int8:
		return Int8
	case *int16:
		return Int16
	case *uint8:
		return Uint8
	case *uint16:
		return Uint16
	case *uint32:
		return Uint32
	case *uint64:
		return Uint64
	}
	return String
}

// BaseDType returns dtype without its reference marker.
func BaseDType(dtype DType) DType {
	if dtype > RefOffset {
		return dtype - RefOffset
	}
	return dtype
}

// DTypeName returns the name that case files use, which is NumPy's.
func DTypeName(dtype DType) string {
	switch dtype {
	case Float32:
		return "float32"
	case Float64:
		return "float64"
	case pb.DataType_DT_HALF:
		return "float16"
	}
	return strings.ToLower(strings.TrimPrefix(dtype.String(), "DT_"))
}

// ParseDType is the inverse of DTypeName.
func ParseDType(name string) (DType, error) {
	for number := range pb.DataType_name {
		if dtype := DType(number); number != 0 && DTypeName(dtype) == name {
			return dtype, nil
		}
	}
	return 0, fmt.Errorf("unknown dtype %q; use a NumPy name such as float32, int64, bool or string", name)
}
