package runner

// Whether a failure shows every time, after earlier requests, or by chance.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles"
)

const (
	// remembered is how many of the cases before a failure may be replayed to repeat it.
	remembered = 32
	// steadyReplays is how often in a row a case must fail for its fault to count as steady.
	steadyReplays = 8
	// rateReplays is how many replays measure the rate of an intermittent fault.
	rateReplays = 200
)

// A rechecker replays one reduced failure, in fresh instances if the subject can restart.
type rechecker struct {
	*Search
	ctx     context.Context
	reduced trial
	trouble error
}

// failures replays the case so many times in one instance, after the earlier ones.
func (r *rechecker) failures(times int, earlier []*corpus.Case) (count int) {
	subject := r.subject
	if subject.CanRestart() {
		fresh, release, err := subject.Fresh(r.ctx)
		if err != nil {
			r.trouble = errors.Join(r.trouble, err)
			return 0
		}
		defer release()
		subject = fresh
	}
	c := *r.reduced.given
	c.Earlier = earlier
	for range times {
		if (trial{Outcome: r.property.Replay(r.ctx, subject, &c)}).failsLike(r.reduced) {
			count++
		}
	}
	return count
}

func (r *rechecker) repeatsAfter(earlier []*corpus.Case) bool { return r.failures(1, earlier) == 1 }

// recheck reports whether a finding shows again. If it does so only after other cases, the
// fewest that it needs become part of it. If it does so by chance, it gets its Rate.
func (s *Search) recheck(ctx context.Context, f *Finding, original, reduced trial) bool {
	// A crash or hang has been repeated already.
	if isSlow(f.Kind) || ctx.Err() != nil {
		return true
	}
	r := &rechecker{Search: s, ctx: ctx, reduced: reduced}
	if r.failures(steadyReplays, nil) == steadyReplays || ctx.Err() != nil {
		return true
	}
	if earlier := r.neededBefore(original); earlier != nil {
		f.keepEarlier(earlier)
		return true
	}
	f.Rate = float64(r.failures(rateReplays, nil)) / rateReplays
	switch {
	case r.trouble != nil:
		s.Reason = "a failure could not be checked again: " + r.trouble.Error()
	case f.Rate == 0:
		s.Reason = "a failure did not repeat: " + f.Summary
	default:
		f.Summary += fmt.Sprintf("; it is intermittent, and fails %.3g%% of %d replays", 100*f.Rate, rateReplays)
		return true
	}
	return false
}

// neededBefore returns the fewest earlier cases after which the failure shows each time, or nil.
func (r *rechecker) neededBefore(original trial) []*corpus.Case {
	earlier := append(r.casesBefore(original.position), original.given, r.reduced.given)
	if !r.repeatsAfter(earlier) {
		return nil
	}
	for len(earlier) > 1 {
		halves := slices.Collect(slices.Chunk(earlier, (len(earlier)+1)/2))
		at := slices.IndexFunc([][]*corpus.Case{halves[1], halves[0]}, r.repeatsAfter)
		if at < 0 {
			break
		}
		earlier = halves[1-at]
	}
	// A fault that comes by chance could have led all that way.
	if !r.repeatsAfter(earlier) || r.failures(steadyReplays, earlier) < steadyReplays {
		return nil
	}
	return earlier
}

func (f *Finding) keepEarlier(earlier []*corpus.Case) {
	for _, c := range earlier {
		f.Case.Earlier = append(f.Case.Earlier, &corpus.Case{
			Property: f.Case.Property, Run: c.Run, Want: c.Want, Bounds: c.Bounds, Error: c.Error, Exact: c.Exact,
			Mismatching: c.Mismatching, Messages: c.Messages,
		})
	}
	f.Summary += ", but only after earlier requests"
}

// casesBefore returns cases like those that the subject got before a position.
func (s *Search) casesBefore(position int) (cases []*corpus.Case) {
	for before := max(0, position-remembered); before < position; before++ {
		draft, _ := s.draw(before, 0)
		if c, decided := draft.Case(); decided {
			cases = append(cases, c)
		}
	}
	return cases
}

// intermittentCause returns the intermittent fault that a failure belongs to, or nil. The
// evidence is that the same case also passes.
func (s *Search) intermittentCause(ctx context.Context, t trial) *Finding {
	all := s.established(isUnrecorded)
	at := slices.IndexFunc(all, func(f *Finding) bool { return f.Rate > 0 && f.Kind == t.Kind })
	if at < 0 {
		return nil
	}
	const tries = 4 * steadyReplays // a large case may meet the fault many times over
	for range tries {
		if s.property.Replay(ctx, s.subject, t.given).Status == oracles.Passed {
			return all[at]
		}
	}
	return nil
}
