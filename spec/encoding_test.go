package spec_test

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func decodeTensor(t *testing.T, text string) (spec.Tensor, error) {
	p := &pb.TensorProto{}
	if err := prototext.Unmarshal([]byte(text), p); err != nil {
		t.Fatal(err)
	}
	return spec.TensorFromProto(p)
}

func TestEveryEncodingOfATensor(t *testing.T) {
	const three = " tensor_shape { dim { size: 3 } } "
	for text, want := range map[string]string{
		"dtype: DT_INT16" + three:                                                "int16[3] [0 0 0]",
		"dtype: DT_INT16" + three + "int_val: [-1, 2]":                           "int16[3] [-1 2 2]",
		"dtype: DT_INT16" + three + `tensor_content: "\377\377\002\000\003\000"`: "int16[3] [-1 2 3]",
		"dtype: DT_STRING" + three + `tensor_content: "\001\000\002abc"`:         `string[3] ["a" "" "bc"]`,
		"dtype: DT_DOUBLE double_val: -inf":                                      "float64 -Inf",
		"dtype: DT_BOOL":                                                         "bool false",
	} {
		got, err := decodeTensor(t, text)
		if err != nil || got.String() != want {
			t.Errorf("%s gives %v, %v; want %s", text, got, err, want)
		}
		if again, err := spec.TensorFromProto(got.Proto()); err != nil || !again.Equal(got) {
			t.Errorf("%v comes back as %v, %v", got, again, err)
		}
	}
}

func TestTensorsThatAreRefused(t *testing.T) {
	for text, want := range map[string]spec.Code{
		`dtype: DT_INT32 tensor_content: "abc"`:                        spec.InvalidArgument,
		`dtype: DT_STRING tensor_content: "\005a"`:                     spec.InvalidArgument,
		"dtype: DT_INT32 tensor_shape { dim { size: -1 } }":            spec.InvalidArgument,
		"dtype: DT_INT32_REF":                                          spec.InvalidArgument,
		"dtype: DT_INT32 tensor_shape { dim { size: 1099511627776 } }": spec.ResourceExhausted,
		"dtype: DT_HALF": spec.Unimplemented,
	} {
		_, err := decodeTensor(t, text)
		if spec.CodeOf(err) != want || errors.Is(err, spec.ErrUnsupported) != (want == spec.Unimplemented) {
			t.Errorf("%s gives %v, want %v", text, err, want)
		}
	}
}

func TestConvertKeepsWhatTheOtherTypeLacks(t *testing.T) {
	// A GradientDef has a NodeDef's first two fields, and none of the others.
	narrow, err := spec.Convert[*pb.GradientDef](&pb.NodeDef{Name: "n", Op: "Neg", Input: []string{"x"}})
	if err != nil || narrow.FunctionName != "n" {
		t.Fatalf("got %v, %v", narrow, err)
	}
	if back, err := spec.Convert[*pb.NodeDef](narrow); err != nil || len(back.Input) != 1 || back.Op != "Neg" {
		t.Errorf("got %v, %v", back, err)
	}
}
