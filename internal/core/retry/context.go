package retry

import (
	"context"
	"slices"
	"sync"
)

type waiverKey struct{}

// Waive returns a context under which a crash or hang is reported at its first
// occurrence. It may then be the work of an earlier request or of a busy machine.
func Waive(ctx context.Context) context.Context { return context.WithValue(ctx, waiverKey{}, true) }

// IsWaived reports whether ctx comes from Waive.
func IsWaived(ctx context.Context) bool { return ctx.Value(waiverKey{}) != nil }

type hurryKey struct{}

// Hurry is Waive with a fraction of the deadline, for a search among requests that mostly hang.
func Hurry(ctx context.Context) context.Context {
	return context.WithValue(Waive(ctx), hurryKey{}, true)
}

// IsHurried reports whether ctx comes from Hurry.
func IsHurried(ctx context.Context) bool { return ctx.Value(hurryKey{}) != nil }

// A Log holds the crashes that a second attempt has kept from their callers.
type Log struct {
	mutex   sync.Mutex
	crashes []error
}

type logKey struct{}

// WithLog returns a context under which such crashes are kept.
func WithLog(ctx context.Context) (context.Context, *Log) {
	log := &Log{}
	return context.WithValue(ctx, logKey{}, log), log
}

// Crashes returns what the log holds.
func (l *Log) Crashes() []error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return slices.Clone(l.crashes)
}

func logCrash(ctx context.Context, crash error) {
	log, ok := ctx.Value(logKey{}).(*Log)
	if !ok {
		return
	}
	log.mutex.Lock()
	defer log.mutex.Unlock()
	log.crashes = append(log.crashes, crash)
}
