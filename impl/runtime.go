package impl

import (
	"context"

	"github.com/tfconform/conform/impl/internal/runtimescript"
	"github.com/tfconform/conform/spec/protocol"
)

// PlayRuntime implements spec.FunctionRuntime.
func (Reference) PlayRuntime(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return runtimescript.Play(ctx, script, nil)
}
