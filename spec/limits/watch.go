package limits

import (
	"context"
	"fmt"
	"sync/atomic"
)

// A period lasts until a limit that is below its default refuses something.
type period struct {
	ctx context.Context // its cause is that refusal
	end context.CancelCauseFunc
}

var currentPeriod atomic.Pointer[period]

func init() { currentPeriod.Store(newPeriod()) }

func newPeriod() *period {
	ctx, end := context.WithCancelCause(context.Background())
	return &period{ctx, end}
}

// tellWatches ends the current period.
func tellWatches(refusal error) {
	// It ends before it is replaced, so that whoever has met a refusal finds their watch told.
	current := currentPeriod.Load()
	current.end(refusal)
	currentPeriod.CompareAndSwap(current, newPeriod())
}

// A Watch tells whether a lowered limit has refused anything in the process since it was made,
// wherever that error went.
type Watch struct{ period *period }

// NewWatch starts to watch.
func NewWatch() Watch { return Watch{currentPeriod.Load()} }

// Passed returns the first ErrPassed of a limit that was below its default, or nil.
func (w Watch) Passed() error { return context.Cause(w.period.ctx) }

// AfterPassed calls f in a goroutine of its own once Passed has an error, unless stop is called first.
func (w Watch) AfterPassed(f func()) (stop func() bool) { return context.AfterFunc(w.period.ctx, f) }

// CheckRoomForCases returns an ErrPassed if Elements is too low to generate cases. The
// generators compute with tensors, and have no way to fail.
func CheckRoomForCases() error {
	const needed = 4096
	if err := Elements.Check(needed); err != nil {
		return fmt.Errorf("%w; generated cases need %d", err, needed)
	}
	return nil
}
