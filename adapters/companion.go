package adapters

import (
	"context"
	"slices"
	"sync"

	"github.com/tfconform/conform/spec"
)

// A Companion is a second program that serves some capabilities of an
// implementation. It is started when one of them is first used.
type Companion struct {
	Argv         []string
	Capabilities []spec.Capability
}

// A companionHost is the host of a Companion, once there is one.
type companionHost struct {
	mutex sync.Mutex
	host  *Host
	err   error // why there will be none
}

// serving returns the host that answers for a capability.
func (h *Host) serving(ctx context.Context, capability spec.Capability) (*Host, error) {
	if !slices.Contains(h.opts.Companion.Capabilities, capability) {
		return h, nil
	}
	c := &h.companion
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.host != nil || c.err != nil {
		return c.host, c.err
	}
	opts := h.opts
	opts.Companion = Companion{}
	starting, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.pool.open, cancel)()
	if c.host, c.err = Start(starting, h.opts.Companion.Argv, opts); c.err != nil && ctx.Err() != nil {
		c.err = nil // the next caller may have time
		return nil, ctx.Err()
	}
	return c.host, c.err
}

func (c *companionHost) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.host != nil {
		c.host.pool.close()
	}
	c.host, c.err = nil, errClosed
}
