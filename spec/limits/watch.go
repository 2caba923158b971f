package limits

import (
	"sync"
	"sync/atomic"
)

// lastPassed is the latest refusal by a limit that was below its default.
var lastPassed atomic.Pointer[passedError]

// listeners holds, as keys, the functions of OnPassed. They are no channels, which could
// not be shared with a test that runs under testing/synctest.
var listeners sync.Map

func tellWatches(refusal passedError) {
	lastPassed.Store(&refusal)
	for listener := range listeners.Range {
		(*listener.(*func()))()
	}
}

// OnPassed calls f whenever a limit that is below its default refuses something, until stop is called.
func OnPassed(f func()) (stop func()) {
	listeners.Store(&f, nil)
	return func() { listeners.Delete(&f) }
}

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
