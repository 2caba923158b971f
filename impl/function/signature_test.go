package function_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

func parse[M proto.Message](t *testing.T, m M, text string) M {
	t.Helper()
	if err := prototext.Unmarshal([]byte(text), m); err != nil {
		t.Fatal(err)
	}
	return m
}

func declarations(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ';' })
}

var goodSignatures = []struct{ args, attrs, want string }{
	{"x: float64;y:resource", "", `input_arg {name: "x" type: DT_DOUBLE} input_arg {name: "y" type: DT_RESOURCE} is_stateful: true`},
	{"x: Ref( N * T )", "N: int;T: {float, double,} = DT_FLOAT", `
		input_arg {name: "x" number_attr: "N" type_attr: "T" is_ref: true}
		attr {name: "N" type: "int" has_minimum: true minimum: 1}
		attr {name: "T" type: "type" default_value {type: DT_FLOAT} allowed_values {list {type: [DT_FLOAT, DT_DOUBLE]}}}`},
	{"x: Ref", "Ref: list(type) >= 0 = []", `
		input_arg {name: "x" type_list_attr: "Ref"} attr {name: "Ref" type: "list(type)" has_minimum: true default_value {list {}}}`},
	{"", `s: list({'a\'}', "\x41"}) = ['A']`, `
		attr {name: "s" type: "list(string)" default_value {list {s: "A"}} allowed_values {list {s: ["a'}", "A"]}}}`},
	{"", "s: shape = { dim { size: -1 } };n: int >= -2 = 3", `
		attr {name: "s" type: "shape" default_value {shape {dim {size: -1}}}}
		attr {name: "n" type: "int" has_minimum: true minimum: -2 default_value {i: 3}}`},
}

func TestParseSignature(t *testing.T) {
	for _, test := range goodSignatures {
		got, err := function.ParseSignature("", declarations(test.args), nil, declarations(test.attrs))
		if want := parse(t, &pb.OpDef{}, test.want); err != nil || !proto.Equal(got, want) {
			t.Errorf("%q, %q: got %v, %v\nwant %v", test.args, test.attrs, got, err, want)
		}
	}
}

// A ^ marks the place that the error must point at.
var badSignatures = []struct{ args, attrs string }{
	{"^: float", ""}, {"a^B: float", ""}, {"x ^float", ""}, {"x: ^flaot", ""}, {"x: float ^y", ""},
	{"x: Ref(float^", ""}, {"x: ^N*float", ""}, {"x: N*^", "N: int"}, {"x: ^N", "N: int"},
	{"x: N*^L", "N: int;L: list(type)"}, {"x: bool;^x: bool", ""},
	{"", "T: ^typ"}, {"", "T: list(type^"}, {"", "T: list(^list(int))"}, {"", "T: {^}"}, {"", "T: {float ^int32}"},
	{"", "T: {float, ^real}"}, {"", "s: {'é', ^float}"}, {"", "s: {^'a}"}, {"", `s: {^'\q'}`}, {"", "f: float ^>= 1"},
	{"", "N: int >= ^x"}, {"", "N: int >= ^99999999999999999999"}, {"", "N: int = ^1.5"}, {"", "N: int =^"},
	{"", "l: list(int) = ^1"}, {"", "l: list(int) = ^[1] f: [2]"}, {"", "T: type = ^float"}, {"", "N: int;^N: int"},
}

func TestSyntaxErrorsPointAtTheColumn(t *testing.T) {
	unmarked := func(text string) []string { return declarations(strings.ReplaceAll(text, "^", "")) }
	for _, test := range badSignatures {
		before, _, _ := strings.Cut(test.args+";"+test.attrs, "^")
		want := utf8.RuneCountInString(before[strings.LastIndex(before, ";")+1:]) + 1
		_, err := function.ParseSignature("f", unmarked(test.args), nil, unmarked(test.attrs))
		if syntax, ok := errors.AsType[*function.SyntaxError](err); !ok || syntax.Column != want || spec.CodeOf(err) != spec.InvalidArgument {
			t.Errorf("%q: got %v, want INVALID_ARGUMENT at column %d", test, err, want)
		}
	}
}

func FuzzParseSignature(f *testing.F) {
	for _, test := range goodSignatures {
		f.Add(test.args, test.attrs)
	}
	for _, test := range badSignatures {
		f.Add(strings.ReplaceAll(test.args, "^", ""), strings.ReplaceAll(test.attrs, "^", ""))
	}
	f.Fuzz(func(t *testing.T, args, attrs string) {
		def, err := function.ParseSignature("f", declarations(args), declarations(args), declarations(attrs))
		if err == nil {
			if _, err := ops.NewSignature(def); err != nil {
				t.Fatalf("%v does not resolve: %v", def, err)
			}
			return
		}
		syntax, ok := errors.AsType[*function.SyntaxError](err)
		if !ok || syntax.Column < 1 || syntax.Column > utf8.RuneCountInString(syntax.Text)+1 {
			t.Fatalf("the error has no column in the text: %v", err)
		}
	})
}
