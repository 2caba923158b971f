package limits

import (
	"fmt"
	"sync/atomic"
)

// lastPassed is the latest refusal by a limit that was below its default.
var lastPassed atomic.Pointer[passedError]

// A Watch tells whether a lowered limit has refused anything in the process since it was made,
// wherever that error went.
type Watch struct{ before *passedError }

// NewWatch starts to watch.
func NewWatch() Watch { return Watch{lastPassed.Load()} }

// Passed returns the latest ErrPassed of a limit that was below its default, or nil.
func (w Watch) Passed() error {
	if latest := lastPassed.Load(); latest != w.before {
		return *latest
	}
	return nil
}

// CheckRoomForCases returns an ErrPassed if Elements is too low to generate cases. The
// generators compute with tensors, and have no way to fail.
func CheckRoomForCases() error {
	const needed = 4096
	if err := Elements.Check(needed); err != nil {
		return fmt.Errorf("%w; generated cases need %d", err, needed)
	}
	return nil
}
