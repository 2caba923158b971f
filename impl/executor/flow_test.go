package executor_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestRulesOfDeadness(t *testing.T) {
	g := graphtext.Parse(`
		x = Const value=7
		no = Const value=false
		s = Switch x no
		sum = AddV2 s:0 s:1
		after_switch = Const value=1 ^s
		after_dead = Const value=1 ^sum
		merged = Merge s:1 s:0 ^sum
		trigger = ControlTrigger ^sum
		triggered = Const value=2 ^trigger
		ways = _SwitchN x x num_outs=3`)
	got, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{
		"s:0", "s:1", "sum", "after_switch", "after_dead", "merged:0", "merged:1", "triggered", "ways:1", "ways:2",
	}})
	const want = "[int32 7 dead dead int32 1 dead int32 7 int32 1 int32 2 dead int32 7]"
	if err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

// countdowns returns a loop that counts x down to zero, functional and lowered.
func countdowns(t *testing.T) map[string]*pb.GraphDef {
	functional := graphtext.Parse(`
		x = Placeholder
		out = While x T=[int32] cond=more body=less
		def more i:int32 -> r:int32=i
		def less i:int32 -> r:int32=half:z:0
		two = Const value=2
		half = Sub i two:output:0`)
	lowered, err := lowering.Lower(t.Context(), functional, spec.LowerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*pb.GraphDef{"functional": functional, "lowered": lowered}
}

func prepareCountdown(t testing.TB, def *pb.GraphDef) *executor.Program {
	g, err := graph.Import(def)
	if err != nil {
		t.Fatal(err)
	}
	program, err := executor.Prepare(g, executor.Endpoints{Feeds: []string{"x"}, Fetches: []string{"out"}})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestIterationsAllocateNothing(t *testing.T) {
	for form, def := range countdowns(t) {
		program := prepareCountdown(t, def)
		allocations := testing.AllocsPerRun(3, func() {
			if got, err := program.Run(t.Context(), spec.Scalar[int32](200_000)); err != nil || !got[0].Equal(spec.Scalar[int32](0)) {
				t.Errorf("%s: got %v, %v", form, got, err)
			}
		})
		if allocations > 20 {
			t.Errorf("%s: 100,000 iterations make %v allocations", form, allocations)
		}
	}
}

// nestedCountdown returns lowered loops within one another. Each runs its body once, and
// the innermost takes one from x.
func nestedCountdown(tb testing.TB, depth int) *pb.GraphDef {
	var text strings.Builder
	text.WriteString("x = Placeholder\nout = While x T=[int32] cond=more body=f1\ndef more i:int32 -> r:int32=i\n")
	for level := 1; level < depth; level++ {
		fmt.Fprintf(&text, "def f%d i:int32 -> r:int32=w:output:0\nw = While i T=[int32] cond=more body=f%d\n", level, level+1)
	}
	fmt.Fprintf(&text, "def f%d i:int32 -> r:int32=less:z:0\none = Const value=1\nless = Sub i one:output:0", depth)
	lowered, err := lowering.Lower(tb.Context(), graphtext.Parse(text.String()), spec.LowerOptions{})
	if err != nil {
		tb.Fatal(err)
	}
	return lowered
}

func TestNestedLoopsEnd(t *testing.T) {
	program := prepareCountdown(t, nestedCountdown(t, 20))
	for x := range int32(3) {
		if got, err := program.Run(t.Context(), spec.Scalar(x)); err != nil || !got[0].Equal(spec.Scalar[int32](0)) {
			t.Errorf("from %d: got %v, %v", x, got, err)
		}
	}
}

func TestDeadInnerLoopStillTriggers(t *testing.T) {
	g := graphtext.Parse(`
		x = Const value=7
		no = Const value=false
		outer = Enter x frame_name=outer
		never = Enter no frame_name=outer T=bool
		s = Switch outer never
		inner = Enter s:1 frame_name=inner
		trigger = ControlTrigger ^inner
		five = Const value=5 ^trigger
		left = Exit five
		stays_dead = Exit inner
		out = Exit left
		dead = Exit stays_dead`)
	got, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"out", "dead"}})
	if want := "[int32 5 dead]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}

func BenchmarkNestedLoops(b *testing.B) {
	for _, depth := range []int{10, 1000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			program := prepareCountdown(b, nestedCountdown(b, depth))
			for b.Loop() {
				if _, err := program.Run(b.Context(), spec.Scalar[int32](1)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEndlessLoopStopsAtTheDeadline(t *testing.T) {
	for form, def := range countdowns(t) {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		_, err := prepareCountdown(t, def).Run(ctx, spec.Scalar[int32](1)) // odd, so never zero
		cancel()
		if spec.CodeOf(err) != spec.DeadlineExceeded {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

func TestEndlessRecursionIsRefusedBriefly(t *testing.T) {
	g := graphtext.Parse("x = Const value=1\ny = f x\ndef f a:int32 -> r:int32=again:r:0\nagain = f a")
	_, err := executor.Execute(t.Context(), spec.Run{Graph: g, Fetches: []string{"y"}})
	if !errors.Is(err, spec.ErrLimit) || len(err.Error()) > 1000 {
		t.Errorf("got %.2000v", err)
	}
}

func TestBadRunsAreRefused(t *testing.T) {
	g := graphtext.Parse("x = Placeholder\ne = Enter x frame_name=loop\ny = Exit e")
	one := spec.Scalar[int32](1)
	for name, run := range map[string]spec.Run{
		"unfed":        {Fetches: []string{"y"}},
		"wrong dtype":  {Fetches: []string{"y"}, Feeds: map[string]spec.Tensor{"x": spec.Scalar(true)}},
		"fed twice":    {Fetches: []string{"y"}, Feeds: map[string]spec.Tensor{"x": one, "x:0": one}},
		"no such port": {Fetches: []string{"y:1"}, Feeds: map[string]spec.Tensor{"x": one}},
		"inside loop":  {Fetches: []string{"e"}, Feeds: map[string]spec.Tensor{"x": one}},
	} {
		run.Graph = g
		if _, err := executor.Execute(t.Context(), run); spec.CodeOf(err) != spec.InvalidArgument {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARecvWhoseSendIsNotRunIsDeclined(t *testing.T) {
	const ends = " send_device=d recv_device=d send_device_incarnation=1"
	g := graphtext.Parse("x = Const value=7\nsend = _Send x tensor_name=one" + ends + "\nrecv = _Recv tensor_type=int32 tensor_name=another" + ends)
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	_, err := executor.Execute(ctx, spec.Run{Graph: g, Fetches: []string{"recv"}, Targets: []string{"send"}})
	if !errors.Is(err, spec.ErrUnsupported) || !strings.Contains(err.Error(), `"recv"`) {
		t.Errorf("got %v", err)
	}
}
