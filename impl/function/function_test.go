package function_test

import (
	"errors"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	functiongen "github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestUnknownFieldsCountInEveryMessage(t *testing.T) {
	f := parse(t, &pb.FunctionDef{}, `
		signature {input_arg {} attr {} deprecation {}} attr {key: "unset" value {}} arg_attr {key: 0 value {}}
		node_def {
		  experimental_type {} experimental_debug_info {}
		  attr {key: "a" value {list {func {} tensor {dtype: DT_INT32 tensor_shape {dim {size: 1}}}}}}
		}`)
	plain, visited := proto.CloneOf(f), 0
	var messages []protoreflect.Message
	if err := protorange.Range(f.ProtoReflect(), func(path protopath.Values) error {
		if m, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			messages = append(messages, m)
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	for _, m := range messages {
		m.SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
		if visited++; function.Equal(f, plain) || function.Hash(f) == function.Hash(plain) {
			t.Errorf("an unknown field of %s is overlooked", m.Descriptor().Name())
		}
		m.SetUnknown(nil)
	}
	if visited != 16 || !function.Equal(f, plain) {
		t.Errorf("visited %d messages, or the copy differs", visited)
	}
}

func instantiate(def *pb.FunctionDefLibrary, ref *pb.NameAttrList) (*graph.Body, error) {
	library, err := function.NewLibrary(def)
	if err != nil {
		return nil, err
	}
	return graph.Instantiate(library, ref)
}

func TestMalformedFunctionsNameTheCulprit(t *testing.T) {
	malformed, defects := functiongen.Malformations(generators.Settings{}), map[string]bool{}
	for seed := range 1000 {
		r, ok := malformed.Example(seed).Refusal()
		if !ok {
			continue
		}
		defects[r.Defect] = true
		_, err := instantiate(r.Instantiation.Library, r.Instantiation.Function)
		// A cycle may be reported at its other node, whose name starts alike.
		if spec.CodeOf(err) != r.Code || !strings.Contains(err.Error(), `"`+r.Culprit) {
			t.Fatalf("with %s: got %v, want %v that names %q", r.Defect, err, r.Code, r.Culprit)
		}
	}
	if !defects["a negative list length"] || !defects["a cycle"] {
		t.Errorf("only these defects were drawn: %v", defects)
	}
}

// No clause binds other implementations to these two.
func TestDefaultsTypeArgumentsAndControlReturnsAreChecked(t *testing.T) {
	library := parse(t, &pb.FunctionDefLibrary{}, `
		function {signature {name: "f" input_arg {name: "x" type_attr: "T"} attr {name: "T" type: "type" default_value {type: DT_BOOL}}}}
		function {signature {name: "g" control_output: "done"} control_ret {key: "done" value: "absent"}}`)
	if body, err := instantiate(library, &pb.NameAttrList{Name: "f"}); err != nil || body.ArgTypes[0] != spec.Bool {
		t.Errorf("the default is not used: %v", err)
	}
	if _, err := instantiate(library, &pb.NameAttrList{Name: "g"}); spec.CodeOf(err) != spec.InvalidArgument {
		t.Errorf("a dangling control return gives %v", err)
	}
}

func TestDefineNamesTheNodeAtFault(t *testing.T) {
	for what, test := range map[string]struct {
		node function.Node
		code spec.Code
	}{
		"a later alias":    {function.Node{Op: "Neg", Inputs: []string{"n"}}, spec.InvalidArgument},
		"a function":       {function.Node{Op: "g"}, spec.NotFound},
		"too few aliases":  {function.Node{Op: "Unique"}, spec.InvalidArgument},
		"an unknown count": {function.Node{Op: "Unpack", Attrs: pb.Attrs{"num": function.Attr("$N")}}, spec.InvalidArgument},
		"a negative count": {function.Node{Op: "Unpack", Attrs: pb.Attrs{"num": function.Attr(-1)}}, spec.InvalidArgument},
	} {
		test.node.Outputs = []string{"n"}
		_, err := function.Define(function.Definition{Nodes: []function.Node{test.node}})
		if coded, ok := errors.AsType[*spec.Error](err); !ok || coded.Code != test.code || coded.Node != "n" {
			t.Errorf("%s: got %v, want %v at node n", what, err, test.code)
		}
	}
	for _, d := range []function.Definition{{Results: []string{"y: float"}}, {Nodes: []function.Node{{Op: "NoOp"}}}} {
		if _, err := function.Define(d); spec.CodeOf(err) != spec.InvalidArgument {
			t.Errorf("%+v: got %v", d, err)
		}
	}
}

func TestDebugStringWhole(t *testing.T) {
	g := parse(t, &pb.GraphDef{}, `
		library {function {signature {name: "f" input_arg {name: "x" type_list_attr: "L" is_ref: true}} control_ret {key: "k" value: "n"}}}
		node {
		  name: "a" op: "f" device: "/cpu:0" input: ["b:1", "^c"]
		  attr {key: "g" value {func {name: "g" attr {key: "s" value {list {s: "x" shape {dim {size: -1}}}}}}}}
		  attr {key: "t" value {tensor {dtype: DT_FLOAT tensor_shape {dim {size: 1000000000}}}}}
		}`)
	const want = `
f(x:Ref(L)) -> () {
  @return k = n
}

a = f[g=g[s=["x", [?]]], t=Tensor<float32[1000000000]>, device=/cpu:0](b:1) @ c
`
	if got := function.DebugStringWhole(g); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestALibraryRefusesNil(t *testing.T) {
	var library function.Library
	if err := library.Add(nil); spec.CodeOf(err) != spec.InvalidArgument || len(library.Proto().GetFunction()) > 0 {
		t.Errorf("got %v, and the library %v", err, library.Proto())
	}
}

// The encoding and the short cut past it list fields by hand.
func TestEveryFieldOfANodeAndAnArgumentCounts(t *testing.T) {
	f := parse(t, &pb.FunctionDef{}, `
		signature {input_arg {
		  name: "x" description: "d" type: DT_BOOL type_attr: "T" number_attr: "N" type_list_attr: "L"
		  handle_data {} is_ref: true experimental_full_type {}
		}}
		node_def {
		  name: "n" op: "o" input: "i" device: "d" attr {key: "T" value {type: DT_BOOL}} experimental_type {}
		  experimental_debug_info {original_node_names: "m" original_func_names: "g"}
		}`)
	whole := proto.CloneOf(f)
	for _, part := range []proto.Message{f.Signature.InputArg[0], f.NodeDef[0].ExperimentalDebugInfo, f.NodeDef[0]} {
		m := part.ProtoReflect()
		for i := range m.Descriptor().Fields().Len() {
			field, saved := m.Descriptor().Fields().Get(i), proto.Clone(part)
			m.Clear(field)
			if function.Equal(f, whole) || function.Equal(whole, f) || function.Hash(f) == function.Hash(whole) {
				t.Errorf("%s is overlooked", field.FullName())
			}
			m.Set(field, saved.ProtoReflect().Get(field))
		}
	}
	if !function.Equal(f, whole) {
		t.Error("the copy differs")
	}
}

func TestNodesOfOneNameArePairedByContent(t *testing.T) {
	const a, b, other = `node_def {name: "n" op: "A"}`, `node_def {name: "n" op: "B"}`, `node_def {name: "m" op: "A"}`
	for _, c := range []struct {
		x, y string
		want bool
	}{{a + a + b, b + a + a, true}, {a + a + b, a + b + b, false}, {a + other, a + a, false}} {
		x, y := parse(t, &pb.FunctionDef{}, c.x), parse(t, &pb.FunctionDef{}, c.y)
		if function.Equal(x, y) != c.want || function.Equal(y, x) != c.want {
			t.Errorf("%s and %s: want %t", c.x, c.y, c.want)
		}
	}
}

func TestComparingLeavesTheMessagesAlone(t *testing.T) {
	f := parse(t, &pb.FunctionDef{}, `signature {control_output: ["z", "y"]} node_def {name: "n" input: ["^b", "^a"]} node_def {name: "a"}`)
	before, other := proto.CloneOf(f), proto.CloneOf(f)
	other.NodeDef[0].Input = []string{"^a", "^b"}
	if !function.Equal(f, other) || function.Hash(f) != function.Hash(other) || !proto.Equal(f, before) {
		t.Errorf("the two differ, or the first has become %v", f)
	}
}

func TestTensorsWithContentOfTheWrongSizeCompareAsWritten(t *testing.T) {
	with := func(content string) *pb.FunctionDef {
		return parse(t, &pb.FunctionDef{}, `attr {key: "a" value {tensor {dtype: DT_INT32 tensor_content: "`+content+`"}}}`)
	}
	if function.Equal(with("abc"), with("abd")) || !function.Equal(with("abc"), with("abc")) {
		t.Error("the content does not decide")
	}
}
