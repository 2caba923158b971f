package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// node gives an op the attrs that it has where everything is one int64, and f its function.
func node(name, op, f string, inputs ...string) function.Node {
	one, none, ref := pb.TypesAttr(spec.Int64), pb.TypesAttr(), pb.FuncAttr(&pb.NameAttrList{Name: f})
	usual := pb.Attrs{
		"T": pb.TypeAttr(spec.Int64), "N": pb.IntAttr(len(inputs)), "output_types": one, "Toutput_types": one, "Tstate": one, "Targuments": none, "f": ref, "predicate": ref,
		"output_shapes": pb.ListAttr(&pb.AttrValue_ListValue{Shape: []*pb.TensorShapeProto{{UnknownRank: true}}}),
	}
	n := function.Node{Outputs: []string{name}, Op: op, Inputs: inputs, Attrs: pb.Attrs{}}
	for attr, value := range usual {
		if ops.Lookup(op).AttrPosition(attr) != ops.None {
			n.Attrs[attr] = value
		}
	}
	return n
}

func withAttr(n function.Node, attr string, value *pb.AttrValue) function.Node {
	n.Attrs[attr] = value
	return n
}

func number(name string, value int64) function.Node { return function.Const(name, spec.Scalar(value)) }

// define takes a signature like "F x:int64 -> y:int64". Results are named after nodes.
func define(signature string, nodes ...function.Node) *pb.FunctionDef {
	head, results, _ := strings.Cut(signature, "->")
	words := strings.Fields(head)
	return must(function.Define(function.Definition{Name: words[0], Args: words[1:], Results: strings.Fields(results), Nodes: nodes}))
}

// prepare prepares the first function.
func prepare(functions ...*pb.FunctionDef) *executor.Function {
	library := must(function.NewLibrary(&pb.FunctionDefLibrary{Function: functions}))
	return must(executor.PrepareFunction(library, &pb.NameAttrList{Name: functions[0].Signature.Name}, nil))
}

func newStep(ctx context.Context) *kernels.Step {
	return &kernels.Step{Context: ctx, Device: &kernels.Resources{}}
}

func numbers(values ...int64) (tensors []spec.Tensor) {
	for _, v := range values {
		tensors = append(tensors, spec.Scalar(v))
	}
	return tensors
}

func TestAShortCircuitLosesNoEffectOrError(t *testing.T) {
	quotient := node("q", "FloorDiv", "", "x", "x")
	awaiting := node("y", "Identity", "", "x")
	awaiting.After = []string{"q"}
	unadmitted := define("F x:int64 -> y:int64", node("y", "Identity", "", "x"), function.Const("no", spec.Scalar(false)),
		withAttr(node("check", "Assert", "", "no", "x"), "T", pb.TypesAttr(spec.Int64)))
	unadmitted.Signature.IsStateful = false
	for name, test := range map[string]struct {
		f    *pb.FunctionDef
		want []int
	}{
		"an op that nothing needs":       {define("F x:int64 -> y:int64", quotient, node("y", "Identity", "", "x")), []int{0}},
		"an op that a result waits for":  {define("F x:int64 -> y:int64", quotient, awaiting), nil},
		"state that is not acknowledged": {unadmitted, nil},
		"no results":                     {define("F x:int64 ->"), nil},
	} {
		if got := must(dataset.ShortCircuitIndices(prepare(test.f).Body)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAGradientCanBeMapped(t *testing.T) {
	identity := pb.FuncAttr(&pb.NameAttrList{Name: "Identity", Attr: pb.Attrs{"T": pb.TypeAttr(spec.Int64)}})
	gradient := must(executor.PrepareFunction(new(function.Library), &pb.NameAttrList{Name: spec.GradientOp, Attr: pb.Attrs{spec.FuncAttr: identity}}, nil))
	if got := must(dataset.ShortCircuitIndices(gradient.Body)); !slices.Equal(got, []int{1}) {
		t.Errorf("got %v, want the upstream gradient", got)
	}
}

func TestOnlyAConsumedElementIsMoved(t *testing.T) {
	def := define("F a:int64 b:int64 c:int64 -> p:int64 q:int64 r:int64 s:int64",
		node("p", "Identity", "", "b"), node("q", "Identity", "", "c"), number("r", 9), node("s", "Identity", "", "b"))
	notRun := func(*kernels.Step, []spec.Tensor) ([]spec.Tensor, error) { return nil, errors.New("called") }
	f, element := must(dataset.NewFunction(prepare(def).Body, notRun)).Capture(numbers(3)...), numbers(1, 2)
	for _, test := range []struct {
		apply func(*kernels.Step, []spec.Tensor) ([]spec.Tensor, error)
		left  string
	}{{f.Borrow, "[int64 1 int64 2]"}, {f.Consume, "[int64 1 dead]"}} {
		if got := must(test.apply(nil, element)); !slices.Equal(got, numbers(2, 3, 9, 2)) || fmt.Sprint(element) != test.left {
			t.Errorf("got %v and left %v, want 2, 3, 9, 2 and %s", got, element, test.left)
		}
	}
	for _, misfit := range [][]spec.Tensor{numbers(1), numbers(1, 2, 3, 4), {spec.Scalar("a"), spec.Scalar("b")}} {
		if _, err := f.Borrow(nil, misfit); err == nil {
			t.Errorf("%v is short-circuited, though a call would refuse it", misfit)
		}
	}
}

var (
	digits = define("Digits s:int64 x:int64 -> y:int64", number("ten", 10), node("shifted", "Mul", "", "s", "ten"), node("y", "AddV2", "", "shifted", "x"))
	upTo   = define("UpTo x:int64 -> d:variant", number("zero", 0), number("one", 1), node("d", "RangeDataset", "", "zero", "x", "one"))
)

// reducing folds the dataset d with Digits. Its nodes may read the range r, and the numbers 0, 1 and n.
func reducing(nodes ...function.Node) *pb.FunctionDef {
	return define("Main start:int64 stop:int64 step:int64 n:int64 -> y:int64", slices.Concat(
		[]function.Node{number("zero", 0), number("one", 1), node("r", "RangeDataset", "", "start", "stop", "step")},
		nodes, []function.Node{node("y", "ReduceDataset", "Digits", "d", "zero")})...)
}

func TestPipelines(t *testing.T) {
	all := node("d", "TakeDataset", "", "r", "n")
	for name, test := range map[string]struct {
		stage function.Node
		args  []spec.Tensor
		want  int64
	}{
		"the top of int64":       {all, numbers(math.MaxInt64-1, math.MaxInt64, 2, 5), math.MaxInt64 - 1},
		"the bottom of int64":    {all, numbers(-3, math.MinInt64, math.MinInt64, 5), -3},
		"interleave":             {node("d", "InterleaveDataset", "UpTo", "r", "n", "one"), numbers(2, 5, 1, 2), 112_0123},
		"a cycle beyond memory":  {node("d", "InterleaveDataset", "UpTo", "r", "n", "one"), numbers(2, 5, 1, math.MaxInt64), 111_223},
		"repeating nothing ends": {node("d", "RepeatDataset", "", "r", "n"), numbers(0, 0, 1, -1), 0},
	} {
		got, err := prepare(reducing(test.stage), digits, upTo).Call(*newStep(t.Context()), nil, test.args...)
		if err != nil || got[0] != spec.Scalar(test.want) {
			t.Errorf("%s: got %v, %v; want %d", name, got, err, test.want)
		}
	}
}

func TestBadPipelinesNameTheirNode(t *testing.T) {
	functions := []*pb.FunctionDef{
		digits, upTo, define("Nothing x:int64 ->"), define("NoState s:int64 x:int64 ->"),
		define("Endless x:int64 -> d:variant", node("d0", "TensorDataset", "", "x"), node("d", "FlatMapDataset", "Endless", "d0")),
		define("Deeper x:int64 -> d:int64", node("one", "TensorDataset", "", "x"), node("m", "MapDataset", "Deeper", "one"), node("d", "ReduceDataset", "Digits", "m", "x")),
	}
	for name, test := range map[string]struct {
		nodes []function.Node
		want  spec.Code
	}{
		"no such function":           {[]function.Node{node("d", "MapDataset", "Absent", "r")}, spec.NotFound},
		"too few arguments":          {[]function.Node{node("d", "MapDataset", "Digits", "r")}, spec.InvalidArgument},
		"no results":                 {[]function.Node{node("d", "MapDataset", "Nothing", "r")}, spec.InvalidArgument},
		"no predicate":               {[]function.Node{node("d", "FilterDataset", "UpTo", "r")}, spec.InvalidArgument},
		"no state":                   {[]function.Node{node("d", "ScanDataset", "NoState", "r", "n")}, spec.InvalidArgument},
		"no dataset":                 {[]function.Node{node("o", "OptionalNone", ""), node("d", "ConcatenateDataset", "", "r", "o")}, spec.InvalidArgument},
		"undeclared components":      {[]function.Node{node("d", "ZipDataset", "", "r", "r")}, spec.InvalidArgument},
		"a range of strings":         {[]function.Node{withAttr(node("d", "RangeDataset", "", "n", "n", "n"), "output_types", pb.TypesAttr(spec.String))}, spec.Unimplemented},
		"datasets that never end":    {[]function.Node{node("d", "FlatMapDataset", "Endless", "r")}, spec.ResourceExhausted},
		"a recursion through reduce": {[]function.Node{node("d", "MapDataset", "Deeper", "r")}, spec.ResourceExhausted},
	} {
		_, err := prepare(append([]*pb.FunctionDef{reducing(test.nodes...)}, functions...)...).Call(*newStep(t.Context()), nil, numbers(1, 3, 1, 1)...)
		if spec.CodeOf(err) != test.want || !strings.Contains(err.Error(), `node "d`) || len(err.Error()) > 2000 {
			t.Errorf("%s: got %.2000v, want a brief %v at node d", name, err, test.want)
		}
	}
}

func TestAnEndlessPipelineCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := prepare(reducing(node("d", "RepeatDataset", "", "r", "n")), digits).Call(*newStep(ctx), nil, numbers(0, 0, 1, math.MaxInt64)...)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestMisusedIterators(t *testing.T) {
	iterator, next := node("it", "AnonymousIteratorV3", ""), node("y", "IteratorGetNext", "", "it")
	afterMaking := next
	afterMaking.After = []string{"made"}
	for name, f := range map[string]*pb.FunctionDef{
		"without a dataset": define("F x:int64 -> y:int64", iterator, next),
		"read by itself": define("F x:int64 -> y:int64", iterator, node("one", "TensorDataset", "", "x"),
			withAttr(node("d", "MapDataset", "Read", "one", "it"), "Targuments", pb.TypesAttr(spec.Resource)), node("made", "MakeIterator", "", "d", "it"), afterMaking),
	} {
		_, err := prepare(f, define("Read x:int64 it:resource -> y:int64", next)).Call(*newStep(t.Context()), nil, numbers(1)...)
		if spec.CodeOf(err) != spec.FailedPrecondition {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// The elements come from a range, and go into a reduction.
func BenchmarkPipeline(b *testing.B) {
	pair := define("F x:int64 -> y:variant", number("zero", 0), number("one", 1), number("two", 2), node("y", "RangeDataset", "", "zero", "two", "one"))
	for _, c := range []struct {
		name  string
		stage function.Node
		f     *pb.FunctionDef
	}{
		{"short-circuited-map", node("d", "MapDataset", "F", "r"), define("F x:int64 -> y:int64", node("y", "Identity", "", "x"))},
		{"map", node("d", "MapDataset", "F", "r"), define("F x:int64 -> y:int64", node("y", "Neg", "", "x"))},
		{"filter", node("d", "FilterDataset", "F", "r"), define("F x:int64 -> y:bool", node("y", "Equal", "", "x", "x"))},
		{"flat-map", node("d", "FlatMapDataset", "F", "r"), pair},
		{"interleave-all", node("d", "InterleaveDataset", "F", "r", "n", "one"), pair},
	} {
		f := prepare(reducing(c.stage), digits, c.f)
		for _, elements := range []int64{10, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, elements), func(b *testing.B) {
				for b.Loop() {
					must(f.Call(*newStep(b.Context()), nil, numbers(0, elements, 1, elements)...))
				}
			})
		}
	}
}
