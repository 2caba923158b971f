// Package retry decides whether a crash or a hang is the fault of the request that met it.
package retry

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tfconform/conform/spec"
)

// A Judge tells the hangs of one implementation from stalls of the machine. It does so with a
// control: a request that was once answered quickly, and that a stalled machine does not answer.
type Judge struct {
	control atomic.Pointer[Control]
	stalls  atomic.Int32 // in a row
}

// A Control repeats a request for its timing alone.
type Control func(ctx context.Context, timeout time.Duration) error

// A Request is what a Judge has attempted.
type Request struct {
	Timeout time.Duration
	// Attempt makes one attempt. All but the first should get a fresh process, where there are any.
	Attempt func(timeout time.Duration, isFirst bool) error
	// AsControl, if set, returns the request in a form that outlasts its caller.
	AsControl func() Control
	// RetriesCrash says that a crash leaves nothing behind, so that another attempt means something.
	RetriesCrash bool
}

// mostStalls is how many attempts in a row a stalled machine may spoil before requests stop waiting for it.
const mostStalls = 8

var errStalled = fmt.Errorf("%w: the machine is stalled: a request that was quick before gets no answer either",
	spec.ErrAdapter)

// Do returns a crash or a hang only if it comes twice, the second time under twice the deadline.
// A hang does not count while the control hangs too. A crash that does not repeat goes to the
// context's Log.
func (j *Judge) Do(ctx context.Context, r Request) error {
	if IsHurried(ctx) {
		const fraction = 10
		return r.Attempt(r.Timeout/fraction, true)
	}
	start := time.Now()
	err := r.Attempt(r.Timeout, true)
	if err == nil && r.AsControl != nil && j.control.Load() == nil && time.Since(start) < r.Timeout/4 {
		j.control.Store(new(r.AsControl()))
	}
	if IsWaived(ctx) {
		return err
	}
	var first error
	for r.isInDoubt(err) {
		switch {
		case errors.Is(err, spec.ErrTimeout) && j.isStalled(ctx, r.Timeout):
			if j.stalls.Add(1) >= mostStalls {
				return errStalled
			}
		case first != nil:
			return err
		default:
			first = err
		}
		err = r.Attempt(2*r.Timeout, false)
	}
	j.stalls.Store(0)
	if errors.Is(first, spec.ErrCrash) {
		logCrash(ctx, first)
	}
	return err
}

func (r Request) isInDoubt(err error) bool {
	return errors.Is(err, spec.ErrTimeout) || r.RetriesCrash && errors.Is(err, spec.ErrCrash)
}

func (j *Judge) isStalled(ctx context.Context, timeout time.Duration) bool {
	control := j.control.Load()
	if control == nil {
		return false
	}
	// A process that cannot even be started is the adapter's fault.
	err := (*control)(ctx, timeout)
	return errors.Is(err, spec.ErrTimeout) || errors.Is(err, spec.ErrAdapter)
}
