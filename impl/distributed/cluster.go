// Package distributed instantiates and runs functions in other processes, over
// gRPC. A Worker serves the devices of one process; a Cluster calls workers, and
// is what a funcruntime.Process takes as its Distributed.
package distributed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// DefaultLossTimeout is the default of Options.LossTimeout.
const DefaultLossTimeout = 4 * time.Second

// Options describes a Cluster.
type Options struct {
	// Addresses gives, for each device's name, its worker's host:port.
	Addresses map[string]string
	// LossTimeout is how soon a call fails with Unavailable after its worker falls
	// silent. A run may take any time, as long as the worker answers pings.
	LossTimeout time.Duration
	// Dial connects to an address. By default it uses TCP, and no proxy.
	Dial func(ctx context.Context, address string) (net.Conn, error)
}

// A Cluster implements funcruntime.Distributed. It is safe for concurrent use.
type Cluster struct {
	lossTimeout time.Duration
	byDevice    map[string]*grpc.ClientConn
	byAddress   map[string]*grpc.ClientConn

	mutex   sync.Mutex
	next    funcruntime.LocalHandle
	handles map[funcruntime.LocalHandle]*workerpb.Handle
}

// NewCluster returns a cluster that connects to each worker when it is first needed.
func NewCluster(opts Options) (*Cluster, error) {
	if opts.LossTimeout < 0 {
		return nil, spec.Errorf(spec.InvalidArgument, "the loss timeout is negative")
	}
	c := &Cluster{
		lossTimeout: cmp.Or(opts.LossTimeout, DefaultLossTimeout),
		byDevice:    map[string]*grpc.ClientConn{}, byAddress: map[string]*grpc.ClientConn{},
		handles: map[funcruntime.LocalHandle]*workerpb.Handle{},
	}
	// By default gRPC comes to wait two minutes before it tries a lost worker again.
	retry := grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: c.lossTimeout}
	retry.Backoff.MaxDelay = retry.Backoff.BaseDelay
	settings := []grpc.DialOption{
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy(), grpc.WithContextDialer(opts.Dial), grpc.WithConnectParams(retry),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage())),
		grpc.WithReadBufferSize(bufferSize), grpc.WithWriteBufferSize(bufferSize),
		grpc.WithIdleTimeout(0), // the instantiations end with the connection
	}
	for device, address := range opts.Addresses {
		if c.byAddress[address] == nil {
			conn, err := grpc.NewClient("passthrough:///"+address, settings...)
			if err != nil {
				c.Close()
				return nil, spec.Errorf(spec.InvalidArgument, "the address %q of device %q: %v", address, device, err)
			}
			c.byAddress[address] = conn
		}
		c.byDevice[device] = c.byAddress[address]
	}
	return c, nil
}

// Close ends the connections. Calls under way, and later ones, fail with Unavailable.
// The workers free the instantiations that were not released.
func (c *Cluster) Close() {
	for _, conn := range c.byAddress {
		_ = conn.Close() // fails only if it is closed already
	}
}

// Instantiate sends the functions that f needs to the worker of opts.Target or, if
// that is empty, of the device that f's attr _target names.
func (c *Cluster) Instantiate(ctx context.Context, library *function.Library, f *pb.NameAttrList, opts funcruntime.InstantiateOptions) (funcruntime.LocalHandle, error) {
	device := cmp.Or(opts.Target, string(f.GetAttr()["_target"].GetS()))
	needed := subgraph.WithNodes(&pb.GraphDef{Library: library.Proto()}, []*pb.NodeDef{{Op: f.GetName(), Attr: f.GetAttr()}})
	reply, err := c.call(ctx, device, "Instantiate", &workerpb.InstantiateRequest{Library: needed.Library, Function: f, Device: device})
	if err != nil {
		return funcruntime.InvalidLocalHandle, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.next++
	c.handles[c.next] = reply.Handle
	return c.next, nil
}

// Release frees an instantiation in its worker. The handle is invalid afterwards,
// even if the worker could not be reached. So the end of ctx does not stop it, or a
// release deferred past a cancellation would leave the instantiation there for ever.
func (c *Cluster) Release(ctx context.Context, h funcruntime.LocalHandle) error {
	handle, err := c.find(h)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	delete(c.handles, h)
	c.mutex.Unlock()
	_, err = c.call(context.WithoutCancel(ctx), handle.Device, "Release", &workerpb.ReleaseRequest{Handle: handle})
	return err
}

func (c *Cluster) find(h funcruntime.LocalHandle) (*workerpb.Handle, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if handle := c.handles[h]; handle != nil {
		return handle, nil
	}
	return nil, spec.Errorf(spec.NotFound, "local handle %d is invalid or has been released", int64(h))
}

// Run runs a function in its worker, and calls done exactly once. The step's id,
// its statistics and the end of ctx cross the wire. Its rendezvous and container
// do not: the worker gives the run its own.
func (c *Cluster) Run(ctx context.Context, h funcruntime.LocalHandle, args []spec.Tensor, opts funcruntime.RunOptions, done func([]spec.Tensor, error)) {
	request := &workerpb.RunRequest{
		StepId: opts.StepID, CreateRendezvous: opts.CreateRendezvous || opts.Rendezvous != nil,
		CollectStats: opts.Stats != nil, ResultAllocators: uint32(len(opts.ResultAllocators)),
	}
	var err error
	if request.Handle, err = c.find(h); err == nil {
		request.Args, err = encodeTensors(args)
	}
	if err != nil {
		done(nil, err)
		return
	}
	go func() { done(c.run(ctx, request, opts.Stats)) }()
}

func (c *Cluster) run(ctx context.Context, request *workerpb.RunRequest, stats *funcruntime.Stats) ([]spec.Tensor, error) {
	device := request.Handle.Device
	reply, err := c.call(ctx, device, "Run", request)
	for _, n := range reply.GetStats() {
		if stats != nil {
			stats.Add(funcruntime.NodeStats{Device: device, Node: n.Node, Start: time.Unix(0, n.StartUnixNs), Duration: time.Duration(n.DurationNs)})
		}
	}
	if err != nil {
		return nil, err
	}
	return payload.TensorsFromProtos(reply.Results)
}

var errSilent = errors.New("it does not answer")

// call returns the reply too if the error is the function's own.
func (c *Cluster) call(ctx context.Context, device, method string, request proto.Message) (*workerpb.Reply, error) {
	conn := c.byDevice[device]
	if conn == nil {
		return nil, spec.Errorf(spec.NotFound, "no worker is known for device %q", device)
	}
	// gRPC would send a deadline along, and the worker's clock could then end the
	// run before the caller's context does.
	watched, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(nil) })()
	defer time.AfterFunc(c.lossTimeout/4, func() { stop(c.watch(watched, conn)) }).Stop()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	send := invokeToTheEnd
	if method == "Run" {
		send = invoke
	}
	reply, err := send(watched, conn, method, request)
	switch {
	case err == nil:
		return reply, decodeFailure(reply.Failure)
	case errors.Is(err, spec.ErrLimit):
		return nil, fmt.Errorf("the reply of the worker of %q: %w", device, err)
	case status.Code(err) == codes.ResourceExhausted:
		return nil, spec.LimitErrorf("a message to or from the worker of %q is too large (--%s): %s",
			device, limits.FileMiB.Name, status.Convert(err).Message())
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case watched.Err() != nil:
		err = context.Cause(watched)
	}
	return nil, spec.Errorf(spec.Unavailable, "the worker of %q is lost: %s", device, status.Convert(err).Message())
}

// watch pings until ctx ends or a ping fails. A connection whose peer is frozen or
// cut off stays open, and gRPC's own keepalive waits ten seconds at the least.
func (c *Cluster) watch(ctx context.Context, conn *grpc.ClientConn) error {
	for ctx.Err() == nil {
		limited, cancel := context.WithTimeout(ctx, c.lossTimeout/2)
		_, err := invoke(limited, conn, "Ping", &workerpb.PingRequest{})
		if cancel(); err != nil {
			return errSilent
		}
		select {
		case <-ctx.Done():
		case <-time.After(c.lossTimeout / 4):
		}
	}
	return ctx.Err()
}

func invoke(ctx context.Context, conn *grpc.ClientConn, method string, request proto.Message) (*workerpb.Reply, error) {
	reply := new(workerpb.Reply)
	path := "/" + serviceName + "/" + method
	return reply, receive(reply, func(raw any) error { return conn.Invoke(ctx, path, request, raw) })
}

// invokeToTheEnd is invoke for a call that changes what the worker holds. The end of ctx ends only
// the waiting: the call goes on while the connection lasts, and a handle that comes late is released.
func invokeToTheEnd(
	ctx context.Context, conn *grpc.ClientConn, method string, request proto.Message,
) (*workerpb.Reply, error) {
	type answer struct {
		reply *workerpb.Reply
		err   error
	}
	answered := make(chan answer)
	go func() {
		lasting := context.WithoutCancel(ctx)
		reply, err := invoke(lasting, conn, method, request)
		select {
		case answered <- answer{reply, err}:
		case <-ctx.Done():
			if reply.Handle != nil {
				// This fails only with the connection, and then the worker frees it unasked.
				_, _ = invoke(lasting, conn, "Release", &workerpb.ReleaseRequest{Handle: reply.Handle})
			}
		}
	}()
	select {
	case a := <-answered:
		return a.reply, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
