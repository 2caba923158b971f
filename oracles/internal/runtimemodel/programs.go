package runtimemodel

import (
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// AnswerLibraries returns the trace of a script whose runs give these results, by the number of their library.
func AnswerLibraries(script *protocol.RuntimeScript, results [][]spec.Tensor) *protocol.RuntimeTrace {
	m, trace := newModel(script), &protocol.RuntimeTrace{}
	for _, c := range script.Calls {
		run := c.GetRun()
		if run == nil {
			trace.Results = append(trace.Results, m.answer(c))
			continue
		}
		values := payload.TensorProtos(results[m.labels[run.Label].overlay])
		trace.Results = append(trace.Results, &result{Callbacks: 1, Values: values})
	}
	return trace
}
