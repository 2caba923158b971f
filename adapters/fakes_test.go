package adapters_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// roles are the programs that the test binary can be, by its first argument.
var roles = map[string]func(args []string) error{
	"serve": func(args []string) error {
		return adapters.Serve(context.Background(), fake{}, os.Stdin, os.Stdout, protocol.Framing(args[0]))
	},
	"host": func(argv []string) error {
		host, err := adapters.Start(context.Background(), argv, adapters.Options{})
		if err != nil {
			return err
		}
		fmt.Println("started")
		time.Sleep(time.Hour)
		return host.Close()
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		if err := roles[os.Args[1]](os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// A fake gives answers that show what reached it.
type fake struct{}

func (fake) Describe() spec.Description {
	return spec.Description{Name: "fake", Version: "1.2", Ops: []string{"Neg"}, DTypes: []spec.DType{spec.Float32}}
}

func (fake) FunctionsEqual(_ context.Context, a, b *pb.FunctionDef) (bool, error) {
	return a.GetSignature().GetName() == b.GetSignature().GetName(), nil
}

func (fake) HashFunction(_ context.Context, f *pb.FunctionDef) (uint64, error) {
	return ^uint64(len(f.GetNodeDef())), nil
}

func (fake) Instantiate(_ context.Context, library *pb.FunctionDefLibrary, f *pb.NameAttrList) (*spec.Body, error) {
	return &spec.Body{
		ArgTypes: []spec.DType{f.Attr["T"].GetType()}, RetTypes: []spec.DType{spec.Bool}, Nodes: library.Function[0].NodeDef,
	}, nil
}

// Execute gives the feeds, and Dead for other fetches and for each target.
func (fake) Execute(_ context.Context, run spec.Run) (outputs []spec.Tensor, _ error) {
	for _, name := range append(run.Fetches, run.Targets...) {
		outputs = append(outputs, run.Feeds[name])
	}
	return outputs, nil
}

func (fake) Lower(_ context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	if opts.MarkedOnly {
		return g, nil
	}
	return &pb.GraphDef{Node: []*pb.NodeDef{{Name: "not UTF-8: \xff"}}}, nil
}

func (fake) MayMismatch(_ context.Context, g *pb.GraphDef) ([]string, error) {
	return []string{g.Node[0].Name}, nil
}

var hoard [][]byte

// CanonicalKey does what the target says, to the file that the state handle names.
func (fake) CanonicalKey(_ context.Context, inst spec.Instantiation) (string, error) {
	switch inst.Target {
	case "pid":
		return strconv.Itoa(os.Getpid()), nil
	case "not found":
		return "", spec.Errorf(spec.NotFound, "no \xff here")
	case "plain error":
		return "", errors.New("no code")
	case "unsupported":
		return "", spec.Unsupportedf("that")
	case "fault":
		return "", fmt.Errorf("%w: my mistake", spec.ErrAdapter)
	case "crash elsewhere":
		return "", spec.ErrCrash
	case "panic":
		panic("last words")
	case "hog":
		for range 64 {
			hoard = append(hoard, make([]byte, 64<<20))
		}
	case "hang":
		touch(inst.StateHandle)
		time.Sleep(time.Hour)
	case "hang once":
		if touch(inst.StateHandle) {
			time.Sleep(time.Hour)
		}
	case "exit once":
		if touch(inst.StateHandle) {
			fmt.Fprint(os.Stderr, "\x1b[2Jcleared")
			os.Exit(1)
		}
	}
	return "\xff" + inst.Function.GetName() + inst.Target + inst.StateHandle, nil
}

// touch reports whether it was the one to create path.
func touch(path string) bool {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	return err == nil && f.Close() == nil
}

func self(t testing.TB, args ...string) []string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return append([]string{path}, args...)
}

func start(t testing.TB, argv []string, opts adapters.Options) *adapters.Host {
	t.Helper()
	// The race detector's runtime would wait a second at exit.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		t.Fatal(err)
	}
	host, err := adapters.Start(t.Context(), argv, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return host
}

func startFake(t testing.TB, opts adapters.Options) *adapters.Host {
	t.Helper()
	return start(t, self(t, "serve", "protobuf"), opts)
}

// tell has a fake do something.
func tell(ctx context.Context, host *adapters.Host, what, file string) (string, error) {
	return host.CanonicalKey(ctx, spec.Instantiation{Target: what, StateHandle: file})
}

// wantOutcome checks that err is this outcome and no other, and has this text.
func wantOutcome(t *testing.T, err, outcome error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one with %q", err, text)
	}
	for _, kind := range []error{spec.ErrUnsupported, spec.ErrAdapter, spec.ErrCrash, spec.ErrTimeout} {
		if is := errors.Is(err, kind); is != errors.Is(outcome, kind) {
			t.Errorf("errors.Is(%q, %q) is %t", err, kind, is)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
