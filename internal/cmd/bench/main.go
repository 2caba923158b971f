// Command bench times the reference and TensorFlow on the same graphs.
//
//	bench [--impl NAME] OP FILE   prints {"op", "ns"}, the median time of one operation
//	bench [--inputs DIR]          prints the table for both, over a folder of OP-*.pbtxt
//
// docs/performance.md says what each operation is.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	flag "github.com/spf13/pflag"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/implementations"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/spec/ops"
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
	inputs := flag.String("inputs", "", "the table's graphs (default those that ../shared/workloads/workloads.py writes)")
	budget := flag.Duration("budget", 500*time.Millisecond, "how long to repeat one operation")
	markedOnly := flag.Bool("marked-only", false, "with the operation lower, obey the attrs that mark nodes for it")
	flag.Parse()

	var err error
	switch ctx := context.Background(); flag.NArg() {
	case 0:
		err = printTable(ctx, *inputs, *budget)
	case 2:
		op := flag.Arg(0)
		if *markedOnly && op == "lower" {
			op = lowerMarked
		}
		err = timeOne(ctx, *name, *command, op, flag.Arg(1), *budget)
	default:
		err = errors.New("usage: bench [--impl NAME] OP FILE, or bench [--inputs DIR]")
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
		return host, release, nil
	}
	return reference{}, release, err
}

// loadFor refuses a graph that op would execute, unless it is harmless.
func loadFor(op, file string) (*pb.GraphDef, error) {
	g, err := load.Graph(file)
	if err == nil && (op == "oneshot" || op == "call") {
		if err = ops.CheckHarmless(g); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return g, err
}

func timeOne(ctx context.Context, name, command, op, file string, budget time.Duration) error {
	if operations[op] == nil {
		return fmt.Errorf("there is no operation %q; there are %s", op, strings.Join(operationNames(), ", "))
	}
	g, err := loadFor(op, file)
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
