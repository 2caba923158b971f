package distributed_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/test/bufconn"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A link joins a cluster to a worker in memory, and can lose what the worker says.
type link struct {
	worker   *distributed.Worker
	process  *funcruntime.Process
	listener atomic.Pointer[bufconn.Listener]
	cut      atomic.Bool
	delay    atomic.Int64 // of what the worker says, in nanoseconds
}

type lossyConn struct {
	net.Conn
	*link
}

func (c lossyConn) Read(p []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(p); err != nil || !c.cut.Load() {
			time.Sleep(time.Duration(c.delay.Load()))
			return n, err
		}
	}
}

func (l *link) startWorker(t *testing.T) {
	l.process = must(funcruntime.NewProcess(funcruntime.Config{Devices: []string{"a"}}))
	worker, listener := distributed.NewWorker(l.process), bufconn.Listen(1<<16)
	l.worker = worker
	l.listener.Store(listener)
	go func() { _ = worker.Serve(listener) }()
	t.Cleanup(worker.Stop)
}

// overLink runs test on a fake clock, and fails it if a goroutine is left behind.
func overLink(t *testing.T, test func(*testing.T, *link, *distributed.Cluster)) {
	synctest.Test(t, func(t *testing.T) {
		l := &link{}
		l.startWorker(t)
		cluster := must(distributed.NewCluster(distributed.Options{
			Addresses: map[string]string{"a": "worker"},
			Dial: func(ctx context.Context, _ string) (net.Conn, error) {
				conn, err := l.listener.Load().DialContext(ctx)
				return lossyConn{conn, l}, err
			},
		}))
		defer cluster.Close()
		test(t, l, cluster)
	})
}

func TestSlowRunGoesOnUntilItsWorkerFallsSilent(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		var cutAt atomic.Pointer[time.Time]
		time.AfterFunc(time.Minute, func() {
			cutAt.Store(new(time.Now()))
			l.cut.Store(true)
		})
		_, err := newCaller(t, cluster).call(t.Context(), "a", "Wait", spec.Scalar[int32](0))
		if spec.CodeOf(err) != spec.Unavailable || cutAt.Load() == nil || time.Since(*cutAt.Load()) > distributed.DefaultLossTimeout {
			t.Errorf("at %v got %v; the link was cut at %v", time.Now(), err, cutAt.Load())
		}
	})
}

func TestDeadlineEndsTheRunInTheWorker(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := newCaller(t, cluster).call(ctx, "a", "Wait", spec.Scalar[int32](0)); spec.CodeOf(err) != spec.DeadlineExceeded {
			t.Errorf("got %v, want DEADLINE_EXCEEDED", err)
		}
		l.worker.Drain()
	})
}

func TestRestartedWorkerRefusesOldHandles(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		c, one := newCaller(t, cluster), spec.Scalar[int32](1)
		must(c.call(t.Context(), "a", "Store", one))
		l.worker.Stop()
		l.startWorker(t)
		synctest.Wait()
		// This takes the number that the first handle had.
		must(c.call(t.Context(), "a", "Echo", one))
		if got, err := c.call(t.Context(), "a", "Store", one); spec.CodeOf(err) != spec.Unavailable {
			t.Errorf("got %v, %v; want UNAVAILABLE", got, err)
		}
	})
}

func TestWhatCrossesTheWire(t *testing.T) {
	overLink(t, func(t *testing.T, _ *link, cluster *distributed.Cluster) {
		c, large := newCaller(t, cluster), spec.Vector(slices.Repeat([]int32{-1}, 1<<21)...)
		c.options.Stats = new(funcruntime.Stats)
		if got := must(c.call(t.Context(), "a", "Echo", large)); !got.Equal(large) {
			t.Errorf("got %v, want %v", got, large)
		}
		if got := c.options.Stats.Nodes(); len(got) != 1 || got[0].Device != "a" || got[0].Node != "y" || got[0].Start.After(time.Now()) {
			t.Errorf("got the statistics %v, want node y on device a, in the past", got)
		}
		if _, err := c.call(t.Context(), "a", "Endless", large); !errors.Is(err, spec.ErrLimit) {
			t.Errorf("got %v, want a limit passed", err)
		}
		if _, err := c.call(t.Context(), "a", "Echo", spec.Opaque(spec.Resource, c)); spec.CodeOf(err) != spec.InvalidArgument {
			t.Errorf("for a resource got %v, want INVALID_ARGUMENT", err)
		}
	})
}

func TestFunctionsNamedOnlyByADefaultOrAsAGradientAreSent(t *testing.T) {
	def := graphtext.Parse(`
		def main x:int32 -> y:int32=call:output:0
		call = PartitionedCall x Tin=[int32] Tout=[int32]
		def inner x:int32 -> y:int32=grad:output:0
		grad = SymbolicGradient x x Tin=[int32,int32] Tout=[int32] f=forward
		def forward x:int32 -> y:int32=x
		def backward x:int32 dy:int32 -> dx:int32=product:z:0
		product = Mul x dy`).Library
	def.Gradient = []*pb.GradientDef{{FunctionName: "forward", GradientFunc: "backward"}}
	def.Function[0].Signature.Attr = []*pb.OpDef_AttrDef{{Name: "g", Type: "func", DefaultValue: pb.FuncAttr(&pb.NameAttrList{Name: "inner"})}}
	def.Function[0].NodeDef[0].Attr["f"] = pb.PlaceholderAttr("g")
	overLink(t, func(t *testing.T, _ *link, cluster *distributed.Cluster) {
		r := must(funcruntime.NewProcess(funcruntime.Config{Library: must(function.NewLibrary(def)), Distributed: cluster})).Runtime(funcruntime.DefaultDevice)
		h := must(r.Instantiate(t.Context(), &pb.NameAttrList{Name: "main"}, funcruntime.InstantiateOptions{Target: "a"}))
		got, err := r.Call(t.Context(), h, []spec.Tensor{spec.Scalar[int32](3)}, funcruntime.RunOptions{RemoteExecution: true, SourceDevice: r.Device().Name})
		if err != nil || !got[0].Equal(spec.Scalar[int32](9)) {
			t.Errorf("got %v, %v; want 9", got, err)
		}
	})
}

func TestHandlesAndTargets(t *testing.T) {
	overLink(t, func(t *testing.T, _ *link, cluster *distributed.Cluster) {
		on := func(device string) (funcruntime.LocalHandle, error) {
			f := &pb.NameAttrList{Name: "Echo", Attr: pb.Attrs{"_target": pb.StringAttr(device)}}
			return cluster.Instantiate(t.Context(), testLibrary(t), f, funcruntime.InstantiateOptions{})
		}
		if h, err := on("b"); h != funcruntime.InvalidLocalHandle || spec.CodeOf(err) != spec.NotFound {
			t.Errorf("for an unknown device got %v, %v", h, err)
		}
		h := must(on("a"))
		if first, second := cluster.Release(t.Context(), h), cluster.Release(t.Context(), h); first != nil || spec.CodeOf(second) != spec.NotFound {
			t.Errorf("releasing twice gave %v and %v", first, second)
		}
	})
}

func TestReleaseOutlastsItsContext(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		ctx, cancel := context.WithCancel(t.Context())
		h := must(cluster.Instantiate(ctx, testLibrary(t), &pb.NameAttrList{Name: "Echo"}, funcruntime.InstantiateOptions{Target: "a"}))
		const first = funcruntime.Handle(0)
		if l.process.Runtime("a").Body(first) == nil {
			t.Fatal("the worker has no instantiation")
		}
		cancel()
		if err := cluster.Release(ctx, h); err != nil || l.process.Runtime("a").Body(first) != nil {
			t.Errorf("got %v, or the instantiation is still in the worker", err)
		}
	})
}

func TestWorkerIsReachedSoonAfterALongAbsence(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		c, one := newCaller(t, cluster), spec.Scalar[int32](1)
		synctest.Wait()
		l.worker.Stop()
		if _, err := c.call(t.Context(), "a", "Echo", one); spec.CodeOf(err) != spec.Unavailable {
			t.Fatalf("got %v, want UNAVAILABLE", err)
		}
		time.Sleep(10 * time.Minute)
		l.startWorker(t)
		time.Sleep(2 * time.Second)
		if _, err := c.call(t.Context(), "a", "Echo", one); err != nil {
			t.Error(err)
		}
	})
}
