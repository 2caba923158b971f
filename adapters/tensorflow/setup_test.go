package tensorflow_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func start(t testing.TB) *adapters.Host {
	t.Helper()
	host := must(adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{Timeout: time.Minute}))(t)
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantCode(t *testing.T, err error, want spec.Code) {
	t.Helper()
	if got := spec.CodeOf(err); got != want {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
}

func wantTensors(t *testing.T, got []spec.Tensor, want ...spec.Tensor) {
	t.Helper()
	if !slices.EqualFunc(got, want, spec.Tensor.Equal) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// knownFault reads a file of one of TensorFlow's known faults into m.
func knownFault[M proto.Message](t *testing.T, fault, file string, m M) M {
	t.Helper()
	text := must(os.ReadFile(testenv.Shared(t, "known-faults", "tensorflow", fault, file)))(t)
	return must(m, prototext.Unmarshal(text, m))(t)
}

// The graphs below work on int32 scalars, and leave out versions and default attrs.

var (
	intType  = pb.TypeAttr(spec.Int32)
	intTypes = pb.TypesAttr(spec.Int32)
)

func integer(v int32) spec.Tensor { return spec.Scalar(v) }

func node(name, op string, attrs pb.Attrs, inputs ...string) *pb.NodeDef {
	return &pb.NodeDef{Name: name, Op: op, Attr: attrs, Input: inputs}
}

func typed(name, op string, inputs ...string) *pb.NodeDef {
	return node(name, op, pb.Attrs{"T": intType}, inputs...)
}

func constant(name string, value spec.Tensor) *pb.NodeDef {
	return node(name, "Const", pb.Attrs{"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto())})
}

func placeholder(name string, dtype spec.DType) *pb.NodeDef {
	return node(name, "Placeholder", pb.Attrs{"dtype": pb.TypeAttr(dtype)})
}

func reference(name string) *pb.AttrValue { return pb.FuncAttr(&pb.NameAttrList{Name: name}) }

func partitionedCall(name, callee, input string) *pb.NodeDef {
	return node(name, "PartitionedCall", pb.Attrs{"f": reference(callee), "Tin": intTypes, "Tout": intTypes}, input)
}

func ifNode(name string, predicateType spec.DType, predicate, input string) *pb.NodeDef {
	return node(name, "If", pb.Attrs{
		"Tcond": pb.TypeAttr(predicateType), "Tin": intTypes, "Tout": intTypes,
		"then_branch": reference("negate"), "else_branch": reference("increment"),
	}, predicate, input)
}

func marked(n *pb.NodeDef, attr string) *pb.NodeDef {
	n.Attr[attr] = pb.BoolAttr(true)
	return n
}

// function returns a function of one argument, x.
func function(name string, resultType spec.DType, result string, nodes ...*pb.NodeDef) *pb.FunctionDef {
	return &pb.FunctionDef{
		Signature: &pb.OpDef{
			Name:      name,
			InputArg:  []*pb.OpDef_ArgDef{{Name: "x", Type: spec.Int32}},
			OutputArg: []*pb.OpDef_ArgDef{{Name: "r", Type: resultType}},
		},
		NodeDef: nodes, Ret: map[string]string{"r": result},
	}
}

// graph returns a graph whose library has negate, increment and these functions.
func graph(nodes []*pb.NodeDef, functions ...*pb.FunctionDef) *pb.GraphDef {
	return &pb.GraphDef{Node: nodes, Library: &pb.FunctionDefLibrary{Function: append(functions,
		function("negate", spec.Int32, "n:y:0", typed("n", "Neg", "x")),
		function("increment", spec.Int32, "n:z:0", constant("one", integer(1)), typed("n", "AddV2", "x", "one:output:0")),
	)}}
}

// nested calls f, which counts from 0 up to limit in a While and negates that in an If.
func nested(limit int32) *pb.GraphDef {
	return graph([]*pb.NodeDef{constant("zero", integer(0)), partitionedCall("out", "f", "zero")},
		function("below", spec.Bool, "n:z:0", constant("limit", integer(limit)), typed("n", "Less", "x", "limit:output:0")),
		function("f", spec.Int32, "if:output:0",
			node("loop", "While", pb.Attrs{"T": intTypes, "cond": reference("below"), "body": reference("increment")}, "x"),
			constant("yes", spec.Scalar(true)), ifNode("if", spec.Bool, "yes:output:0", "loop:output:0")))
}

// chain negates 1 until the graph has size nodes, the last of them named out.
func chain(size int) *pb.GraphDef {
	nodes := []*pb.NodeDef{constant("n0", integer(1))}
	for i := 1; i < size; i++ {
		nodes = append(nodes, typed(fmt.Sprint("n", i), "Neg", nodes[i-1].Name))
	}
	nodes[size-1].Name = "out"
	return &pb.GraphDef{Node: nodes}
}

func fetch(g *pb.GraphDef, fetches string) spec.Run {
	return spec.Run{Graph: g, Fetches: strings.Fields(fetches)}
}
