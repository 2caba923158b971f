package main

// The adapters of TestGreenIsEarned.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A twist stands between a run and the reference. request counts from 1 in each process.
type twist func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error)

// A character is the reference, but for what is set.
type character struct {
	impl.Reference
	execute  twist
	describe func(*spec.Description)
	failing  spec.Capability // every call of it gives an error
	requests int
}

func (c *character) Describe() spec.Description {
	d := spec.Description{Name: "character", Version: "1"}
	if c.describe != nil {
		c.describe(&d)
	}
	return d
}

func (c *character) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	c.requests++
	if c.execute == nil {
		return honest(ctx, run, c.requests)
	}
	return c.execute(ctx, run, c.requests)
}

var errInternal = spec.Errorf(spec.Internal, "not implemented")

func (c *character) Backward(ctx context.Context, e spec.TapeEntry, upstream []spec.Tensor) ([]spec.Tensor, error) {
	if c.failing == spec.Taping && optable.Of(e.Op.GetName()).Family == optable.Broadcasting {
		return nil, errInternal
	}
	return c.Reference.Backward(ctx, e, upstream)
}

func (c *character) QueryRegistry(ctx context.Context, q *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	if c.failing == spec.Gradients {
		return nil, spec.Errorf(spec.Unimplemented, "no gradient today")
	}
	return c.Reference.QueryRegistry(ctx, q)
}

func (c *character) Lower(ctx context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	if c.failing == spec.Lowering {
		return nil, spec.ErrUnsupported
	}
	return c.Reference.Lower(ctx, g, opts)
}

func honest(ctx context.Context, run spec.Run, _ int) ([]spec.Tensor, error) {
	return impl.Reference{}.Execute(ctx, run)
}

func answers(err error) twist {
	return func(context.Context, spec.Run, int) ([]spec.Tensor, error) { return nil, err }
}

func dies(context.Context, spec.Run, int) ([]spec.Tensor, error) {
	os.Exit(139)
	return nil, nil
}

func hangs(ctx context.Context, _ spec.Run, _ int) ([]spec.Tensor, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func babbles(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
	fmt.Println("debugging output")
	return honest(ctx, run, request)
}

// when twists only some of the requests.
func when(applies func(run spec.Run, request int) bool, then twist) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		if applies(run, request) {
			return then(ctx, run, request)
		}
		return honest(ctx, run, request)
	}
}

func every(n int) func(spec.Run, int) bool {
	return func(_ spec.Run, request int) bool { return request%n == 0 }
}

func allBut(n int) func(spec.Run, int) bool {
	return func(_ spec.Run, request int) bool { return request%n != 0 }
}

func after(n int) func(spec.Run, int) bool {
	return func(_ spec.Run, request int) bool { return request > n }
}

func nodesOf(run spec.Run) []*pb.NodeDef {
	nodes := slices.Clone(run.Graph.GetNode())
	for _, f := range run.Graph.GetLibrary().GetFunction() {
		nodes = append(nodes, f.GetNodeDef()...)
	}
	return nodes
}

func having(op string) func(spec.Run, int) bool {
	return func(run spec.Run, _ int) bool {
		return slices.ContainsFunc(nodesOf(run), func(n *pb.NodeDef) bool { return n.GetOp() == op })
	}
}

func misreads(op, as string) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		for _, n := range nodesOf(run) {
			if n.GetOp() == op {
				n.Op = as
			}
		}
		return honest(ctx, run, request)
	}
}

// alters changes each output of a right run.
func alters(change func(spec.Tensor) spec.Tensor) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		got, err := honest(ctx, run, request)
		for i := range got {
			got[i] = change(got[i])
		}
		return got, err
	}
}

func altersFloats(change func(float32) float32) twist {
	return alters(func(t spec.Tensor) spec.Tensor {
		if t.DType() != spec.Float32 {
			return t
		}
		var values []float32
		for _, x := range spec.Values[float32](t) {
			values = append(values, change(x))
		}
		return spec.NewTensor(t.Shape(), values)
	})
}

func dropsOutputs(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
	_, err := honest(ctx, run, request)
	return nil, err
}

func notANumber(float32) float32 { return float32(math.NaN()) }

// stateVariable names a folder in which an adapter's processes leave word for each other.
const stateVariable = "CONFORM_TEST_STATE"

// isFirst reports whether no process has asked about this event before.
func isFirst(event string) bool {
	return !errors.Is(os.Mkdir(filepath.Join(os.Getenv(stateVariable), event), 0o777), os.ErrExist)
}

func once(n int) func(spec.Run, int) bool {
	return func(_ spec.Run, request int) bool { return request == n && isFirst("once") }
}

// stalls holds up every process for a time, from one's nth request on.
func stalls(n int, length time.Duration) twist {
	return func(ctx context.Context, run spec.Run, request int) ([]spec.Tensor, error) {
		if request == n {
			isFirst("stall")
		}
		if began, err := os.Stat(filepath.Join(os.Getenv(stateVariable), "stall")); err == nil {
			time.Sleep(time.Until(began.ModTime().Add(length)))
		}
		return honest(ctx, run, request)
	}
}

func newVersionEachStart(d *spec.Description) { d.Version = strconv.Itoa(os.Getpid()) }
