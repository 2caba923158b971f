package tensorflow_test

import (
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestDescription(t *testing.T) {
	if d := start(t).Describe(); d.Name != "tensorflow" || d.Version != "2.19.1" || !d.Has(spec.Deadness) {
		t.Errorf("got %+v", d)
	}
}

func TestListOps(t *testing.T) {
	list := &pb.OpList{}
	wire := must(exec.CommandContext(t.Context(), testenv.Adapter(t, "tensorflow")[0], "--list-ops").Output())(t)
	must(list, proto.Unmarshal(wire, list))(t)
	for name, want := range map[string]bool{"AddV2": true, "_SwitchN": true, "ConformProbe": false} {
		if slices.ContainsFunc(list.Op, func(op *pb.OpDef) bool { return op.Name == name }) != want {
			t.Errorf("%s listed: want %t", name, want)
		}
	}
}

func TestEqualityAndHash(t *testing.T) {
	host, another := start(t), start(t)
	functions := nested(3).Library.Function
	for i, a := range functions {
		for j, b := range functions {
			equal := must(host.FunctionsEqual(t.Context(), a, b))(t)
			sameHash := must(host.HashFunction(t.Context(), a))(t) == must(another.HashFunction(t.Context(), b))(t)
			if equal != (i == j) || sameHash != (i == j) {
				t.Errorf("functions %d and %d: equal %t, same hash %t", i, j, equal, sameHash)
			}
		}
	}
}

func TestInputSpellingShowsThrough(t *testing.T) {
	host := start(t)
	a, b := knownFault(t, "input-spelling", "a.pbtxt", &pb.FunctionDef{}), knownFault(t, "input-spelling", "b.pbtxt", &pb.FunctionDef{})
	if !must(host.FunctionsEqual(t.Context(), a, b))(t) || must(host.HashFunction(t.Context(), a))(t) == must(host.HashFunction(t.Context(), b))(t) {
		t.Error("want equal functions with different hashes")
	}
}

func TestCanonicalKey(t *testing.T) {
	key := must(start(t).CanonicalKey(t.Context(), spec.Instantiation{
		Function: &pb.NameAttrList{Name: "f", Attr: pb.Attrs{"T": intType}}, Target: "there", StateHandle: "mine",
	}))(t)
	if want := "f[T=int32,_state_handle=mine,_target=there]"; key != want {
		t.Errorf("got %q, want %q", key, want)
	}
}

func TestInstantiate(t *testing.T) {
	host := start(t)
	f := function("f", spec.Int32, "call:r:0", node("call", "negate", nil, "x"))
	f.Signature.Attr = []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}}
	library := graph(nil, f).Library

	body := must(host.Instantiate(t.Context(), library, &pb.NameAttrList{Name: "f", Attr: pb.Attrs{"T": intType}}))(t)
	if diff := cmp.Diff([]string{"_Arg", "negate", "_Retval"}, ops(body.Nodes)); diff != "" {
		t.Error(diff)
	}
	if want := []spec.DType{spec.Int32}; !slices.Equal(body.ArgTypes, want) || !slices.Equal(body.RetTypes, want) {
		t.Errorf("got types %v and %v", body.ArgTypes, body.RetTypes)
	}
	for _, name := range []string{"f", "absent"} {
		_, err := host.Instantiate(t.Context(), library, &pb.NameAttrList{Name: name})
		wantCode(t, err, spec.NotFound)
	}
}

func ops(nodes []*pb.NodeDef) (ops []string) {
	for _, n := range nodes {
		ops = append(ops, n.Op)
	}
	return ops
}

func TestLower(t *testing.T) {
	host := start(t)
	markedCall := nested(3)
	marked(markedCall.Node[1], spec.LowerAsMultiDeviceFunction)
	for _, test := range []struct {
		graph      *pb.GraphDef
		markedOnly bool
		want       []string
	}{
		{nested(3), false, []string{"Enter"}},
		{nested(3), true, []string{"PartitionedCall"}},
		{markedCall, true, []string{"While", "If"}},
	} {
		lowered := must(host.Lower(t.Context(), test.graph, spec.LowerOptions{MarkedOnly: test.markedOnly}))(t)
		telling := slices.DeleteFunc([]string{"PartitionedCall", "While", "If", "Enter", "negate"}, func(op string) bool {
			return !slices.Contains(ops(lowered.Node), op)
		})
		if !slices.Equal(telling, test.want) {
			t.Errorf("got ops %v, want %v", telling, test.want)
		}
		wantTensors(t, must(host.Execute(t.Context(), fetch(lowered, "out")))(t), integer(-3))
	}
}

func TestWhileWithoutVariablesShowsThrough(t *testing.T) {
	host := start(t)
	g := knownFault(t, "while-without-variables", "graph.pbtxt", &pb.GraphDef{})
	_, err := host.Lower(t.Context(), g, spec.LowerOptions{})
	if !errors.Is(err, spec.ErrCrash) || !strings.HasPrefix(err.Error(), "crashed: signal: segmentation fault") {
		t.Errorf("lowering gave %v", err)
	}
	wantTensors(t, must(host.Execute(t.Context(), fetch(g, "y")))(t), spec.Scalar[float32](1))
}

func TestDeadness(t *testing.T) {
	host := start(t)
	g := graph([]*pb.NodeDef{
		placeholder("x", spec.Int32), placeholder("p", spec.Bool), typed("s", "Switch", "x", "p"),
		typed("same", "AddV2", "s:1", "s:1"), typed("data", "AddV2", "s:0", "x"), typed("control", "Neg", "x", "^same"),
		node("merge", "Merge", pb.Attrs{"T": intType, "N": pb.IntAttr(2)}, "s:0", "same"), typed("after", "AddV2", "merge", "x"),
	})
	got := must(host.MayMismatch(t.Context(), g))(t)
	if slices.Sort(got); !slices.Equal(got, []string{"control", "data"}) {
		t.Errorf("got %v", got)
	}
	_, err := host.MayMismatch(t.Context(), graph([]*pb.NodeDef{typed("n", "Neg", "absent")}))
	wantCode(t, err, spec.InvalidArgument)
}

func TestSwitchNControlOutputShowsThrough(t *testing.T) {
	g := knownFault(t, "switchn-control-output", "graph.pbtxt", &pb.GraphDef{})
	if got := must(start(t).MayMismatch(t.Context(), g))(t); len(got) > 0 {
		t.Errorf("got %v, where TensorFlow flags nothing", got)
	}
}

func TestBench(t *testing.T) {
	host := start(t)
	lowered := must(host.Lower(t.Context(), nested(3), spec.LowerOptions{}))(t)
	for _, op := range []string{"hash", "equal", "instantiate", "import", "lower", "deadness", "oneshot", "call"} {
		for _, g := range []*pb.GraphDef{nested(3), lowered} {
			if ns, err := host.Bench(t.Context(), op, g, time.Millisecond); err != nil || ns <= 0 {
				t.Errorf("%s: got %v ns and error %v", op, ns, err)
			}
		}
	}
	failing := graph([]*pb.NodeDef{constant("x", integer(0)), typed("out", "FloorDiv", "x", "x")})
	for op, want := range map[string]spec.Code{
		"oneshot": spec.InvalidArgument, "call": spec.InvalidArgument, "hash": spec.NotFound, "sort": spec.Unimplemented,
	} {
		_, err := host.Bench(t.Context(), op, failing, time.Millisecond)
		wantCode(t, err, want)
	}
}
