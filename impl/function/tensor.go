package function

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// appendTensor encodes a tensor by value. It drops the repeats of the last
// element rather than expanding a short list, so that the cost follows the size
// of the message and not of the shape.
func appendTensor(b []byte, t *pb.TensorProto) []byte {
	start := len(b)
	b = appendShape(appendInt(appendUnknown(append(b, 'v'), t.UnknownFields()), t.GetDtype()), t.GetTensorShape())
	count, ok := countElements(t.GetTensorShape())
	switch {
	case !ok:
	case t.GetDtype() == spec.String:
		b, ok = appendStrings(b, t, count)
	default:
		b, ok = appendFixedWidth(b, t, count)
	}
	if !ok { // resources, variants and malformed tensors compare as written
		return appendMessage(append(b[:start], 'w'), t)
	}
	return b
}

func countElements(shape *pb.TensorShapeProto) (uint64, bool) {
	count := uint64(1)
	for _, dim := range shape.GetDim() {
		var overflow uint64
		if overflow, count = bits.Mul64(count, uint64(dim.GetSize())); overflow != 0 || dim.GetSize() < 0 {
			return 0, false
		}
	}
	return count, !shape.GetUnknownRank()
}

func appendStrings(b []byte, t *pb.TensorProto, count uint64) ([]byte, bool) {
	texts := t.StringVal
	if len(t.TensorContent) > 0 {
		decoded, err := spec.TensorFromProto(t)
		if err != nil {
			return b, false
		}
		texts = decoded.Proto().StringVal
	}
	if len(texts) == 0 {
		texts = [][]byte{nil}
	}
	kept := int(min(uint64(len(texts)), count))
	for kept > 1 && bytes.Equal(texts[kept-1], texts[kept-2]) {
		kept--
	}
	return appendEach(b, texts[:kept], appendText), true
}

func appendFixedWidth(b []byte, t *pb.TensorProto, count uint64) ([]byte, bool) {
	// The elements are put together past the end of b, behind room for their length.
	start := len(b)
	b, width := listedBytes(append(b, make([]byte, binary.MaxVarintLen64)...), t)
	b, raw := b[:start], b[start+binary.MaxVarintLen64:]
	if width == 0 || len(raw)%width != 0 {
		return b, false
	}
	if content := t.TensorContent; len(content) > 0 {
		if len(content)%width != 0 || uint64(len(content)/width) != count {
			return b, false
		}
		raw = content
	} else if len(raw) == 0 {
		raw = append(raw, make([]byte, width)...)
	}
	raw = raw[:int(min(uint64(len(raw)/width), count))*width]
	for n := len(raw); n > width && slices.Equal(raw[n-width:], raw[n-2*width:n-width]); n -= width {
		raw = raw[:n-width]
	}
	return appendText(b, raw), true
}

// listedBytes appends the typed list of t as tensor_content would hold it, and
// returns the width of an element: 0 if the dtype has no fixed one.
func listedBytes(raw []byte, t *pb.TensorProto) ([]byte, int) {
	switch t.GetDtype() {
	case spec.Float32:
		return appendFloats(raw, t.FloatVal), 4
	case pb.DataType_DT_COMPLEX64:
		return appendFloats(raw, t.ScomplexVal), 8
	case spec.Float64:
		return appendDoubles(raw, t.DoubleVal), 8
	case pb.DataType_DT_COMPLEX128:
		return appendDoubles(raw, t.DcomplexVal), 16
	case spec.Int8, spec.Uint8, pb.DataType_DT_QINT8, pb.DataType_DT_QUINT8, pb.DataType_DT_INT4, pb.DataType_DT_UINT4:
		return appendIntegers(raw, t.IntVal, 1), 1
	case spec.Int16, spec.Uint16, pb.DataType_DT_QINT16, pb.DataType_DT_QUINT16:
		return appendIntegers(raw, t.IntVal, 2), 2
	case spec.Int32, pb.DataType_DT_QINT32:
		return appendIntegers(raw, t.IntVal, 4), 4
	case pb.DataType_DT_HALF, pb.DataType_DT_BFLOAT16:
		return appendIntegers(raw, t.HalfVal, 2), 2
	case spec.Int64:
		return appendIntegers(raw, t.Int64Val, 8), 8
	case spec.Uint32:
		return appendIntegers(raw, t.Uint32Val, 4), 4
	case spec.Uint64:
		return appendIntegers(raw, t.Uint64Val, 8), 8
	case spec.Bool:
		for _, v := range t.BoolVal {
			raw = appendBool(raw, v)
		}
		return raw, 1
	case pb.DataType_DT_FLOAT8_E5M2, pb.DataType_DT_FLOAT8_E4M3FN, pb.DataType_DT_FLOAT8_E4M3FNUZ,
		pb.DataType_DT_FLOAT8_E4M3B11FNUZ, pb.DataType_DT_FLOAT8_E5M2FNUZ:
		return append(raw, t.Float8Val...), 1
	}
	return raw, 0
}

func appendFloats(raw []byte, values []float32) []byte {
	raw = slices.Grow(raw, 4*len(values))
	for _, v := range values {
		raw = appendFloat(raw, v)
	}
	return raw
}

func appendDoubles(raw []byte, values []float64) []byte {
	raw = slices.Grow(raw, 8*len(values))
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(v))
	}
	return raw
}

func appendIntegers[I spec.Integer](raw []byte, values []I, width int) []byte {
	raw = slices.Grow(raw, width*len(values)+8)
	for _, v := range values {
		raw = binary.LittleEndian.AppendUint64(raw, uint64(v))[:len(raw)+width]
	}
	return raw
}
