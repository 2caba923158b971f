package adapters_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// askEverything makes each call once and returns the answers.
func askEverything(t *testing.T, implementation any) (answers []any) {
	t.Helper()
	ctx := t.Context()
	keep := func(answer any, err error) {
		if err != nil {
			t.Fatal(err)
		}
		answers = append(answers, answer)
	}
	nodes := []*pb.NodeDef{{Name: "n", Op: "Neg"}}
	g, f := &pb.GraphDef{Node: nodes}, &pb.FunctionDef{Signature: &pb.OpDef{Name: "f"}, NodeDef: nodes}
	reference := &pb.NameAttrList{Name: "f", Attr: pb.Attrs{"T": pb.TypeAttr(spec.Int64)}}
	feeds := map[string]spec.Tensor{"x:0": spec.Vector(math.NaN(), math.Inf(-1)), "s:1": spec.Scalar("\xff\n")}

	keep(implementation.(spec.FunctionComparer).FunctionsEqual(ctx, f, f))
	keep(implementation.(spec.FunctionComparer).FunctionsEqual(ctx, f, nil))
	keep(implementation.(spec.FunctionHasher).HashFunction(ctx, f))
	keep(implementation.(spec.FunctionHasher).HashFunction(ctx, nil))
	keep(implementation.(spec.Canonicalizer).CanonicalKey(ctx, spec.Instantiation{Function: reference, Target: "t", StateHandle: "s"}))
	keep(implementation.(spec.Instantiator).Instantiate(ctx, &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f}}, reference))
	keep(implementation.(spec.Executor).Execute(ctx, spec.Run{Graph: g, Feeds: feeds, Fetches: []string{"x:0", "dead", "s:1"}}))
	keep(implementation.(spec.Lowerer).Lower(ctx, g, spec.LowerOptions{MarkedOnly: true}))
	keep(implementation.(spec.DeadnessAnalyzer).MayMismatch(ctx, g))
	return answers
}

func TestServedAnswersAreTheImplementations(t *testing.T) {
	for _, framing := range []string{"json", "protobuf"} {
		host := start(t, self(t, "serve", framing), adapters.Options{})
		if diff := cmp.Diff(askEverything(t, fake{}), askEverything(t, host), protocmp.Transform()); diff != "" {
			t.Errorf("%s (-direct +served):\n%s", framing, diff)
		}
		want := spec.Describe(fake{})
		want.Supervised = true
		if diff := cmp.Diff(want, host.Describe()); diff != "" {
			t.Errorf("%s (-direct +served):\n%s", framing, diff)
		}
	}
}

func TestAFeedArrivesWithItsPort(t *testing.T) {
	one, two := spec.Scalar(1.0), spec.Scalar(2.0)
	run := spec.Run{Feeds: map[string]spec.Tensor{"x": one, "twice": one, "twice:0": two}, Fetches: []string{"x", "x:0", "twice", "twice:0"}}
	got, err := startFake(t, adapters.Options{}).Execute(t.Context(), run)
	if diff := cmp.Diff([]spec.Tensor{spec.Dead, one, one, two}, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestServedErrorsKeepTheirKind(t *testing.T) {
	host := startFake(t, adapters.Options{})
	for _, test := range []struct {
		what    string
		outcome error
		code    spec.Code
		text    string
	}{
		{"not found", nil, spec.NotFound, "no \uFFFD here"},
		{"plain error", nil, spec.Unknown, "no code"},
		{"unsupported", spec.ErrUnsupported, spec.Unimplemented, "unsupported: that"},
		{"fault", spec.ErrAdapter, spec.Unknown, "adapter fault: my mistake"},
	} {
		_, err := tell(t.Context(), host, test.what, "")
		wantOutcome(t, err, test.outcome, test.text)
		if spec.CodeOf(err) != test.code || err.Error() != test.text {
			t.Errorf("%s: got %v %q, want %v %q", test.what, spec.CodeOf(err), err, test.code, test.text)
		}
	}
	_, err := tell(t.Context(), host, "crash elsewhere", "")
	wantOutcome(t, err, spec.ErrCrash, "exit status 1")
	_, err = host.Bench(t.Context(), "hash", nil, time.Millisecond)
	wantOutcome(t, err, spec.ErrUnsupported, "bench")
	_, err = host.Lower(t.Context(), nil, spec.LowerOptions{})
	wantOutcome(t, err, spec.ErrAdapter, "cannot encode the response")
	_, err = tell(t.Context(), host, "\xff", "")
	wantOutcome(t, err, spec.ErrUnsupported, "cannot carry")
}

func TestServeDeclinesWhatIsLacking(t *testing.T) {
	var out bytes.Buffer
	onlyHashes := struct{ spec.FunctionHasher }{fake{}}
	if err := adapters.Serve(t.Context(), onlyHashes, strings.NewReader("{\"id\":4,\"lower\":{}}\n"), &out, protocol.JSON); err != nil {
		t.Fatal(err)
	}
	reader, response := protocol.NewReader(&out), &protocol.Response{}
	hello, err := reader.ReadHello()
	if err != nil || !cmp.Equal(hello.Capabilities, []string{"hash"}) {
		t.Errorf("got hello %v and error %v", hello, err)
	}
	if err := reader.Read(protocol.JSON, response); err != nil || response.Id != 4 || response.GetUnsupported() == "" {
		t.Errorf("got response %v and error %v", response, err)
	}
}

func TestServeStops(t *testing.T) {
	if err := adapters.Serve(t.Context(), fake{}, strings.NewReader("hello"), io.Discard, protocol.Protobuf); !errors.Is(err, protocol.ErrMalformed) {
		t.Errorf("on garbage: got %v", err)
	}
	if err := adapters.Serve(t.Context(), fake{}, strings.NewReader(""), io.Discard, "xml"); err == nil {
		t.Error("an unknown framing was accepted")
	}
	silent, writer := io.Pipe()
	t.Cleanup(func() { _ = writer.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if err := adapters.Serve(ctx, fake{}, silent, io.Discard, protocol.JSON); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("on cancellation: got %v", err)
	}
}

// BenchmarkExecute sends a graph to an adapter that only decodes it.
func BenchmarkExecute(b *testing.B) {
	for _, nodes := range []int{30, 30_000} {
		run := spec.Run{Graph: &pb.GraphDef{}, Feeds: map[string]spec.Tensor{"x": spec.Scalar[float32](1)}, Fetches: []string{"x"}}
		for i := range nodes {
			run.Graph.Node = append(run.Graph.Node, &pb.NodeDef{
				Name: fmt.Sprint("n", i), Op: "AddV2", Input: []string{"x", "x"}, Attr: pb.Attrs{"T": pb.TypeAttr(spec.Float32)},
			})
		}
		for _, framing := range []string{"json", "protobuf"} {
			b.Run(fmt.Sprint(framing, "/", nodes), func(b *testing.B) {
				host := start(b, self(b, "serve", framing), adapters.Options{})
				b.ReportAllocs()
				for b.Loop() {
					if _, err := host.Execute(b.Context(), run); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
