package spec

import (
	"context"

	"github.com/tfconform/conform/spec/protocol"
)

// A FunctionRuntime instantiates and runs functions on the devices of a process.
type FunctionRuntime interface {
	// PlayRuntime makes the calls of a script without workers, and returns a result
	// for each. A call's failure belongs in its result, not in the error.
	PlayRuntime(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error)
}

// A DistributedRuntime also reaches the devices of workers.
type DistributedRuntime interface {
	// PlayDistributed is PlayRuntime for a script with workers, which it starts and stops.
	PlayDistributed(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error)
}
