// Package literal makes the tensors that generated cases hold.
package literal

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// A code stands for an element in a way that suits every dtype. A small one is that
// integer or that many quarters, and those from FirstEdge on are edge values.
const (
	FirstEdge = 1000
	// The first TameEdges of the floats give one sum or product in any order.
	TameEdges = 4
	// The first SumEdges add two with every digit in use, which show a sum that is rounded too coarsely.
	SumEdges = 6
	AllEdges = 17
)

func floatEdges(largest, leastNormal float64) [AllEdges]float64 {
	return [...]float64{
		math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.1, -1.0 / 3,
		largest, -largest, leastNormal, -leastNormal, 100, -100, -20, 1e10, -1e-10, 1<<24 + 3, 1<<31 - 0.5,
	}
}

var (
	float32Edges = floatEdges(math.MaxFloat32, 0x1p-126)
	float64Edges = floatEdges(math.MaxFloat64, 0x1p-1022)
)

func decodeFloat[T spec.Float](edges *[AllEdges]float64) func(int) T {
	return func(code int) T {
		if code >= FirstEdge {
			return T(edges[code-FirstEdge])
		}
		return T(code) / 4
	}
}

func decodeInteger[T spec.Integer](code int) T {
	if code < FirstEdge {
		return T(code)
	}
	width := 8 * unsafe.Sizeof(T(0))
	top := T(1) << (width - 1)
	edges := [...]T{top, top - 1, ^T(0), top + 1, T(1)<<(width/2) + 1, top/2 + top>>(width/2) + 1}
	return edges[(code-FirstEdge)%len(edges)]
}

func decodeString(code int) string {
	if code == 0 {
		return ""
	}
	return "é\x00"[:code&1*3] + strconv.Itoa(code%3)
}

func decoder[T spec.Element](decode func(code int) T) func(shape, codes []int) spec.Tensor {
	return func(shape, codes []int) spec.Tensor { return spec.NewTensor(shape, lists.Map(codes, decode)) }
}

var decoders = map[spec.DType]func(shape, codes []int) spec.Tensor{
	spec.Bool: decoder(func(code int) bool { return code%2 != 0 }), spec.String: decoder(decodeString),
	spec.Float32: decoder(decodeFloat[float32](&float32Edges)), spec.Float64: decoder(decodeFloat[float64](&float64Edges)),
	spec.Int8: decoder(decodeInteger[int8]), spec.Int16: decoder(decodeInteger[int16]),
	spec.Int32: decoder(decodeInteger[int32]), spec.Int64: decoder(decodeInteger[int64]),
	spec.Uint8: decoder(decodeInteger[uint8]), spec.Uint16: decoder(decodeInteger[uint16]),
	spec.Uint32: decoder(decodeInteger[uint32]), spec.Uint64: decoder(decodeInteger[uint64]),
}

// Decode returns the tensor with an element for each code.
func Decode(dtype spec.DType, shape, codes []int) spec.Tensor { return decoders[dtype](shape, codes) }

// Size returns the number of elements of a shape.
func Size(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}
