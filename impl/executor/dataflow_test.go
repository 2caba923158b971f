package executor_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func withTransfers(text string) *pb.GraphDef {
	const ends = " send_device=d recv_device=d send_device_incarnation=1"
	return graphtext.Parse(strings.NewReplacer(
		"SEND", "_Send"+ends, "RECV", "_Recv tensor_type=int32"+ends, "KEY=", "tensor_name=",
	).Replace(text))
}

// countTo3 is a loop in which i is 0, 1 and 2, and left is 3.
const countTo3 = `
	zero = Const value=0
	start = Enter zero frame_name=l
	merged = Merge start next
	one = Const value=1 ^merged
	three = Const value=3 ^merged
	more = Less merged three
	s = Switch merged more
	i = Identity s:1
	step = AddV2 i one
	next = NextIteration step
	left = Exit s:0
`

// digits gathers the values of got in a loop beside i, as the digits of out.
const digits = `
	none = Enter zero frame_name=l
	sofar = Merge none carried
	t = Switch sofar more
	ten = Const value=10 ^i
	shifted = Mul t:1 ten
	longer = AddV2 shifted got
	carried = NextIteration longer
	out = Exit t:0
`

func TestARecvHoldsUpOnlyTheNodesThatNeedIt(t *testing.T) {
	for _, c := range []struct {
		name, graph, targets string
		want                 int32
	}{
		{"the Send follows a Merge of the Recv", `
			x = Const value=7
			out = RECV KEY=k
			merged = Merge out x
			send = SEND merged KEY=k`, "send", 7},
		{"the Send is in a loop that the Recv enters", countTo3 + `
			r = RECV KEY=k
			got = Enter r frame_name=l is_constant=true
			send = SEND step KEY=k` + digits, "send", 111},
		{"the Send follows an Exit of a loop that the Recv enters", countTo3 + `
			r = RECV KEY=k
			got = Enter r frame_name=l is_constant=true
			send = SEND left KEY=k` + digits, "send", 333},
		{"the Send is in a later iteration", countTo3 + `
			got = If i i Tcond=int32 Tin=[int32] Tout=[int32] then_branch=give else_branch=take` + digits + `
			def take a:int32 -> r:int32=r0:tensor:0
			r0 = RECV KEY=k
			def give a:int32 -> r:int32=a ^send
			send = SEND a KEY=k`, "", 112},
		{"iterations that overlap keep their order", countTo3 + `
			got = RECV KEY=k ^i
			a = Const value=4
			b = Const value=5
			c = Const value=6
			sa = SEND a KEY=k ^left
			sb = SEND b KEY=k ^sa
			sc = SEND c KEY=k ^sb` + digits, "sc", 456},
		{"the Recv is in the function of a dataset", `
			x = Const value=7
			element = TensorDataset x Toutput_types=[int32] output_shapes=SCALAR
			out = ReduceDataset element x f=take Tstate=[int32] Targuments=[] output_types=[int32] output_shapes=SCALAR
			late = Identity x ^element
			send = SEND late KEY=k
			def take a:int32 b:int32 -> r:int32=r0:tensor:0
			r0 = RECV KEY=k`, "send", 7},
	} {
		g := withTransfers(c.graph)
		for _, n := range g.Node {
			if n.Attr["output_shapes"] != nil {
				n.Attr["output_shapes"] = pb.ListAttr(&pb.AttrValue_ListValue{Shape: []*pb.TensorShapeProto{pb.NewShape()}})
			}
		}
		// The clock is a fake, which moves only if the run is stuck.
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			for range 2 {
				run := spec.Run{Graph: g, Fetches: []string{"out"}, Targets: strings.Fields(c.targets)}
				if got, err := executor.Execute(ctx, run); err != nil || !got[0].Equal(spec.Scalar(c.want)) {
					t.Errorf("%s: got %v, %v; want %d", c.name, got, err, c.want)
				}
				slices.Reverse(g.Node)
			}
		})
	}
}

func TestInnerLoopsThatOverlapKeepTheirOrder(t *testing.T) {
	text := `
		x = Const value=0
		loop = While x x T=[int32,int32] cond=twice body=outer
		out = Identity loop:1
		s0 = Identity loop:0`
	for i := 1; i <= 4; i++ {
		text += fmt.Sprintf("\nv%d = Const value=%[1]d\ns%[1]d = SEND v%[1]d KEY=k ^s%d", i, i-1)
	}
	g, err := lowering.Lower(t.Context(), withTransfers(text+`
		def twice i:int32 n:int32 -> r:bool=less:z:0
		two = Const value=2
		less = Less i two:output:0
		def outer i:int32 n:int32 -> j:int32=next:z:0 m:int32=w:output:1
		zero = Const value=0
		one = Const value=1
		next = AddV2 i one:output:0
		w = While zero:output:0 n T=[int32,int32] cond=twice body=inner
		def inner i:int32 n:int32 -> j:int32=next:z:0 m:int32=longer:z:0
		one = Const value=1
		ten = Const value=10
		next = AddV2 i one:output:0
		got = RECV KEY=k
		shifted = Mul n ten:output:0
		longer = AddV2 shifted:z:0 got:tensor:0`), spec.LowerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// Here the Sends wait for nothing, so that only the order is at stake.
	for _, n := range g.Node {
		if n.Name == "s0" {
			n.Input = []string{"x"}
		}
	}
	for range 50 {
		got, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"out"}, Targets: []string{"s4"}})
		if err != nil || !got[0].Equal(spec.Scalar[int32](1234)) {
			t.Fatalf("got %v, %v; want 1234", got, err)
		}
	}
}

// A Recv that has nothing to do with a graph makes all of it run as dataflow.
func TestDataflowGivesWhatFlatCodeGives(t *testing.T) {
	aside := withTransfers("asideX = Const value=1\nasideS = SEND asideX KEY=aside\nasideR = RECV KEY=aside")
	compared := 0
	for _, c := range corpus.BuiltIn() {
		if c.Graph == nil || c.Want == nil {
			continue
		}
		lowered, _ := lowering.Lower(t.Context(), c.Graph, spec.LowerOptions{})
		for _, g := range []*pb.GraphDef{c.Graph, lowered} {
			run := c.Run
			run.Graph = g
			want, err := executor.Execute(t.Context(), run)
			if g == nil || err != nil {
				continue
			}
			run.Graph = proto.CloneOf(g)
			run.Graph.Node = append(run.Graph.Node, aside.Node...)
			run.Targets = append(slices.Clip(run.Targets), "asideS", "asideR")
			got, err := executor.Execute(t.Context(), run)
			if err != nil || !slices.EqualFunc(got, want, spec.Tensor.Equal) {
				t.Errorf("%s: got %v, %v; want %v", c.Name, got, err, want)
			}
			compared++
		}
	}
	if compared < 200 {
		t.Errorf("only %d runs were compared", compared)
	}
}
