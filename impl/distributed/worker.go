package distributed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// A Worker runs functions on the devices of a process for callers elsewhere. It
// neither encrypts nor authenticates: whoever reaches it may use it.
type Worker struct {
	process *funcruntime.Process
	options WorkerOptions
	server  *grpc.Server
	callers callers
}

// WorkerOptions adds to the limits of package limits, which hold for each message and each run.
type WorkerOptions struct {
	// Timeout is the deadline of a run, besides its caller's. Zero means none.
	Timeout time.Duration
	// OwnsProcess says that the program does nothing else. It then takes no work while it holds
	// more than limits.MemoryMiB, whether in instantiations, variables or other runs.
	OwnsProcess bool
}

// callerSilence is how long a connection may be quiet before it is pinged, and then before it is closed.
const callerSilence = time.Minute

// NewWorker returns a worker that does nothing until Serve.
func NewWorker(process *funcruntime.Process) *Worker { return NewWorkerWith(process, WorkerOptions{}) }

// NewWorkerWith is NewWorker with options.
func NewWorkerWith(process *funcruntime.Process, options WorkerOptions) *Worker {
	w := &Worker{process: process, options: options}
	w.callers.owned = map[uint64]map[funcruntime.Handle]*funcruntime.Runtime{}
	w.server = grpc.NewServer(
		grpc.MaxRecvMsgSize(largestMessage()), grpc.ReadBufferSize(bufferSize), grpc.WriteBufferSize(bufferSize),
		grpc.WaitForHandlers(true), grpc.StatsHandler(&w.callers),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: callerSilence, Timeout: callerSilence}),
	)
	w.server.RegisterService(&grpc.ServiceDesc{ServiceName: serviceName, Methods: []grpc.MethodDesc{
		method("Instantiate", w.instantiate),
		method("Run", w.run),
		method("Release", w.release),
		method("Ping", func(context.Context, *workerpb.PingRequest, *workerpb.Reply) error { return nil }),
	}}, nil)
	return w
}

// Serve answers the calls that arrive on listener, and returns nil after Stop.
func (w *Worker) Serve(listener net.Listener) error {
	if err := w.server.Serve(listener); !errors.Is(err, grpc.ErrServerStopped) {
		return err
	}
	return nil
}

// Stop closes all connections, cancels the runs under way and waits for them.
func (w *Worker) Stop() { w.server.Stop() }

// Drain takes no more calls, and waits for the runs under way to end by themselves.
func (w *Worker) Drain() { w.server.GracefulStop() }

func method[Request any](name string, answer func(context.Context, *Request, *workerpb.Reply) error) grpc.MethodDesc {
	handle := func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request, reply := new(Request), new(workerpb.Reply)
		err := receive(any(request).(proto.Message), decode)
		if err == nil {
			err = answer(ctx, request, reply)
		} else if !errors.Is(err, spec.ErrLimit) {
			return nil, err
		}
		reply.Failure = encodeFailure(err)
		if err := limits.FileMiB.CheckBytes(proto.Size(reply)); err != nil {
			reply = &workerpb.Reply{Failure: encodeFailure(fmt.Errorf("the worker's reply: %w", err))}
		}
		// A run that was stopped with its worker has no answer of its own.
		return reply, ctx.Err()
	}
	return grpc.MethodDesc{MethodName: name, Handler: handle}
}

// checkRoom refuses more work while the worker is full.
func (w *Worker) checkRoom() error {
	if !w.options.OwnsProcess {
		return nil
	}
	if err := guard.CheckHeap(0); err != nil {
		return fmt.Errorf("the worker is full: %w", err)
	}
	return nil
}

func (w *Worker) instantiate(ctx context.Context, request *workerpb.InstantiateRequest, reply *workerpb.Reply) error {
	if err := w.checkRoom(); err != nil {
		return err
	}
	r := w.process.Runtime(request.Device)
	if r == nil {
		return spec.Errorf(spec.NotFound, "the worker has no device %q", request.Device)
	}
	// Each request brings an overlay of its own, so callers share no instantiation.
	library, err := function.NewLibrary(request.Library)
	if err != nil {
		return err
	}
	h, err := r.Instantiate(ctx, request.Function, funcruntime.InstantiateOptions{Overlay: library})
	if err != nil {
		return err
	}
	if !w.callers.adopt(ctx, r, h) { // the caller will never learn the handle
		return r.Release(ctx, h)
	}
	reply.Handle = &workerpb.Handle{Incarnation: incarnationOf(ctx), Number: uint64(h), Device: request.Device}
	return nil
}

func (w *Worker) resolve(h *workerpb.Handle) (*funcruntime.Runtime, funcruntime.Handle, error) {
	r := w.process.Runtime(h.GetDevice())
	if r == nil || !w.callers.isConnected(h.GetIncarnation()) {
		return nil, 0, spec.Errorf(spec.Unavailable,
			"the instantiation on %q is gone, with its worker or with the connection that asked for it", h.GetDevice())
	}
	return r, funcruntime.Handle(h.Number), nil
}

func (w *Worker) release(ctx context.Context, request *workerpb.ReleaseRequest, _ *workerpb.Reply) error {
	r, h, err := w.resolve(request.Handle)
	if err != nil {
		return err
	}
	w.callers.forget(request.Handle.Incarnation, h)
	return r.Release(ctx, h)
}

func (w *Worker) run(ctx context.Context, request *workerpb.RunRequest, reply *workerpb.Reply) error {
	r, h, err := w.resolve(request.Handle)
	if err != nil {
		return err
	}
	if err := w.checkRoom(); err != nil {
		return err
	}
	args, err := payload.TensorsFromProtos(request.Args)
	if err != nil {
		return err
	}
	if most := limits.Elements.Get(); int(request.ResultAllocators) > most {
		return spec.LimitErrorf("more than %d allocator attributes", most)
	}
	opts := funcruntime.RunOptions{
		StepID: request.StepId, CreateRendezvous: request.CreateRendezvous,
		ResultAllocators: make([]funcruntime.AllocatorAttributes, request.ResultAllocators),
	}
	if request.CollectStats {
		opts.Stats = new(funcruntime.Stats)
	}
	if w.options.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, w.options.Timeout)
		defer cancel()
	}
	results, err := r.Call(ctx, h, args, opts)
	// The statistics may be what filled the memory.
	if opts.Stats != nil && !limits.MemoryMiB.Caused(err) {
		err = cmp.Or(err, addStats(reply, opts.Stats.Nodes()))
	}
	if err != nil {
		return err
	}
	reply.Results, err = encodeTensors(results)
	return err
}

func addStats(reply *workerpb.Reply, nodes []funcruntime.NodeStats) error {
	bytes := 0
	for _, n := range nodes {
		bytes += len(n.Node)
	}
	if err := cmp.Or(limits.CheckMessages(len(nodes)), limits.FileMiB.CheckBytes(bytes)); err != nil {
		return fmt.Errorf("the statistics: %w", err)
	}
	for _, n := range nodes {
		reply.Stats = append(reply.Stats, &workerpb.Reply_NodeStats{
			Node: n.Node, StartUnixNs: n.Start.UnixNano(), DurationNs: int64(n.Duration),
		})
	}
	return nil
}
