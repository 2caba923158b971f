//go:build unix

package testenv

import (
	"syscall"
	"testing"
	"time"
)

// CPUTime returns what this process has used so far, and what its children that have ended did.
func CPUTime(t testing.TB) (own, children time.Duration) {
	t.Helper()
	of := func(who int) time.Duration {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			t.Fatal(err)
		}
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return of(syscall.RUSAGE_SELF), of(syscall.RUSAGE_CHILDREN)
}
