package tensorflow_test

import (
	"errors"
	"testing"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestFetches(t *testing.T) {
	host := start(t)
	g := graph([]*pb.NodeDef{
		placeholder("x", spec.Int32), placeholder("p", spec.Bool),
		typed("s", "Switch", "x", "p"), typed("dead", "Neg", "s:0"), typed("live", "Neg", "s:1"),
		typed("ConformProbe/0", "Identity", "live"),
	})
	x, live, dead := integer(3), integer(-3), spec.Dead
	for fetches, want := range map[string][]spec.Tensor{
		"":                        {},
		"live live:0 live":        {live, live, live},
		"dead":                    {dead},
		"dead dead":               {dead, dead},
		"s:0 live dead s:1 live":  {dead, live, dead, x, live},
		"x":                       {x},
		"x:0 p:0 live":            {x, spec.Scalar(true), live},
		"x:0 dead ConformProbe/0": {x, dead, live},
	} {
		for _, targets := range [][]string{nil, {"dead"}} {
			run := fetch(g, fetches)
			run.Feeds, run.Targets = map[string]spec.Tensor{"x:0": x, "p": spec.Scalar(true)}, targets
			wantTensors(t, must(host.Execute(t.Context(), run))(t), want...)
		}
	}
	_, err := host.Execute(t.Context(), fetch(g, "absent"))
	wantCode(t, err, spec.InvalidArgument)
}

func TestTensorsCrossUnchanged(t *testing.T) {
	host := start(t)
	for _, value := range []spec.Tensor{
		spec.Vector("\xff", ""), spec.Vector[float32](), spec.Scalar[uint64](1 << 63), spec.Vector[int8](-1, 1),
		spec.NewTensor([]int{2, 1}, []float64{0.1, -2}), spec.Vector(true, false),
	} {
		copied := node("y", "Identity", pb.Attrs{"T": pb.TypeAttr(value.DType())}, "x")
		run := fetch(graph([]*pb.NodeDef{placeholder("x", value.DType()), copied}), "y")
		run.Feeds = map[string]spec.Tensor{"x": value}
		wantTensors(t, must(host.Execute(t.Context(), run))(t), value)
	}
}

func TestDeadResultOfAFunctionIsAnError(t *testing.T) {
	g := graph([]*pb.NodeDef{constant("x", integer(1)), node("y", "f", nil, "x")},
		function("f", spec.Int32, "s:output_false:0", constant("p", spec.Scalar(true)), typed("s", "Switch", "x", "p:output:0")))
	_, err := start(t).Execute(t.Context(), fetch(g, "y x"))
	wantCode(t, err, spec.Internal)
}

func TestFailingTarget(t *testing.T) {
	g := graph([]*pb.NodeDef{
		constant("no", spec.Scalar(false)), constant("text", spec.Scalar("\xff\xfe")),
		node("check", "Assert", pb.Attrs{"T": pb.TypesAttr(spec.String)}, "no", "text"),
	})
	_, err := start(t).Execute(t.Context(), spec.Run{Graph: g, Targets: []string{"check"}})
	wantCode(t, err, spec.InvalidArgument)
}

func TestPrintingDoesNotReachTheProtocol(t *testing.T) {
	g := graph([]*pb.NodeDef{
		constant("text", spec.Scalar("noise")), node("print", "PrintV2", pb.Attrs{"output_stream": pb.StringAttr("stdout")}, "text"),
	})
	wantTensors(t, must(start(t).Execute(t.Context(), spec.Run{Graph: g, Targets: []string{"print"}}))(t))
}

// Lowering refuses an int32 predicate, and inlining revives a call whose dead
// argument is unused. So these answers show that neither took place.
func TestMarkedNodesRunFunctionally(t *testing.T) {
	markedIf := func(name, input string) *pb.NodeDef {
		return marked(ifNode(name, spec.Int32, input, input), spec.LowerUsingSwitchMerge)
	}
	g := graph([]*pb.NodeDef{
		constant("x", integer(5)), markedIf("top", "x"), partitionedCall("inner", "branch", "x"),
		constant("p", spec.Scalar(true)), typed("s", "Switch", "x", "p"),
		marked(partitionedCall("call", "ignore", "s:0"), spec.LowerAsMultiDeviceFunction),
	},
		function("branch", spec.Int32, "if:output:0", markedIf("if", "x")),
		function("ignore", spec.Int32, "c:output:0", constant("c", integer(1))))
	wantTensors(t, must(start(t).Execute(t.Context(), fetch(g, "top inner call")))(t), integer(-5), integer(-5), spec.Dead)
}

// Grappler would inline the innermost call, and so drop the division by zero
// that feeds only its unused argument.
func TestGrapplerLeavesCallBodiesAlone(t *testing.T) {
	g := graph([]*pb.NodeDef{constant("x", integer(0)), partitionedCall("top", "f", "x"), node("inner", "outer", nil, "x")},
		function("outer", spec.Int32, "call:output:0", partitionedCall("call", "f", "x")),
		function("f", spec.Int32, "call:r:0", typed("bad", "FloorDiv", "x", "x"), node("call", "ignore", nil, "bad:z:0")),
		function("ignore", spec.Int32, "c:output:0", constant("c", integer(1))))
	host := start(t)
	for _, call := range []string{"top", "inner"} {
		_, err := host.Execute(t.Context(), fetch(g, call))
		wantCode(t, err, spec.InvalidArgument)
	}
}

func TestLongLoopDoesNotExhaustTheStack(t *testing.T) {
	wantTensors(t, must(start(t).Execute(t.Context(), fetch(nested(100_000), "out")))(t), integer(-100_000))
}

func TestDeepRecursionDoesNotExhaustTheStack(t *testing.T) {
	untilZero := ifNode("if", spec.Int32, "x", "x")
	untilZero.Attr["then_branch"] = reference("descend")
	g := graph([]*pb.NodeDef{constant("depth", integer(10_000)), node("out", "f", nil, "depth")},
		function("f", spec.Int32, "if:output:0", untilZero),
		function("descend", spec.Int32, "call:r:0",
			constant("one", integer(1)), typed("less", "Sub", "x", "one:output:0"), node("call", "f", nil, "less:z:0")))
	wantTensors(t, must(start(t).Execute(t.Context(), fetch(g, "out")))(t), integer(1))
}

func TestNoStateOutlivesARun(t *testing.T) {
	dtype := pb.Attrs{"dtype": intType}
	g := graph([]*pb.NodeDef{
		node("v", "VarHandleOp", pb.Attrs{"dtype": intType, "shape": pb.ShapeAttr(pb.NewShape()), "shared_name": pb.StringAttr("v")}),
		constant("one", integer(1)), node("assign", "AssignVariableOp", dtype, "v", "one"),
		node("set", "VarIsInitializedOp", nil, "v"),
	})
	host := start(t)
	must(host.Execute(t.Context(), spec.Run{Graph: g, Targets: []string{"assign"}}))(t)
	wantTensors(t, must(host.Execute(t.Context(), fetch(g, "set")))(t), spec.Scalar(false))
	if _, err := host.Execute(t.Context(), fetch(g, "v")); !errors.Is(err, spec.ErrUnsupported) {
		t.Errorf("fetching a resource gave %v", err)
	}
}

func TestTruncatedTensorAttrShowsThrough(t *testing.T) {
	g := knownFault(t, "tensor-attr-truncated", "graph.pbtxt", &pb.GraphDef{})
	got := must(start(t).Execute(t.Context(), fetch(g, "a b")))(t)
	wantTensors(t, got[:1], got[1])
}

func BenchmarkExecute(b *testing.B) {
	host := start(b)
	for name, run := range map[string]spec.Run{"30 nodes": fetch(chain(30), "out"), "call, While and If": fetch(nested(3), "out")} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(host.Execute(b.Context(), run))(b)
			}
		})
	}
}
