package funcruntime_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var shorthand = strings.NewReplacer(
	"X_TO_Y", `input_arg {name: "x" type: DT_INT32} output_arg {name: "y" type: DT_INT32} is_stateful: true`,
	"ATTR_G", `attr {name: "g" type: "func" default_value {func {name: "Put"}}}`,
	"INT", `attr {key: "T" value {type: DT_INT32}}`,
	"RECV", `op: "_Recv" attr {key: "tensor_type" value {type: DT_INT32}}`,
	"KEY", `attr {key: "tensor_name" value {s: "k"}} attr {key: "send_device" value {s: "d"}}
		attr {key: "recv_device" value {s: "d"}} attr {key: "send_device_incarnation" value {i: 1}}`,
	"ONE", `op: "Const" attr {key: "dtype" value {type: DT_INT32}} attr {key: "value" value {tensor {dtype: DT_INT32 int_val: 1}}}`,
)

const functions = `
function { signature {name: "Put" X_TO_Y} node_def {name: "s" op: "_Send" input: "x" INT KEY} ret {key: "y" value: "x"} }
function { signature {name: "Take" X_TO_Y} node_def {name: "r" RECV KEY} ret {key: "y" value: "r:tensor:0"} }
function { signature {name: "Endless" X_TO_Y} node_def {name: "c" op: "Endless" input: "x"} ret {key: "y" value: "c:y:0"} }
function { signature {name: "EndlessWaiting" X_TO_Y}
	node_def {name: "c" op: "EndlessWaiting" input: "x"} node_def {name: "r" RECV KEY} ret {key: "y" value: "c:y:0"} }
function { signature {name: "EndlessBranching" X_TO_Y} node_def {name: "r" RECV KEY} ret {key: "y" value: "c:y:0"}
	node_def {name: "c" op: "EndlessBranching" input: "x"} node_def {name: "d" op: "EndlessBranching" input: "x"} }
function { signature {name: "Deepen" X_TO_Y ATTR_G} ret {key: "y" value: "c:y:0"}
	node_def {name: "c" op: "Deepen" input: "x" attr {key: "g" value {func {name: "Put" attr {key: "a" value {placeholder: "g"}}}}}} }
function { signature {name: "Double" X_TO_Y ATTR_G} ret {key: "y" value: "c:y:0"}
	node_def {name: "c" op: "Double" input: "x" attr {key: "g" value {func {name: "Put"
		attr {key: "a" value {placeholder: "g"}} attr {key: "b" value {list {func {name: "Put" attr {key: "a" value {placeholder: "g"}}}}}}}}}} }
# Subtracts what it receives from x until at most 1 is left.
function { signature {name: "Drain" X_TO_Y}
	node_def {name: "enter" op: "Enter" input: "x" INT attr {key: "frame_name" value {s: "f"}}}
	node_def {name: "merge" op: "Merge" input: ["enter:output:0", "next:output:0"] INT attr {key: "N" value {i: 2}}}
	node_def {name: "one" ONE input: "^merge"}
	node_def {name: "more" op: "Greater" input: ["merge:output:0", "one:output:0"] INT}
	node_def {name: "switch" op: "Switch" input: ["merge:output:0", "more:z:0"] INT}
	node_def {name: "left" op: "Identity" input: "switch:output_true:0" INT}
	node_def {name: "r" RECV KEY input: "^left"}
	node_def {name: "less" op: "Sub" input: ["left:output:0", "r:tensor:0"] INT}
	node_def {name: "next" op: "NextIteration" input: "less:z:0" INT}
	node_def {name: "exit" op: "Exit" input: "switch:output_false:0" INT}
	ret {key: "y" value: "exit:output:0"} }
function { signature {name: "DrainFirst" X_TO_Y}
	node_def {name: "drain" op: "Drain" input: "x"} node_def {name: "put" op: "Put" input: "x"} ret {key: "y" value: "drain:y:0"} }
`

func newRuntime(t testing.TB) *funcruntime.Runtime {
	def := &pb.FunctionDefLibrary{}
	if err := prototext.Unmarshal([]byte(shorthand.Replace(functions)), def); err != nil {
		t.Fatal(err)
	}
	return must(funcruntime.NewProcess(funcruntime.Config{Library: must(function.NewLibrary(def))})).Runtime(funcruntime.DefaultDevice)
}

func instantiate(t testing.TB, r *funcruntime.Runtime, name string) funcruntime.Handle {
	return must(r.Instantiate(t.Context(), &pb.NameAttrList{Name: name}, funcruntime.InstantiateOptions{}))
}

func integer(v int32) []spec.Tensor { return []spec.Tensor{spec.Scalar(v)} }

// A bubble fails if it deadlocks or leaves a goroutine behind.
func TestCalls(t *testing.T) {
	own := funcruntime.RunOptions{CreateRendezvous: true}
	for name, c := range map[string]struct {
		function string
		opts     funcruntime.RunOptions
		code     spec.Code
	}{
		"a loop waits for a later call": {"DrainFirst", own, spec.OK},
		"no rendezvous":                 {"Take", funcruntime.RunOptions{}, spec.Internal},
		"endless recursion":             {"Endless", own, spec.ResourceExhausted},
		"endless recursion that waits":  {"EndlessWaiting", own, spec.ResourceExhausted},
		"endless recursion that forks":  {"EndlessBranching", own, spec.ResourceExhausted},
		"attrs that grow deeper":        {"Deepen", own, spec.ResourceExhausted},
		"attrs that double":             {"Double", own, spec.ResourceExhausted},
		"too many result allocators":    {"Put", funcruntime.RunOptions{ResultAllocators: make([]funcruntime.AllocatorAttributes, 2)}, spec.InvalidArgument},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRuntime(t)
				got, err := r.Call(t.Context(), instantiate(t, r, c.function), integer(5), c.opts)
				if spec.CodeOf(err) != c.code || err == nil && !got[0].Equal(spec.Scalar[int32](0)) {
					t.Errorf("got %v, %.300v; want the code %v", got, err, c.code)
				}
			})
		})
	}
}

func TestWaitingRunLeavesTheRunnerFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, stats := newRuntime(t), new(funcruntime.Stats)
		inline := funcruntime.RunOptions{Rendezvous: new(kernels.Rendezvous), Stats: stats, Runner: func(run func()) { run() }}
		drain, left := instantiate(t, r, "Drain"), make(chan []spec.Tensor)
		r.Run(t.Context(), drain, integer(10), inline, func(results []spec.Tensor, err error) { left <- must(results, err) })
		if err := r.Release(t.Context(), drain); err != nil {
			t.Fatal(err)
		}
		for _, amount := range []int32{2, 3, 7} {
			synctest.Wait()
			r.Run(t.Context(), instantiate(t, r, "Put"), integer(amount), inline, func(results []spec.Tensor, err error) { must(results, err) })
		}
		if got := <-left; !got[0].Equal(spec.Scalar[int32](-2)) {
			t.Errorf("got %v, want -2", got)
		}
		received := 0
		for _, n := range stats.Nodes() {
			if n.Node == "r" {
				received++
			}
		}
		if received != 3 {
			t.Errorf("the statistics list the Recv %d times, want 3", received)
		}
	})
}

func TestRecvChecksTheDType(t *testing.T) {
	r, rendezvous := newRuntime(t), new(kernels.Rendezvous)
	if err := rendezvous.Send(kernels.Key{From: "d", To: "d", Name: "k"}, spec.Scalar("text")); err != nil {
		t.Fatal(err)
	}
	_, err := r.Call(t.Context(), instantiate(t, r, "Take"), integer(0), funcruntime.RunOptions{Rendezvous: rendezvous})
	if spec.CodeOf(err) != spec.Internal || !strings.Contains(err.Error(), `node "r"`) {
		t.Errorf("got %v, want INTERNAL at node r", err)
	}
}

func TestGraphHasItsOwnRendezvous(t *testing.T) {
	g := &pb.GraphDef{}
	text := `node {name: "r" RECV KEY} node {name: "one" ONE} node {name: "s" op: "_Send" input: "one" INT KEY}`
	if err := prototext.Unmarshal([]byte(shorthand.Replace(text)), g); err != nil {
		t.Fatal(err)
	}
	got, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"r"}, Targets: []string{"s"}})
	if err != nil || !got[0].Equal(spec.Scalar[int32](1)) {
		t.Errorf("got %v, %v; want 1", got, err)
	}
	if _, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"r"}}); !errors.Is(err, spec.ErrUnsupported) {
		t.Errorf("without the Send got %v, want it declined", err)
	}
}

func TestCreateKernel(t *testing.T) {
	r := newRuntime(t)
	kernel := must(r.CreateKernel(&pb.NodeDef{Name: "x", Op: "IdentityN", Attr: pb.Attrs{"T": pb.TypesAttr(spec.Bool, spec.Int32)}}))
	in, out := []spec.Tensor{spec.Scalar(true), spec.Scalar[int32](4)}, make([]spec.Tensor, len(kernel.OutputTypes))
	if err := kernel.Compute(&kernels.Step{Context: t.Context()}, in, out); err != nil || !out[0].Equal(in[0]) || !out[1].Equal(in[1]) {
		t.Errorf("got %v, %v; want %v", out, err, in)
	}
	for _, err := range []error{kernel.Compute(&kernels.Step{Context: t.Context()}, in, out[:1]), kernel.Compute(&kernels.Step{}, in, out), kernel.Compute(nil, in, out)} {
		if spec.CodeOf(err) != spec.InvalidArgument {
			t.Errorf("without room or a context got %v, want INVALID_ARGUMENT", err)
		}
	}
	for _, attrs := range []pb.Attrs{nil, {"T": pb.IntAttr(1), "N": pb.IntAttr(1)}, {"T": pb.TypeAttr(spec.Int32), "N": pb.IntAttr(-1)}} {
		if _, err := r.CreateKernel(&pb.NodeDef{Name: "sum", Op: "AddN", Attr: attrs}); spec.CodeOf(err) != spec.InvalidArgument || !strings.Contains(err.Error(), `"sum"`) {
			t.Errorf("with the attrs %v got %v, want INVALID_ARGUMENT at node sum", attrs, err)
		}
	}
}

func TestNilMessagesCauseNoPanic(t *testing.T) {
	r := newRuntime(t)
	holed := &pb.FunctionDef{Signature: &pb.OpDef{Name: "Holed"}, NodeDef: []*pb.NodeDef{nil}}
	if err := errors.Join(r.Library().Merge(nil), r.Library().Add(holed)); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Instantiate(t.Context(), nil, funcruntime.InstantiateOptions{}); spec.CodeOf(err) != spec.NotFound {
		t.Errorf("for a nil reference got %v, want NOT_FOUND", err)
	}
	if _, err := r.Instantiate(t.Context(), &pb.NameAttrList{Name: "Holed"}, funcruntime.InstantiateOptions{}); spec.CodeOf(err) != spec.NotFound {
		t.Errorf("for a nil node got %v, want NOT_FOUND", err)
	}
}

func TestAKernelMayCallAFunctionNamedKernel(t *testing.T) {
	r := newRuntime(t)
	f := proto.CloneOf(r.Library().Find("Put").Def)
	f.Signature.Name = "kernel"
	if err := r.Library().Add(f); err != nil {
		t.Fatal(err)
	}
	if k, err := r.CreateKernel(&pb.NodeDef{Name: "n", Op: "kernel"}); err != nil || len(k.InputTypes) != 1 {
		t.Errorf("got %v, %v", k, err)
	}
}
