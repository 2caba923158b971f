// Command bench times the reference and TensorFlow on the same graphs.
//
//	bench [--impl NAME] OP FILE   prints {"op", "ns"}, the median time of one operation
//	bench [--only REGEXP]         prints the table for both, over graphs that it makes
//
// With --memory, either form measures peak memory instead.
// docs/performance.md says what each operation is.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"

	flag "github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/harness/implementations"
	"github.com/tfconform/conform/spec/pb"
)

// A timer is an implementation that can time itself.
type timer interface {
	Bench(ctx context.Context, op string, g *pb.GraphDef, budget time.Duration) (medianNs float64, err error)
}

// errMachine marks a failure that is not the user's, for the exit status.
var errMachine = errors.New("cannot measure")

func main() {
	name := flag.String("impl", implementations.Reference, "the implementation to time")
	command := flag.String("adapter", "", "the command of an adapter to time instead")
	only := flag.String("only", "", "a regular expression for the table's cells, which have names like hash-chain-1000")
	seed := flag.Uint64("seed", 1, "the seed of the table's graphs")
	budget := flag.Duration("budget", 400*time.Millisecond, "how long to repeat one operation")
	memory := flag.Bool("memory", false, "measure peak memory, not time")
	markedOnly := flag.Bool("marked-only", false, "with the operation lower, obey the attrs that mark nodes for it")
	flag.Parse()

	ctx, op, file := context.Background(), flag.Arg(0), flag.Arg(1)
	if *markedOnly && op == "lower" {
		op = lowerMarked
	}
	cells, err := regexp.Compile(*only)
	switch t := (&table{out: os.Stdout, log: os.Stderr, only: cells, seed: *seed, budget: *budget}); {
	case err != nil:
	case flag.NArg() == 0 && *memory:
		err = t.printMemory(ctx)
	case flag.NArg() == 0:
		err = t.printTimes(ctx)
	case flag.NArg() != 2:
		err = errors.New("usage: bench [--memory] [--impl NAME] OP FILE, or bench [--memory] [--only REGEXP]")
	case operations[op] == nil:
		err = fmt.Errorf("there is no operation %q; there are %s", op, strings.Join(operationNames(), ", "))
	case *memory:
		result := memoryResult{Op: op}
		if result.Bytes, err = peakMemory(ctx, *name, *command, op, file); err == nil {
			err = json.NewEncoder(os.Stdout).Encode(result)
		}
	default:
		err = timeOne(ctx, *name, *command, op, file, *budget)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		if errors.Is(err, errMachine) {
			os.Exit(3)
		}
		os.Exit(2)
	}
}

func open(ctx context.Context, name, command string) (timer, func(), error) {
	implementation, release, err := implementations.Open(ctx, name, command, adapters.Options{Timeout: time.Minute, MemoryLimit: 16 << 30})
	if err != nil && !errors.Is(err, implementations.ErrUnknown) {
		err = fmt.Errorf("%w: %w", errMachine, err)
	}
	if host, ok := implementation.(timer); ok {
		return host, sync.OnceFunc(release), nil
	}
	return reference{}, release, err
}

// loadFor refuses a graph that op would execute, unless it is harmless.
func loadFor(op, file string) (*pb.GraphDef, error) {
	g, err := load.Graph(file)
	if err == nil && (op == "oneshot" || op == "call") {
		if err = optable.CheckHarmless(g); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return g, err
}

// redecode gives the reference its input as an adapter gets it: fresh from the wire,
// sharing nothing, whether it was read from text or built here.
func redecode(g *pb.GraphDef) (*pb.GraphDef, error) {
	wire, err := proto.Marshal(g)
	if err != nil {
		return nil, err
	}
	runtime.GC() // so that the two are never held at once
	decoded := &pb.GraphDef{}
	return decoded, proto.Unmarshal(wire, decoded)
}

func timeOne(ctx context.Context, name, command, op, file string, budget time.Duration) error {
	g, err := loadFor(op, file)
	if err == nil {
		g, err = redecode(g)
	}
	if err != nil {
		return err
	}
	t, release, err := open(ctx, name, command)
	if err != nil {
		return err
	}
	defer release()
	ns, err := t.Bench(ctx, op, g, budget)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return json.NewEncoder(os.Stdout).Encode(struct {
		Op string `json:"op"`
		Ns int64  `json:"ns"`
	}{op, int64(ns + 0.5)})
}
