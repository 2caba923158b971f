package adapters

import (
	"context"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// PlayRuntime implements spec.FunctionRuntime.
func (h *Host) PlayRuntime(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return call(ctx, h, spec.Running, &protocol.Request{Call: &protocol.Request_Runtime{Runtime: script}}, traceOf(script))
}

// PlayDistributed implements spec.DistributedRuntime.
func (h *Host) PlayDistributed(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return call(ctx, h, spec.Distributing, &protocol.Request{Call: &protocol.Request_Distributed{Distributed: script}}, traceOf(script))
}

func traceOf(script *protocol.RuntimeScript) func(*protocol.Response_RuntimeTrace) (*protocol.RuntimeTrace, error) {
	return func(r *protocol.Response_RuntimeTrace) (*protocol.RuntimeTrace, error) {
		if got, want := len(r.RuntimeTrace.GetResults()), len(script.GetCalls()); got != want {
			return nil, faultf("got %d results for %d calls", got, want)
		}
		return r.RuntimeTrace, nil
	}
}

// playRuntime answers with the method play of a runtime of either kind.
func playRuntime[Runtime any](
	ctx context.Context, s server, needs spec.Capability, script *protocol.RuntimeScript,
	play func(Runtime, context.Context, *protocol.RuntimeScript) (*protocol.RuntimeTrace, error),
) (*protocol.Response, error) {
	result := &protocol.Response_RuntimeTrace{}
	return &protocol.Response{Result: result}, using(s, needs, func(r Runtime) (err error) {
		result.RuntimeTrace, err = play(r, ctx, script)
		return err
	})
}
