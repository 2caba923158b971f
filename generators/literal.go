package generators

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/tfconform/conform/spec"
)

// An Input is an operand of an OpCall: a literal tensor or, if its dtype is
// Resource or Variant, a handle that an earlier call gave.
type Input struct {
	DType spec.DType
	shape []int
	// codes stand for the elements, in a way that suits every dtype: a small code
	// is that integer or that many quarters, and the rest are edge values.
	codes   []int
	isIndex bool // holds sizes, axes or positions
	back    int  // how many newer handles of the dtype are passed over
}

// IsHandle reports whether the operand comes from an earlier call.
func (in Input) IsHandle() bool { return in.DType == spec.Resource || in.DType == spec.Variant }

const (
	firstEdge = 1000
	// The first tameEdges of the floats give one sum or product in any order.
	tameEdges = 4
	// The first sumEdges add two with every digit in use, which show a sum that is rounded too coarsely.
	sumEdges = 6
	allEdges = 17
)

func floatEdges(largest, leastNormal float64) [allEdges]float64 {
	return [...]float64{
		math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0.1, -1.0 / 3,
		largest, -largest, leastNormal, -leastNormal, 100, -100, -20, 1e10, -1e-10, 1<<24 + 3, 1<<31 - 0.5,
	}
}

var (
	float32Edges = floatEdges(math.MaxFloat32, 0x1p-126)
	float64Edges = floatEdges(math.MaxFloat64, 0x1p-1022)
)

func decodeFloat[T spec.Float](edges *[allEdges]float64) func(int) T {
	return func(code int) T {
		if code >= firstEdge {
			return T(edges[code-firstEdge])
		}
		return T(code) / 4
	}
}

func decodeInteger[T spec.Integer](code int) T {
	if code < firstEdge {
		return T(code)
	}
	width := 8 * unsafe.Sizeof(T(0))
	top := T(1) << (width - 1)
	edges := [...]T{top, top - 1, ^T(0), top + 1, T(1)<<(width/2) + 1, top/2 + top>>(width/2) + 1}
	return edges[(code-firstEdge)%len(edges)]
}

func decodeString(code int) string {
	if code == 0 {
		return ""
	}
	return "é\x00"[:code&1*3] + strconv.Itoa(code%3)
}

func decoder[T spec.Element](decode func(code int) T) func(Input) spec.Tensor {
	return func(in Input) spec.Tensor {
		values := make([]T, len(in.codes))
		for i, code := range in.codes {
			values[i] = decode(code)
		}
		return spec.NewTensor(in.shape, values)
	}
}

var decoders = map[spec.DType]func(Input) spec.Tensor{
	spec.Bool: decoder(func(code int) bool { return code%2 != 0 }), spec.String: decoder(decodeString),
	spec.Float32: decoder(decodeFloat[float32](&float32Edges)), spec.Float64: decoder(decodeFloat[float64](&float64Edges)),
	spec.Int8: decoder(decodeInteger[int8]), spec.Int16: decoder(decodeInteger[int16]),
	spec.Int32: decoder(decodeInteger[int32]), spec.Int64: decoder(decodeInteger[int64]),
	spec.Uint8: decoder(decodeInteger[uint8]), spec.Uint16: decoder(decodeInteger[uint16]),
	spec.Uint32: decoder(decodeInteger[uint32]), spec.Uint64: decoder(decodeInteger[uint64]),
}

// Tensor returns the value of a literal.
func (in Input) Tensor() spec.Tensor { return decoders[in.DType](in) }

func elementCount(shape []int) int {
	count := 1
	for _, size := range shape {
		count *= size
	}
	return count
}

// reshaped repeats or cuts the elements to fill another shape.
func (in Input) reshaped(shape []int) Input {
	codes := make([]int, elementCount(shape))
	for i := 0; i < len(codes) && len(in.codes) > 0; i++ {
		codes[i] = in.codes[i%len(in.codes)]
	}
	in.shape, in.codes = shape, codes
	return in
}

// shortened drops one position of an axis.
func (in Input) shortened(axis, position int) Input {
	inner, kept := elementCount(in.shape[axis+1:]), []int{}
	for i, code := range in.codes {
		if i/inner%in.shape[axis] != position {
			kept = append(kept, code)
		}
	}
	in.shape, in.codes = with(in.shape, axis, in.shape[axis]-1), kept
	return in
}

func (in Input) smaller() iter.Seq[Input] {
	var simpler []Input
	if in.back > 0 {
		simpler = append(simpler, Input{DType: in.DType, back: in.back - 1})
	}
	for axis, size := range in.shape {
		if size == 1 {
			simpler = append(simpler, in.reshaped(without(in.shape, axis)))
		} else if size > 1 {
			simpler = append(simpler, in.shortened(axis, size-1), in.shortened(axis, 0))
		}
	}
	for i, code := range in.codes {
		for _, plain := range []int{0, 1, 4} {
			if plain < code || code < 0 {
				changed := in
				changed.codes = with(in.codes, i, plain)
				simpler = append(simpler, changed)
			}
		}
	}
	return slices.Values(simpler)
}
