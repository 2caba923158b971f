package funcruntime

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
)

// RunOptions ties a run to the step that it is part of. Nested calls inherit them.
type RunOptions struct {
	StepID int64
	// Rendezvous serves the Send and Recv nodes. A run that fails aborts it.
	Rendezvous *kernels.Rendezvous
	// CreateRendezvous gives the run one of its own, in place of Rendezvous.
	CreateRendezvous bool
	// StepContainer holds the resources that runs of one step share. If it is nil
	// they last for this run.
	StepContainer *kernels.Resources
	Stats         *Stats
	// Runner starts the run, in place of Env.Go. It is never kept waiting for a Send.
	Runner func(func())

	// RemoteExecution must be set, and SourceDevice must name a device of this
	// process, if the function is on another device than the runtime's.
	RemoteExecution bool
	SourceDevice    string

	// These are empty, or have one entry for each argument and each result.
	ArgAllocators, ResultAllocators []AllocatorAttributes
}

// AllocatorAttributes says in what memory a tensor should be. Every device here
// computes in the host's, so none of them moves a tensor.
type AllocatorAttributes struct{ OnHost, NICCompatible, GPUCompatible bool }

// Stats collects what runs have executed. The zero value is ready for concurrent use.
type Stats struct {
	mutex sync.Mutex
	nodes []NodeStats
}

// NodeStats describes one execution of a node that was not dead.
type NodeStats struct {
	Device, Node string
	Start        time.Time
	Duration     time.Duration
}

// Add records executions.
func (s *Stats) Add(nodes ...NodeStats) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.nodes = append(s.nodes, nodes...)
}

// Nodes returns the executions so far, in the order in which they ended.
func (s *Stats) Nodes() []NodeStats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.nodes)
}

// Run starts a function, and calls done exactly once with its results or its
// error, perhaps before it returns. It does not keep args. The run stops when ctx ends.
func (r *Runtime) Run(ctx context.Context, h Handle, args []spec.Tensor, opts RunOptions, done func([]spec.Tensor, error)) {
	target, err := r.admit(ctx, h, len(args), &opts)
	if err != nil {
		done(nil, err)
		return
	}
	args = slices.Clone(args)
	if target.runtime == nil {
		r.process.config.Distributed.Run(ctx, target.remote, args, opts, done)
		return
	}
	start := opts.Runner
	if start == nil {
		start = r.Env().Go
	}
	run := func() { done(target.execute(ctx, args, &opts)) }
	if target.function.MayWait() {
		// The sender may be behind this run in the runner's queue.
		start(func() { go run() })
	} else {
		start(run)
	}
}

// RunFrame is Run with the arguments and results in a frame.
func (r *Runtime) RunFrame(ctx context.Context, h Handle, frame function.CallFrame, opts RunOptions, done func(error)) {
	args := make([]spec.Tensor, frame.NumArgs())
	for i := range args {
		var err error
		if args[i], err = frame.Arg(i); err != nil {
			done(err)
			return
		}
	}
	r.Run(ctx, h, args, opts, func(results []spec.Tensor, err error) {
		for i := 0; err == nil && i < len(results); i++ {
			err = frame.SetResult(i, results[i])
		}
		done(err)
	})
}

// Call is Run for callers that wait. A function of this process runs on the
// calling goroutine, and opts.Runner is not used.
func (r *Runtime) Call(ctx context.Context, h Handle, args []spec.Tensor, opts RunOptions) (results []spec.Tensor, err error) {
	target, err := r.admit(ctx, h, len(args), &opts)
	if err != nil {
		return nil, err
	}
	if target.runtime != nil {
		return target.execute(ctx, args, &opts)
	}
	finished := make(chan struct{})
	r.process.config.Distributed.Run(ctx, target.remote, args, opts, func(values []spec.Tensor, failure error) {
		results, err = values, failure
		close(finished)
	})
	<-finished
	return results, err
}

// admit returns what h stands for, if the run may begin.
func (r *Runtime) admit(ctx context.Context, h Handle, args int, opts *RunOptions) (*instance, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	target, err := r.process.find(h)
	switch {
	case err != nil:
		return nil, err
	case target.runtime == r:
	case !opts.RemoteExecution:
		return nil, spec.Errorf(spec.InvalidArgument, "handle %d is not on %s, so its run needs RemoteExecution", h, r.device.Name)
	case r.process.Runtime(opts.SourceDevice) == nil:
		return nil, spec.Errorf(spec.InvalidArgument, "the source device %q is not one of this process", opts.SourceDevice)
	}
	return target, checkAllocators(opts.ArgAllocators, args, "arguments")
}

func checkAllocators(given []AllocatorAttributes, tensors int, what string) error {
	if len(given) > 0 && len(given) != tensors {
		return spec.Errorf(spec.InvalidArgument, "there are %d allocator attributes for %d %s", len(given), tensors, what)
	}
	return nil
}

func (in *instance) execute(ctx context.Context, args []spec.Tensor, opts *RunOptions) ([]spec.Tensor, error) {
	if err := checkAllocators(opts.ResultAllocators, len(in.function.Body.RetTypes), "results"); err != nil {
		return nil, err
	}
	step := kernels.Step{
		Context: ctx, Device: &in.runtime.device.Resources,
		ID: opts.StepID, Container: opts.StepContainer, Rendezvous: opts.Rendezvous,
	}
	if opts.CreateRendezvous {
		step.Rendezvous = new(kernels.Rendezvous)
	}
	if step.Container == nil {
		step.Container = new(kernels.Resources)
	}
	results, err := in.function.Call(step, in.runtime.observer(opts.Stats), args...)
	if err != nil && step.Rendezvous != nil {
		// Other runs of the step may be waiting for what this one will never send.
		step.Rendezvous.Abort(err)
	}
	return results, err
}

func (r *Runtime) observer(stats *Stats) executor.Observer {
	if stats == nil {
		return nil
	}
	now := r.Env().Now
	return func(n graph.Node) func() {
		start := now()
		return func() { stats.Add(NodeStats{r.device.Name, n.Name(), start, now().Sub(start)}) }
	}
}
