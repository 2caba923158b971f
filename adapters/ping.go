package adapters

import (
	"context"

	"github.com/tfconform/conform/spec/protocol"
)

// Ping sends a request without a call, to which any response with its id will do.
func (h *Host) Ping(ctx context.Context) error {
	return h.supervise(ctx, &protocol.Request{}, h.opts.Timeout, func(*protocol.Response) error { return nil })
}
