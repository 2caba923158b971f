package function

// Tensors of every dtype that has elements, in every encoding.

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A layout says how dtypes store an element: as parts words of width bytes each.
type layout struct {
	field        protoreflect.Name
	width, parts int
	words        []uint64 // sign-extended as the field holds them
	dtypes       []spec.DType
}

// As floats these are 0, the least number, -0 and a NaN.
func signedWords(bits int) []uint64 {
	return []uint64{0, 1, math.MaxUint64 << (bits - 1), math.MaxUint64}
}
func unsignedWords(bits int) []uint64 {
	return []uint64{0, 1, 1 << (bits - 1), math.MaxUint64 >> (64 - bits)}
}

var layouts = []layout{
	{"float_val", 4, 1, unsignedWords(32), []spec.DType{spec.Float32}},
	{"double_val", 8, 1, unsignedWords(64), []spec.DType{spec.Float64}},
	{"scomplex_val", 4, 2, unsignedWords(32), []spec.DType{pb.DataType_DT_COMPLEX64}},
	{"dcomplex_val", 8, 2, unsignedWords(64), []spec.DType{pb.DataType_DT_COMPLEX128}},
	{"half_val", 2, 1, unsignedWords(16), []spec.DType{pb.DataType_DT_HALF, pb.DataType_DT_BFLOAT16}},
	{"float8_val", 1, 1, unsignedWords(8), []spec.DType{pb.DataType_DT_FLOAT8_E5M2, pb.DataType_DT_FLOAT8_E4M3FN}},
	{"int_val", 1, 1, []uint64{0, 1, 7}, []spec.DType{pb.DataType_DT_INT4, pb.DataType_DT_UINT4}},
	{"int_val", 1, 1, signedWords(8), []spec.DType{spec.Int8, pb.DataType_DT_QINT8}},
	{"int_val", 1, 1, unsignedWords(8), []spec.DType{spec.Uint8, pb.DataType_DT_QUINT8}},
	{"int_val", 2, 1, signedWords(16), []spec.DType{spec.Int16, pb.DataType_DT_QINT16}},
	{"int_val", 2, 1, unsignedWords(16), []spec.DType{spec.Uint16, pb.DataType_DT_QUINT16}},
	{"int_val", 4, 1, signedWords(32), []spec.DType{spec.Int32, pb.DataType_DT_QINT32}},
	{"int64_val", 8, 1, signedWords(64), []spec.DType{spec.Int64}},
	{"uint32_val", 4, 1, unsignedWords(32), []spec.DType{spec.Uint32}},
	{"uint64_val", 8, 1, unsignedWords(64), []spec.DType{spec.Uint64}},
	{"bool_val", 1, 1, []uint64{0, 1}, []spec.DType{spec.Bool}},
	{"string_val", 1, 1, []uint64{0, 1, 2}, []spec.DType{spec.String}}, // a word is a string's length
}

type rawTensor struct {
	*layout
	dtype spec.DType
	words []uint64
}

// rawTensor draws a vector that often ends in repeats.
func (d drawer) rawTensor() rawTensor {
	t := rawTensor{layout: &layouts[d.Below(len(layouts))]}
	t.dtype = dice.Pick(d.Dice, t.dtypes...)
	for range t.parts * d.Between(1, 4) {
		t.words = append(t.words, dice.Pick(d.Dice, t.layout.words...))
	}
	t.words = append(t.words, slices.Repeat(t.words[len(t.words)-t.parts:], dice.Pick(d.Dice, 0, 1, 2, 40))...)
	return t
}

// The encodings.
const (
	listed    = iota
	shortened // without repeats of the last element, or empty if all are zero
	packed    // in tensor_content
	encodings
)

func (t rawTensor) encode(encoding int) *pb.TensorProto {
	p := &pb.TensorProto{Dtype: t.dtype, TensorShape: pb.NewShape(len(t.words) / t.parts)}
	words, field := t.words, p.ProtoReflect().Descriptor().Fields().ByName(t.field)
	for n := len(words); encoding == shortened && n > t.parts && slices.Equal(words[n-t.parts:], words[n-2*t.parts:n-t.parts]); n -= t.parts {
		words = words[:n-t.parts]
	}
	switch {
	case encoding == packed:
		p.TensorContent = t.pack(words)
	case encoding == shortened && slices.Max(words) == 0:
	case !field.IsList():
		p.ProtoReflect().Set(field, protoreflect.ValueOfBytes(t.pack(words)))
	default:
		list := p.ProtoReflect().Mutable(field).List()
		for _, word := range words {
			list.Append(valueOfBits(field.Kind(), word))
		}
	}
	return p
}

func (t rawTensor) pack(words []uint64) (content []byte) {
	for _, word := range words {
		content = binary.LittleEndian.AppendUint64(content, word)[:len(content)+t.width]
	}
	for i := 0; t.dtype == spec.String && i < len(words); i++ {
		content = append(content, valueOfBits(protoreflect.BytesKind, words[i]).Bytes()...)
	}
	return content
}

func valueOfBits(kind protoreflect.Kind, word uint64) protoreflect.Value {
	switch kind {
	case protoreflect.FloatKind:
		return protoreflect.ValueOfFloat32(math.Float32frombits(uint32(word)))
	case protoreflect.DoubleKind:
		return protoreflect.ValueOfFloat64(math.Float64frombits(word))
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(word))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOfInt64(int64(word))
	case protoreflect.Uint32Kind:
		return protoreflect.ValueOfUint32(uint32(word))
	case protoreflect.BoolKind:
		return protoreflect.ValueOfBool(word != 0)
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes([]byte(strings.Repeat("a", int(word))))
	}
	return protoreflect.ValueOfUint64(word)
}

// encodingTwins are one tensor in two encodings.
func (d drawer) encodingTwins() twins[*pb.TensorProto] {
	t, first := d.rawTensor(), d.Below(encodings)
	return twins[*pb.TensorProto]{t.encode(first), t.encode((first + d.Between(1, encodings-1)) % encodings)}
}

// elementTwins differ in one word, whatever their encodings.
func (d drawer) elementTwins() twins[*pb.TensorProto] {
	t := d.rawTensor()
	at, other := d.Below(len(t.words)), t
	otherWords := lists.Without(t.layout.words, slices.Index(t.layout.words, t.words[at]))
	other.words = lists.With(t.words, at, dice.Pick(d.Dice, otherWords...))
	return twins[*pb.TensorProto]{t.encode(d.Below(encodings)), other.encode(d.Below(encodings))}
}
