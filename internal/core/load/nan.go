package load

// Package prototext neither reads nor writes "-nan". So an infinity takes its place in
// a second copy, and the two copies differ exactly where a sign belongs.

import (
	"bytes"
	"math"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// restoreSigns negates the NaNs of m that text, which it changes, has at these offsets.
func restoreSigns(parser prototext.UnmarshalOptions, text []byte, offsets []int, m proto.Message) error {
	for _, at := range offsets {
		copy(text[at:], "-inf")
	}
	marked := m.ProtoReflect().New().Interface()
	if err := parser.Unmarshal(text, marked); err != nil {
		return err
	}
	var isNegative []bool
	editNonFinite(marked, func(v float64) float64 {
		isNegative = append(isNegative, math.IsInf(v, -1))
		return v
	})
	editNonFinite(m, func(v float64) float64 {
		if isNegative[0] && math.IsNaN(v) {
			v = math.Float64frombits(signBit | quietNaN)
		}
		isNegative = isNegative[1:]
		return v
	})
	return nil
}

func marshalWithSigns(m proto.Message) ([]byte, error) {
	text, err := prototext.Marshal(m)
	if err != nil || !bytes.Contains(text, []byte("nan")) {
		return text, err
	}
	marked := proto.Clone(m)
	editNonFinite(marked, func(v float64) float64 {
		if math.IsNaN(v) && math.Signbit(v) {
			return math.Inf(1)
		}
		return v
	})
	markedText, err := prototext.Marshal(marked)
	if err != nil {
		return nil, err
	}
	var signed []byte
	for at, c := range text {
		if c == 'n' && markedText[at] == 'i' {
			signed = append(signed, '-')
		}
		signed = append(signed, c)
	}
	return signed, nil
}

const signBit, quietNaN = 1 << 63, 0x7ff8 << 48

// hasPayload reports whether v is a NaN other than those that "nan" stands for in C++ and in Go.
func hasPayload(v float64) bool {
	bits := math.Float64bits(v) &^ signBit
	return math.IsNaN(v) && bits != quietNaN && bits != math.Float64bits(math.NaN())
}

func floatAt(at protopath.Values) (v float64, isFloat bool) {
	value := at.Index(-1).Value
	switch value.Interface().(type) {
	case float32, float64:
		return value.Float(), true
	}
	return 0, false
}

// editNonFinite replaces each NaN and infinity in m, in an order that depends only on where they are.
func editNonFinite(m proto.Message, edit func(float64) float64) {
	visit := func(at protopath.Values) error {
		v, isFloat := floatAt(at)
		if !isFloat || !math.IsNaN(v) && !math.IsInf(v, 0) {
			return nil
		}
		last, parent := at.Index(-1), at.Index(-2).Value
		edited := protoreflect.ValueOfFloat64(edit(v))
		if _, isSingle := last.Value.Interface().(float32); isSingle {
			edited = protoreflect.ValueOfFloat32(float32(edited.Float()))
		}
		if last.Step.Kind() == protopath.ListIndexStep {
			parent.List().Set(last.Step.ListIndex(), edited)
		} else {
			parent.Message().Set(last.Step.FieldDescriptor(), edited)
		}
		return nil
	}
	_ = protorange.Options{Stable: true}.Range(m.ProtoReflect(), visit, nil) // fails only if visit does
}
