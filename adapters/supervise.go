package adapters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// supervise sends a request and hands the response to accept. A death or a hang may be
// the work of an earlier request or of a busy machine, so a retry.Judge decides on it.
func (h *Host) supervise(
	ctx context.Context, request *protocol.Request, timeout time.Duration, accept func(*protocol.Response) error,
) error {
	var first error
	judged := retry.Request{Timeout: timeout, RetriesCrash: true}
	judged.Attempt = func(timeout time.Duration, isFirst bool) error {
		if !isFirst {
			return h.send(ctx, h.pool.acquireFresh, request, timeout, accept)
		}
		first = h.send(ctx, h.pool.acquire, request, timeout, accept)
		return first
	}
	// An adapter may answer pings while its implementation gets no time.
	if request.GetCall() != nil {
		judged.AsControl = func() retry.Control { return h.controlOf(proto.CloneOf(request)) }
	}
	err := h.judge.Do(ctx, judged)
	if diedOrHung(first) && !diedOrHung(err) && !errors.Is(err, spec.ErrAdapter) && ctx.Err() == nil {
		h.warnFlaky.Do(func() {
			h.warnf("a request failed and was then answered by a fresh process; only the first such failure is shown: %v", first)
		})
	}
	return err
}

func (h *Host) controlOf(request *protocol.Request) retry.Control {
	return func(ctx context.Context, timeout time.Duration) error {
		ignore := func(*protocol.Response) error { return nil }
		return h.send(ctx, h.pool.acquire, proto.CloneOf(request), timeout, ignore)
	}
}

// send makes one attempt.
func (h *Host) send(
	ctx context.Context, acquire func(context.Context) (*process, error),
	request *protocol.Request, timeout time.Duration, accept func(*protocol.Response) error,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	p, err := acquire(ctx)
	if err != nil {
		return err
	}
	defer h.pool.release(p)
	response, err := p.exchange(ctx, request, timeout)
	if err == nil {
		err = accept(response)
	}
	if errors.Is(err, spec.ErrAdapter) {
		p.kill(err)
	}
	return err
}

func diedOrHung(err error) bool {
	return errors.Is(err, spec.ErrCrash) || errors.Is(err, spec.ErrTimeout)
}

func (h *Host) warnf(format string, args ...any) {
	fmt.Fprintln(h.opts.Log, "warning:", shell.Printable(h.description.Name+": "+fmt.Sprintf(format, args...)))
}
