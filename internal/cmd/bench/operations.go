package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// An operation does, outside the clock, whatever the timed function needs.
type operation func(ctx context.Context, g *pb.GraphDef) (timed func() error, err error)

var fetchOut = []string{"out:0"}

var operations = map[string]operation{
	"hash": func(_ context.Context, g *pb.GraphDef) (func() error, error) {
		f, err := functionF(g)
		return func() error {
			function.Hash(f)
			return nil
		}, err
	},
	"equal": func(_ context.Context, g *pb.GraphDef) (func() error, error) {
		f, err := functionF(g)
		if err != nil {
			return nil, err
		}
		reversed, err := spec.Convert[*pb.FunctionDef](f) // a clone would share its strings
		slices.Reverse(reversed.GetNodeDef())
		return func() error {
			if !function.Equal(f, reversed) {
				return errors.New("f differs from f with its nodes reversed")
			}
			return nil
		}, err
	},
	"instantiate": func(_ context.Context, g *pb.GraphDef) (func() error, error) {
		ref := &pb.NameAttrList{Name: "f"}
		if at := slices.IndexFunc(g.GetNode(), func(n *pb.NodeDef) bool { return n.GetOp() == ref.Name }); at >= 0 {
			ref.Attr = g.Node[at].Attr
		}
		library, err := function.NewLibrary(g.GetLibrary())
		return func() error { return errorOf(graph.Specialize(library, ref)) }, err // TensorFlow's result is messages too
	},
	"import": func(_ context.Context, g *pb.GraphDef) (func() error, error) {
		return func() error { return errorOf(graph.Import(g)) }, nil
	},
	"lower":     lowerWith(spec.LowerOptions{}),
	lowerMarked: lowerWith(spec.LowerOptions{MarkedOnly: true}),
	"deadness": func(ctx context.Context, g *pb.GraphDef) (func() error, error) {
		return func() error { return errorOf(impl.Reference{}.MayMismatch(ctx, g)) }, nil
	},
	"oneshot": func(ctx context.Context, g *pb.GraphDef) (func() error, error) {
		return func() error { return errorOf(executor.Execute(ctx, spec.Run{Graph: g, Fetches: fetchOut})) }, nil
	},
	"call": func(ctx context.Context, g *pb.GraphDef) (func() error, error) {
		imported, err := graph.Import(g)
		if err != nil {
			return nil, err
		}
		program, err := executor.Prepare(imported, executor.Endpoints{Fetches: fetchOut})
		return func() error { return errorOf(program.Run(ctx)) }, err
	},
}

// lowerMarked is what an adapter is asked for in place of lower, under --marked-only.
const lowerMarked = "lower-marked"

func lowerWith(opts spec.LowerOptions) operation {
	return func(ctx context.Context, g *pb.GraphDef) (func() error, error) {
		return func() error { return errorOf(impl.Reference{}.Lower(ctx, g, opts)) }, nil
	}
}

func operationNames() []string { return slices.Sorted(maps.Keys(operations)) }

func errorOf[T any](_ T, err error) error { return err }

func functionF(g *pb.GraphDef) (*pb.FunctionDef, error) {
	for _, f := range g.GetLibrary().GetFunction() {
		if f.GetSignature().GetName() == "f" {
			return f, nil
		}
	}
	return nil, errors.New("the library has no function f")
}

// reference times the reference in this process, the way an adapter times itself.
type reference struct{}

func (reference) Bench(ctx context.Context, op string, g *pb.GraphDef, budget time.Duration) (medianNs float64, err error) {
	// Batches grow to a length beside which reading the clock is nothing.
	const fewestSamples, shortestBatch = 3, 100 * time.Microsecond
	timed, err := operations[op](ctx, g)
	if err == nil {
		err = timed()
	}
	runtime.GC() // of what parsing left
	var samples []float64
	for batch, end := 1, time.Now().Add(budget); err == nil && (len(samples) < fewestSamples || time.Now().Before(end)); {
		start := time.Now()
		for i := 0; i < batch && err == nil; i++ {
			err = timed()
		}
		if elapsed := time.Since(start); elapsed < shortestBatch {
			batch *= 2
		} else {
			samples = append(samples, float64(elapsed)/float64(batch))
		}
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", op, err)
	}
	return median(samples), nil
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}
