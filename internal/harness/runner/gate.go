package runner

// Whether a failure is old is settled by what the same case did before, wherever that is known.

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
)

// A standing says what a failing case did before.
type standing uint8

const (
	isUnrecorded standing = iota // so it is judged by its cause
	isOld                        // it failed in the same way
	isNew                        // it did not, whatever it resembles
)

func (s *Search) withStanding(ctx context.Context, t trial) trial {
	if t.Status == property.Failed ||
		t.Status == property.Passed && !t.isGuard && s.Record != nil && !s.options.Adaptive {
		t.fingerprint = t.Case.Fingerprint()
	}
	if t.Status == property.Failed {
		t.standing = s.standingOf(ctx, t.Trial)
	}
	if t.Status == property.Unsupported && !t.IsUndeclared() && t.Case != nil && s.passedBefore(ctx, t.Case) {
		t.Status, t.Summary = property.Inconclusive, "a case that used to pass is now refused: "+t.Summary
	}
	return t
}

func (s *Search) passedBefore(ctx context.Context, c *corpus.Case) bool {
	if s.options.Previous != nil {
		ctx, _ = retry.WithLog(ctx) // its crashes are not the subject's
		return s.property.Replay(ctx, s.options.Previous, c).Status == property.Passed
	}
	record := s.options.Ledger.records[s.ID]
	return record != nil && record.Passed[c.Fingerprint()]
}

// standingOf asks the previous build about a failure, or else the record.
func (s *Search) standingOf(ctx context.Context, t triage.Trial) standing {
	if s.options.Previous != nil {
		return s.askPrevious(ctx, t)
	}
	ledger, fingerprint := s.options.Ledger, t.Case.Fingerprint()
	record := ledger.records[t.Property.ID]
	switch {
	case ledger.isReproducer(t, fingerprint):
		return isOld
	case record == nil:
		return isUnrecorded
	case record.Passed[fingerprint]:
		return isNew
	case record.failureOf(fingerprint) == "" || !ledger.showing.hasAll(record.Faults):
		return isUnrecorded
	case record.failureOf(fingerprint).IsLike(t.Kind):
		return isOld
	}
	return isNew
}

// isReproducer reports whether a failure is that of an accepted fault's own case.
func (l *Ledger) isReproducer(t triage.Trial, fingerprint string) bool {
	return l.showing[fingerprint] && slices.ContainsFunc(l.faults, func(f *triage.Finding) bool {
		return f.Property == t.Property.ID && f.Kind.IsLike(t.Kind) && f.Case.Fingerprint() == fingerprint
	})
}

// expecting does not have a crash or hang confirmed that is on record, which would cost
// another process and twice the deadline.
func (l *Ledger) expecting(ctx context.Context, p *property.Property, c *corpus.Case) context.Context {
	record := l.records[p.ID]
	if record == nil || len(record.Failed[fail.Crash])+len(record.Failed[fail.Timeout]) == 0 {
		return ctx
	}
	if record.failureOf(c.Fingerprint()).IsSlow() && l.showing.hasAll(record.Faults) {
		return retry.Waive(ctx)
	}
	return ctx
}
