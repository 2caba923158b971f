package runtimescript

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// A run is a call of Run, whose result is filled in by report.
type run struct {
	result     *protocol.RuntimeResult
	cancel     context.CancelFunc
	stats      funcruntime.Stats
	usedRunner atomic.Bool
	callbacks  atomic.Uint32
	finished   chan struct{}
	values     []spec.Tensor
	err        error
}

func (r *run) done(values []spec.Tensor, err error) {
	if r.callbacks.Add(1) == 1 {
		r.values, r.err = values, err
		close(r.finished)
	}
}

func (r *run) wait() { <-r.finished }

func (r *run) report() {
	r.cancel()
	record(r.result, r.err)
	r.result.Values, r.result.Callbacks, r.result.UsedRunner = payload.TensorProtos(r.values), r.callbacks.Load(), r.usedRunner.Load()
	for _, n := range r.stats.Nodes() {
		r.result.Executed = append(r.result.Executed, n.Node)
	}
}

func (p *player) run(ctx context.Context, on *funcruntime.Runtime, h funcruntime.Handle, call *protocol.RuntimeCall_Run, result *protocol.RuntimeResult) *run {
	r := &run{result: result, finished: make(chan struct{})}
	if ctx, r.cancel = context.WithCancel(ctx); call.Interrupt == protocol.RuntimeCall_Run_CANCEL_FIRST {
		r.cancel()
	}
	switch args, err := payload.TensorsFromProtos(call.Args); {
	case err != nil:
		r.done(nil, err)
	case len(call.FrameResults) == 0:
		on.Run(ctx, h, args, p.options(call, r), r.done)
	default:
		runWithFrame(ctx, on, h, args, call.FrameResults, p.options(call, r), r.done)
	}
	if call.Interrupt >= protocol.RuntimeCall_Run_CANCEL_AT_SIGNAL {
		select {
		case <-r.finished:
		case <-p.signal:
			p.interrupt(r, call.Interrupt)
		}
	}
	if !call.Background {
		r.wait()
	}
	return r
}

func (p *player) interrupt(r *run, how protocol.RuntimeCall_Run_Interrupt) {
	if how == protocol.RuntimeCall_Run_CANCEL_AT_SIGNAL {
		r.cancel()
		return
	}
	for worker := range int(p.script.Workers) {
		p.workers.Stop(worker)
	}
}

func runWithFrame(
	ctx context.Context, on *funcruntime.Runtime, h funcruntime.Handle, args []spec.Tensor, resultTypes []spec.DType,
	opts funcruntime.RunOptions, done func([]spec.Tensor, error),
) {
	argTypes := make([]spec.DType, len(args))
	for i, arg := range args {
		argTypes[i] = arg.DType()
	}
	frame := function.NewFrame(argTypes, resultTypes)
	if err := frame.SetArgs(args); err != nil {
		done(nil, err)
		return
	}
	on.RunFrame(ctx, h, frame, opts, func(err error) {
		if err != nil {
			done(nil, err)
		} else {
			done(frame.Results())
		}
	})
}

func (p *player) options(call *protocol.RuntimeCall_Run, r *run) funcruntime.RunOptions {
	onHost := []funcruntime.AllocatorAttributes{{OnHost: true}}
	opts := funcruntime.RunOptions{
		StepID: call.StepId, CreateRendezvous: call.CreateRendezvous,
		RemoteExecution: call.RemoteExecution, SourceDevice: call.SourceDevice,
		ArgAllocators: slices.Repeat(onHost, int(call.ArgAllocators)), ResultAllocators: slices.Repeat(onHost, int(call.ResultAllocators)),
	}
	if call.Rendezvous {
		opts.Rendezvous = &p.rendezvous
	}
	if call.StepContainer != 0 {
		container, _ := p.containers.LoadOrStore(call.StepContainer, new(kernels.Resources))
		opts.StepContainer = container.(*kernels.Resources)
	}
	if call.Stats {
		opts.Stats = &r.stats
	}
	if call.Runner {
		opts.Runner = func(work func()) {
			r.usedRunner.Store(true)
			go work()
		}
	}
	return opts
}

func (p *player) race(ctx context.Context, on *funcruntime.Runtime, call *protocol.RuntimeCall_Race) []*protocol.RuntimeResult {
	results := make([]*protocol.RuntimeResult, call.Threads*call.Rounds)
	var threads sync.WaitGroup
	for thread := range call.Threads {
		threads.Go(func() {
			for round := range call.Rounds {
				result := &protocol.RuntimeResult{}
				results[thread*call.Rounds+round] = result
				h, err := p.instantiate(ctx, on, call.Instantiate)
				if err == nil {
					r := p.run(ctx, on, h, call.Run, result)
					r.wait()
					r.report()
					err = on.Release(ctx, h)
				}
				if result.Code == "" {
					record(result, err)
				}
			}
		})
	}
	threads.Wait()
	return results
}

// createProbe is the custom kernel creator that runtime.proto describes.
func (p *player) createProbe(r *funcruntime.Runtime, n graph.Node) (kernels.Kernel, error) {
	kind, device := n.Attr(payload.ProbeAttr), r.Device().Name
	if kind == nil {
		return nil, nil
	}
	var count atomic.Int64
	var measure func(*kernels.Step) int64
	switch string(kind.GetS()) {
	case "count":
		measure = func(*kernels.Step) int64 { return count.Add(1) - 1 }
	case "step_count":
		measure = func(step *kernels.Step) int64 {
			return step.Container.LoadOrStore(payload.ProbeAttr, device, new(atomic.Int64)).(*atomic.Int64).Add(1) - 1
		}
	case "step_id":
		measure = func(step *kernels.Step) int64 { return step.ID }
	case "device":
		measure = func(*kernels.Step) int64 { return int64(slices.Index(p.devices, device)) }
	case "signal":
		measure = func(*kernels.Step) int64 {
			select {
			case p.signal <- struct{}{}:
				runtime.Gosched() // or a loop that follows keeps the player waiting until it is preempted
			default:
			}
			return 0
		}
	}
	if measure == nil || len(n.Inputs()) != 1 || len(n.OutputTypes()) != 1 {
		return nil, spec.Errorf(spec.FailedPrecondition, "there is no probe %q for op %s", kind.GetS(), n.Op())
	}
	return func(step *kernels.Step, in, out []spec.Tensor) error {
		out[0] = spec.Scalar(spec.Item[int64](in[0]) + measure(step))
		return nil
	}, nil
}
