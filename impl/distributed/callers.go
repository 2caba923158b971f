package distributed

import (
	"context"
	"math/rand/v2"
	"sync"

	"google.golang.org/grpc/stats"

	"github.com/tfconform/conform/impl/funcruntime"
)

// callers ties each instantiation to the connection that asked for it, and frees it when that
// ends. It is a stats.Handler because gRPC tells of connections in no other way.
type callers struct {
	mutex sync.Mutex
	// owned has an entry for each open connection, under a random number that its handles carry.
	owned map[uint64]map[funcruntime.Handle]*funcruntime.Runtime
}

type incarnationKey struct{}

// incarnationOf returns the number of the connection that ctx belongs to.
func incarnationOf(ctx context.Context) uint64 { return ctx.Value(incarnationKey{}).(uint64) }

// TagConn implements stats.Handler.
func (c *callers) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	incarnation := rand.Uint64()
	c.owned[incarnation] = map[funcruntime.Handle]*funcruntime.Runtime{}
	return context.WithValue(ctx, incarnationKey{}, incarnation)
}

// HandleConn implements stats.Handler.
func (c *callers) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, hasEnded := event.(*stats.ConnEnd); !hasEnded {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for h, r := range c.owned[incarnationOf(ctx)] {
		_ = r.Release(ctx, h) // fails only if it is released already
	}
	delete(c.owned, incarnationOf(ctx))
}

// TagRPC implements stats.Handler.
func (*callers) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

// HandleRPC implements stats.Handler.
func (*callers) HandleRPC(context.Context, stats.RPCStats) {}

// adopt gives h to the caller of ctx, and reports whether that is still there.
func (c *callers) adopt(ctx context.Context, r *funcruntime.Runtime, h funcruntime.Handle) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	owned := c.owned[incarnationOf(ctx)]
	if owned == nil || ctx.Err() != nil {
		return false
	}
	owned[h] = r
	return true
}

func (c *callers) forget(incarnation uint64, h funcruntime.Handle) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.owned[incarnation], h)
}

func (c *callers) isConnected(incarnation uint64) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.owned[incarnation] != nil
}
