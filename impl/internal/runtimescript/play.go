// Package runtimescript plays the scripts of package protocol on package funcruntime.
package runtimescript

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// Workers are the other processes of a script.
type Workers interface {
	funcruntime.Distributed
	// Stop ends a worker abruptly.
	Stop(worker int)
	// Finish waits until no worker is running a function or ctx ends, and stops all.
	Finish(ctx context.Context)
}

// StartWorkers starts a worker for each device.
type StartWorkers func(devices []string, create funcruntime.KernelCreator) (Workers, error)

type player struct {
	script   *protocol.RuntimeScript
	devices  []string
	overlays []*function.Library // the first is nil
	workers  Workers

	processes  []*funcruntime.Process
	handles    map[uint32]funcruntime.Handle
	rendezvous kernels.Rendezvous
	containers sync.Map // by number
	signal     chan struct{}
	runs       []*run
}

// epoch is what the clock of a script's environment shows, to tell it from others.
var epoch = time.Unix(1, 0)

// Play makes the calls of a script. start may be nil if it has no workers.
func Play(ctx context.Context, script *protocol.RuntimeScript, start StartWorkers) (*protocol.RuntimeTrace, error) {
	p, err := newPlayer(script, start)
	if err != nil {
		return nil, fmt.Errorf("%w: cannot set the script up: %s", spec.ErrAdapter, err.Error())
	}
	trace := &protocol.RuntimeTrace{}
	for _, call := range script.Calls {
		result := &protocol.RuntimeResult{}
		record(result, p.play(ctx, call, result))
		trace.Results = append(trace.Results, result)
	}
	for _, r := range p.runs {
		r.wait()
	}
	if p.workers != nil {
		p.workers.Finish(ctx)
	}
	for _, r := range p.runs {
		r.report()
	}
	return trace, ctx.Err()
}

func newPlayer(script *protocol.RuntimeScript, start StartWorkers) (*player, error) {
	if err := payload.CheckScript(script); err != nil {
		return nil, err
	}
	p := &player{
		script: script, devices: payload.ScriptDevices(script), overlays: make([]*function.Library, 1+len(script.Overlays)),
		handles: map[uint32]funcruntime.Handle{}, signal: make(chan struct{}, 1),
	}
	config := funcruntime.Config{
		Devices: p.devices[:script.Devices], GraphDefVersion: int(script.GraphDefVersion),
		Env: funcruntime.Env{Now: func() time.Time { return epoch }},
	}
	if script.Probes {
		config.KernelCreator = p.createProbe
	}
	var err error
	if config.Library, err = function.NewLibrary(script.Library); err != nil {
		return nil, err
	}
	for i, def := range script.Overlays {
		if p.overlays[i+1], err = function.NewLibrary(def); err != nil {
			return nil, err
		}
	}
	if script.Workers > 0 {
		if start == nil {
			return nil, errors.New("it has workers, so it is one for the distributed runtime")
		}
		if p.workers, err = start(p.devices[script.Devices:], config.KernelCreator); err != nil {
			return nil, err
		}
		config.Distributed = p.workers
	}
	process, err := funcruntime.NewProcess(config)
	p.processes = append(p.processes, process)
	return p, err
}

func record(result *protocol.RuntimeResult, err error) {
	if err != nil {
		result.Code, result.Message = spec.CodeOf(err).String(), []byte(err.Error())
	}
}

func (p *player) handle(label uint32) funcruntime.Handle {
	if h, ok := p.handles[label]; ok {
		return h
	}
	return funcruntime.InvalidHandle
}

func (p *player) play(ctx context.Context, call *protocol.RuntimeCall, result *protocol.RuntimeResult) error {
	r := p.processes[call.Process].Runtime(p.devices[call.Device])
	switch call := call.Call.(type) {
	case *protocol.RuntimeCall_Instantiate_:
		h, err := p.instantiate(ctx, r, call.Instantiate)
		p.handles[call.Instantiate.Label], result.Handle = h, uint64(h)
		return err
	case *protocol.RuntimeCall_Release:
		if h := p.handle(call.Release); h != funcruntime.InvalidHandle {
			return r.Release(ctx, h)
		}
	case *protocol.RuntimeCall_Inspect:
		result.Body = inspect(r, p.handle(call.Inspect))
	case *protocol.RuntimeCall_Run_:
		p.runs = append(p.runs, p.run(ctx, r, p.handle(call.Run.Label), call.Run, result))
	case *protocol.RuntimeCall_Transfer_:
		return p.transfer(ctx, call.Transfer, result)
	case *protocol.RuntimeCall_Kernel_:
		return computeKernel(ctx, r, call.Kernel, result)
	case *protocol.RuntimeCall_Race_:
		result.Rounds = p.race(ctx, r, call.Race)
	case *protocol.RuntimeCall_IsStateful:
		result.Stateful = r.IsStateful(call.IsStateful)
	case *protocol.RuntimeCall_Describe:
		result.Description = describe(r)
	case *protocol.RuntimeCall_Clone:
		p.processes = append(p.processes, r.Clone().Process())
	case *protocol.RuntimeCall_AddFunction:
		return r.Library().Add(call.AddFunction)
	case *protocol.RuntimeCall_StopWorker:
		p.workers.Stop(int(call.StopWorker))
	}
	return nil
}

func (p *player) instantiate(ctx context.Context, r *funcruntime.Runtime, call *protocol.RuntimeCall_Instantiate) (funcruntime.Handle, error) {
	return r.Instantiate(ctx, call.Function, funcruntime.InstantiateOptions{
		Target: call.Target, Overlay: p.overlays[call.Overlay], StateHandle: call.StateHandle,
	})
}

func inspect(r *funcruntime.Runtime, h funcruntime.Handle) *protocol.RuntimeResult_Body {
	body := r.Body(h)
	if body == nil {
		return nil
	}
	seen := &protocol.RuntimeResult_Body{ArgTypes: body.ArgTypes, RetTypes: body.RetTypes, DebugString: r.DebugString(h)}
	for id := range int32(body.Len()) {
		seen.Nodes = append(seen.Nodes, body.Node(id).Name())
	}
	return seen
}

func describe(r *funcruntime.Runtime) *protocol.RuntimeResult_Description {
	d := &protocol.RuntimeResult_Description{
		Device: r.Device().Name, GraphDefVersion: int32(r.GraphDefVersion()), HasGivenEnv: r.Env().Now().Equal(epoch),
	}
	for _, f := range r.Library().Proto().GetFunction() {
		d.Functions = append(d.Functions, f.GetSignature().GetName())
	}
	return d
}

func (p *player) transfer(ctx context.Context, call *protocol.RuntimeCall_Transfer, result *protocol.RuntimeResult) error {
	key := kernels.Key{From: p.devices[0], To: p.devices[p.script.Devices-1], Name: call.TensorName}
	if call.Value == nil {
		value, err := p.rendezvous.Recv(ctx, key)
		result.Values = payload.TensorProtos([]spec.Tensor{value})
		return err
	}
	value, err := spec.TensorFromProto(call.Value)
	if err != nil {
		return err
	}
	return p.rendezvous.Send(key, value)
}

func computeKernel(ctx context.Context, r *funcruntime.Runtime, call *protocol.RuntimeCall_Kernel, result *protocol.RuntimeResult) error {
	inputs, err := payload.TensorsFromProtos(call.Inputs)
	if err != nil {
		return err
	}
	kernel, err := r.CreateKernel(call.Node)
	if err != nil {
		return err
	}
	for range call.Rounds {
		round, outputs := &protocol.RuntimeResult{}, make([]spec.Tensor, len(kernel.OutputTypes))
		record(round, kernel.Compute(&kernels.Step{Context: ctx}, inputs, outputs))
		round.Values, result.Rounds = payload.TensorProtos(outputs), append(result.Rounds, round)
	}
	return nil
}
