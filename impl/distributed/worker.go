package distributed

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"

	"google.golang.org/grpc"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// A Worker runs functions on the devices of a process for callers elsewhere. It
// neither encrypts nor authenticates: whoever reaches it may use it.
type Worker struct {
	process *funcruntime.Process
	server  *grpc.Server
	// incarnation tells its handles from those of an earlier worker at its address.
	incarnation uint64
}

// NewWorker returns a worker that does nothing until Serve.
func NewWorker(process *funcruntime.Process) *Worker {
	w := &Worker{process: process, incarnation: rand.Uint64()}
	w.server = grpc.NewServer(grpc.MaxRecvMsgSize(maxMessage), grpc.WaitForHandlers(true), grpc.ReadBufferSize(bufferSize), grpc.WriteBufferSize(bufferSize))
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
	return grpc.MethodDesc{MethodName: name, Handler: func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		request, reply := new(Request), new(workerpb.Reply)
		if err := decode(request); err != nil {
			return nil, err
		}
		reply.Failure = encodeFailure(answer(ctx, request, reply))
		// A run that was stopped with its worker has no answer of its own.
		return reply, ctx.Err()
	}}
}

func (w *Worker) instantiate(ctx context.Context, request *workerpb.InstantiateRequest, reply *workerpb.Reply) error {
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
	if err == nil && ctx.Err() != nil { // the caller will never learn the handle
		return r.Release(ctx, h)
	}
	reply.Handle = &workerpb.Handle{Incarnation: w.incarnation, Number: uint64(h), Device: request.Device}
	return err
}

func (w *Worker) resolve(h *workerpb.Handle) (*funcruntime.Runtime, funcruntime.Handle, error) {
	r := w.process.Runtime(h.GetDevice())
	if r == nil || h.GetIncarnation() != w.incarnation {
		return nil, 0, spec.Errorf(spec.Unavailable, "the worker that instantiated the function on %q is gone, and another has its address", h.GetDevice())
	}
	return r, funcruntime.Handle(h.Number), nil
}

func (w *Worker) release(ctx context.Context, request *workerpb.ReleaseRequest, _ *workerpb.Reply) error {
	r, h, err := w.resolve(request.Handle)
	if err != nil {
		return err
	}
	return r.Release(ctx, h)
}

func (w *Worker) run(ctx context.Context, request *workerpb.RunRequest, reply *workerpb.Reply) error {
	r, h, err := w.resolve(request.Handle)
	if err != nil {
		return err
	}
	args, err := spec.TensorsFromProtos(request.Args)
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
		defer func() { reply.Stats = encodeStats(opts.Stats.Nodes()) }()
	}
	results, err := r.Call(ctx, h, args, opts)
	if err != nil {
		return err
	}
	reply.Results, err = encodeTensors(results)
	return err
}

func encodeStats(nodes []funcruntime.NodeStats) (encoded []*workerpb.Reply_NodeStats) {
	for _, n := range nodes {
		encoded = append(encoded, &workerpb.Reply_NodeStats{Node: n.Node, StartUnixNs: n.Start.UnixNano(), DurationNs: int64(n.Duration)})
	}
	return encoded
}
