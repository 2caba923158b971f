package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfconform/conform/internal/retry"
	"github.com/tfconform/conform/internal/shell"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// supervise sends a request and hands the response to accept. A death or a hang
// may be the work of an earlier request or of a busy machine, so it counts only
// if it repeats in a fresh process that has more time.
func (h *Host) supervise(ctx context.Context, request *protocol.Request, timeout time.Duration, accept func(*protocol.Response) error) error {
	attempt := func(acquire func(context.Context) (*process, error), timeout time.Duration) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		p, err := acquire(ctx)
		if err != nil {
			return err
		}
		response, err := p.exchange(ctx, request, timeout)
		if err == nil {
			err = accept(response)
		}
		if errors.Is(err, spec.ErrAdapter) {
			p.kill(err)
		}
		h.pool.release(p)
		return err
	}

	first := attempt(h.pool.acquire, timeout)
	if !diedOrHung(first) || retry.IsWaived(ctx) {
		return first
	}
	second := attempt(h.pool.acquireFresh, 2*timeout)
	if !diedOrHung(second) && !errors.Is(second, spec.ErrAdapter) && ctx.Err() == nil {
		h.warnFlaky.Do(func() {
			h.warnf("a request failed and was then answered by a fresh process; only the first such failure is shown: %v", first)
		})
	}
	return second
}

func diedOrHung(err error) bool {
	return errors.Is(err, spec.ErrCrash) || errors.Is(err, spec.ErrTimeout)
}

func (h *Host) warnf(format string, args ...any) {
	fmt.Fprintln(h.opts.Log, "warning:", shell.Printable(h.description.Name+": "+fmt.Sprintf(format, args...)))
}
