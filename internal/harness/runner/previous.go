package runner

// What the previous build says of a failure.

import (
	"context"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

func (s *Search) askPrevious(ctx context.Context, t triage.Trial) standing {
	ctx, _ = retry.WithLog(ctx) // its crashes are not the subject's
	before := t.Property.Replay(ctx, s.options.Previous, t.Case)
	if before.Kind != t.Kind || !(triage.Trial{Outcome: before}).FailsLike(t) {
		return isNew
	}
	if t.Kind != fail.Wrong || before.Message() == t.Message() {
		return isOld
	}
	// Another wrong value is another fault, unless the old one gives a new value each time.
	again := t.Property.Replay(ctx, s.options.Previous, t.Case)
	if again.Message() != before.Message() {
		return isOld
	}
	return isNew
}

// previousReason takes the place of a known fault's reason.
const previousReason = "the previous build fails it too"

// ExcuseIfOld accepts a finding of p if the previous build, which may be nil, fails its case c alike.
func ExcuseIfOld(
	ctx context.Context, previous *property.Subject, p *property.Property, f *triage.Finding, c *corpus.Case,
) {
	if f.Known == previousReason {
		f.Known = ""
	}
	if previous == nil || !f.CheckedBy(p).Reproduces(c) || oracles.CanReplay(c) != nil {
		return
	}
	ctx, _ = retry.WithLog(ctx) // its crashes are not the subject's
	before := insist(ctx, f.CheckedBy(p), previous, c, f.Rate)
	isAlike := before.Status == property.Failed && before.Kind == f.Kind
	if isAlike && (f.Rate > 0 || len(c.Earlier) > 0 || f.Kind.IsSlow() || before.Summary == f.Summary) {
		f.Known = previousReason
	}
}
