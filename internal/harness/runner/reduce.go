package runner

import (
	"context"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/harness/reducer"
	"github.com/tfconform/conform/oracles"
)

const mostChecks = 3000 // in one reduction

// reduce tries each candidate only once, since a crash or hang costs a process. If the
// result is one, it is then confirmed as any other is. Should that fail, a chance crash
// has misled the reduction, which is made again with every step confirmed.
func (s *Search) reduce(ctx context.Context, failure trial, isFirst bool) (_ trial, checks int) {
	limited, cancel := s.withTimeLimit(ctx, failure)
	defer cancel()
	reduced, checks := s.shrink(retry.Waive(limited), failure, isFirst)
	if !isSlow(reduced.Kind) || reduced.given == failure.given {
		return reduced, checks
	}
	if confirmed := s.check(ctx, reduced.draft, reduced.given); confirmed.failsLike(failure) && ctx.Err() == nil {
		return confirmed, checks
	}
	reduced, more := s.shrink(limited, failure, isFirst)
	return reduced, checks + more
}

// shrink keeps to the failure's signature, wording and traits. If the failure is new,
// it also keeps away from the established findings, into which it could slide.
func (s *Search) shrink(ctx context.Context, failure trial, isFirst bool) (_ trial, checks int) {
	if s.isSmallEnough(failure) || ctx.Err() != nil {
		return failure, 0
	}
	before := failure.standing
	keepsAway, nodes := s.keepingAway(failure, isFirst), failure.checked.Nodes()
	// Edits of several kinds often give one case, which need be checked only once.
	passed := map[string]bool{}
	prepare := func(draft oracles.Draft) (func() trial, bool) {
		c, decided := draft.Case()
		// Where patterns are coarse, a feature that is taken on may well be another fault's.
		if !decided || !s.property.Detailed && oracles.FeaturesOf(c)&s.property.Telling&^failure.features != 0 || !keepsAway(c) {
			return nil, false
		}
		fingerprint := c.Fingerprint()
		run := func() trial {
			t := s.check(ctx, draft, c)
			t.fingerprint, t.standing = fingerprint, before
			// What the previous build fails too is another fault.
			if s.options.Previous != nil && t.Status == oracles.Failed {
				t.standing = s.askPrevious(ctx, t)
			}
			return t
		}
		return run, !passed[fingerprint]
	}
	var spent cost
	judge := func(t trial) (failed, stop bool) {
		// With one job, a case that has passed would not have been checked again.
		if passed[t.fingerprint] || ctx.Err() != nil {
			return false, ctx.Err() != nil
		}
		if !t.IsUndeclared() {
			checks++
		}
		if failed = t.failsLike(failure) && t.standing != isOld; !failed {
			passed[t.fingerprint] = true
		} else if size := t.checked.Nodes(); size <= nodes {
			failure, nodes = t, size
		}
		spent += costOf(t.Outcome)
		return failed, checks >= mostChecks || spent >= 2*patience || s.isSmallEnough(failure)
	}
	jobs := s.options.Jobs
	if isSlow(failure.Kind) {
		jobs = 1
		if run, ok := prepare(s.guessMinimum(failure)); ok && failure.Shown == nil {
			if _, stop := judge(run()); stop {
				return failure, checks
			}
		}
	}
	reducer.ReduceAhead(failure.draft, jobs, prepare, judge)
	return failure, checks
}

// withTimeLimit bounds a reduction that begins now. One crash or hang may take only a
// share of the time that is left, or it would starve every other search.
func (s *Search) withTimeLimit(ctx context.Context, failure trial) (context.Context, context.CancelFunc) {
	// overtime is how long past the deadline failures are still reduced.
	const overtime, shares, leastShare = 10 * time.Second, 6, 15 * time.Second
	if s.options.Deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	left := time.Until(s.options.Deadline)
	limit := left + overtime
	if isSlow(failure.Kind) {
		limit = min(limit, max(leastShare, left/shares))
	}
	return context.WithTimeout(ctx, limit)
}

// isSmallEnough ends the reduction of a crash or hang of a process early, since each
// further step costs a start and could only shorten the graph's values.
func (s *Search) isSmallEnough(t trial) bool {
	const nodes = 4
	return s.subject.Supervised && isSlow(t.Kind) && len(t.checked.Fetches) > 0 && t.checked.Nodes() <= nodes
}

func (t trial) failsLike(other trial) bool {
	return t.Status == oracles.Failed && (t.Signature == other.Signature || isSlow(t.Kind) && isSlow(other.Kind)) &&
		t.Wording == other.Wording && isSubset(t.Traits, other.Traits)
}

// keepingAway returns a test that refuses the cases that an established finding would
// explain, unless it differs from the failure only by what reducing leaves over.
func (s *Search) keepingAway(failure trial, isFirst bool) func(*corpus.Case) bool {
	own := failure.group()
	others := slices.DeleteFunc(s.steady(isUnrecorded), func(f *Finding) bool {
		switch {
		case failure.standing == isNew && f.Known != "":
			return f.explains(own) // a regression is never the accepted fault
		case !isFirst || !f.failsLike(own):
			return true
		case s.hangsOnLeftovers(f):
			return false
		}
		// Keeping away from a known fault would make a new one of each case that leads to it,
		// however often the file is rewritten. The same words of an error are proof enough.
		return f.Known != "" || f.Wording != "" || f.explains(s.withLeftovers(own))
	})
	return func(c *corpus.Case) bool {
		if len(others) == 0 {
			return true
		}
		group := groupOf(failure.Outcome, c, s.property.PatternOf(c))
		return !slices.ContainsFunc(others, func(f *Finding) bool { return f.explains(group) })
	}
}

// guessMinimum reduces a case by its looks alone, keeping its cause and its telling
// features. If the result still fails, that saves many slow checks.
func (s *Search) guessMinimum(failure trial) oracles.Draft {
	telling := func(c *corpus.Case) oracles.Features { return oracles.FeaturesOf(c) & s.property.Telling }
	nodes, features := failure.checked.Nodes(), telling(failure.checked)
	return reducer.Reduce(failure.draft, func(draft oracles.Draft) (looksAlike, stop bool) {
		c, decided := draft.Case()
		return decided && c.Nodes() <= nodes && c.Cause == failure.checked.Cause && features&^telling(c) == 0, false
	})
}
