package arith

import (
	"math"

	"github.com/tfconform/conform/spec"
)

func castFrom[From spec.Number](attrs Attrs) *Kernel {
	var kernel Kernel
	switch attrs.Attr("DstT").GetType() {
	case spec.Bool:
		kernel = unary(func(v From) bool { return v != 0 })
	case spec.Int8:
		kernel = cast[From, int8]()
	case spec.Int16:
		kernel = cast[From, int16]()
	case spec.Int32:
		kernel = cast[From, int32]()
	case spec.Int64:
		kernel = cast[From, int64]()
	case spec.Uint8:
		kernel = cast[From, uint8]()
	case spec.Uint16:
		kernel = cast[From, uint16]()
	case spec.Uint32:
		kernel = cast[From, uint32]()
	case spec.Uint64:
		kernel = cast[From, uint64]()
	case spec.Float32:
		kernel = cast[From, float32]()
		if spec.DTypeOf[From]() == spec.Float64 && attrs.Attr("Truncate").GetB() {
			kernel = unary(truncateToFloat32)
		}
	case spec.Float64:
		kernel = cast[From, float64]()
	default:
		return nil
	}
	return &kernel
}

func cast[From, To spec.Number]() Kernel { return unary(func(v From) To { return To(v) }) }

func truncateToFloat32(v float64) float32 {
	const surplusBits = 52 - 23
	if math.IsNaN(v) {
		return float32(v)
	}
	return float32(math.Float64frombits(math.Float64bits(v) >> surplusBits << surplusBits))
}

// onBytes makes a kernel for bool from one that takes uint8 as its first operand.
func onBytes(m maker) maker {
	toByte := unary(func(v bool) uint8 {
		if v {
			return 1
		}
		return 0
	}).Unary
	return func(attrs Attrs) *Kernel {
		k := m(attrs)
		switch {
		case k == nil:
			return nil
		case k.Unary != nil:
			return &Kernel{Unary: func(x spec.Tensor) (spec.Tensor, error) {
				bytes, _ := toByte(x) // cannot fail
				return k.Unary(bytes)
			}}
		}
		return &Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
			bytes, _ := toByte(x)
			return k.Binary(bytes, y)
		}}
	}
}

// Truth is how If and While read a predicate: a scalar is true unless it is
// zero or empty, and any other tensor is true if it has elements.
func Truth(x spec.Tensor) (bool, error) {
	if !x.IsScalar() {
		return x.Size() > 0, nil
	}
	switch x.DType() {
	case spec.Bool:
		return spec.Item[bool](x), nil
	case spec.String:
		return spec.Values[string](x)[0] != "", nil
	case spec.Float32:
		return spec.Item[float32](x) != 0, nil
	case spec.Float64:
		return spec.Item[float64](x) != 0, nil
	case spec.Int8, spec.Uint8:
		return spec.Item[uint8](x) != 0, nil
	case spec.Int16:
		return spec.Item[int16](x) != 0, nil
	case spec.Int32:
		return spec.Item[int32](x) != 0, nil
	case spec.Int64:
		return spec.Item[int64](x) != 0, nil
	}
	return false, spec.Errorf(spec.InvalidArgument, "a %s scalar cannot be a predicate", spec.DTypeName(x.DType()))
}

func toBool(x spec.Tensor) (spec.Tensor, error) {
	truth, err := Truth(x)
	return spec.Scalar(truth), err
}
