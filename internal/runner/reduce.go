package runner

import (
	"context"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/reducer"
	"github.com/tfconform/conform/oracles"
)

const mostChecks = 3000 // in one reduction

// reduce keeps to the failure's signature, wording and traits. If the failure is new,
// it also keeps away from the established findings, into which it could slide.
func (s *Search) reduce(ctx context.Context, failure trial, isNew bool) (_ trial, checks int) {
	keepsAway, features := s.keepingAway(failure, isNew), failure.features
	// Edits of several kinds often give one case, which need be checked only once.
	passed := map[string]bool{}
	prepare := func(draft oracles.Draft) (func() trial, bool) {
		c, decided := draft.Case()
		// Where patterns are coarse, a feature that is taken on may well be another fault's.
		if !decided || !s.property.Detailed && oracles.FeaturesOf(c)&s.property.Telling&^features != 0 || !keepsAway(c) || passed[c.Fingerprint()] {
			return nil, false
		}
		return func() trial { return s.check(ctx, draft, c) }, true
	}
	var spent cost
	isTooLong := s.timeLimit(failure)
	judge := func(t trial) (failed, stop bool) {
		// With one job, this case would not have been checked.
		if passed[t.given.Fingerprint()] {
			return false, false
		}
		if !t.IsUndeclared() {
			checks++
		}
		switch failed = t.failsLike(failure); {
		case !failed:
			passed[t.given.Fingerprint()] = true
		case t.checked.Nodes() <= failure.checked.Nodes():
			failure, features = t, t.features
		}
		spent += costOf(t.Outcome)
		return failed, checks >= mostChecks || spent >= 2*patience || ctx.Err() != nil || isTooLong() || s.isSmallEnough(failure)
	}
	if s.isSmallEnough(failure) {
		return failure, 0
	}
	jobs := s.options.Jobs
	if isSlow(failure.Kind) {
		jobs = 1
		if run, ok := prepare(s.guessMinimum(failure)); ok && failure.Shown == nil {
			judge(run())
		}
	}
	reducer.ReduceAhead(failure.draft, jobs, prepare, judge)
	return failure, checks
}

// timeLimit returns a test for the end of a reduction that begins now. One crash or hang
// may take only a share of the time that is left, or it would starve every other search.
func (s *Search) timeLimit(failure trial) func() bool {
	const shares = 6
	end := time.Now().Add(max(overtime, time.Until(s.options.Deadline)/shares))
	return func() bool {
		return s.isLate(overtime) || isSlow(failure.Kind) && !s.options.Deadline.IsZero() && time.Now().After(end)
	}
}

// isSmallEnough ends the reduction of a crash or hang of a process early, since each
// further step costs two starts and could only shorten the graph's values.
func (s *Search) isSmallEnough(t trial) bool {
	const nodes = 4
	return s.subject.Supervised && isSlow(t.Kind) && len(t.checked.Fetches) > 0 && t.checked.Nodes() <= nodes
}

func (t trial) failsLike(other trial) bool {
	// What eats memory without end may die or time out, whichever comes first.
	return t.Status == oracles.Failed && (t.Signature == other.Signature || isSlow(t.Kind) && isSlow(other.Kind)) &&
		t.Wording == other.Wording && isSubset(t.Traits, other.Traits)
}

// keepingAway returns a test that refuses the cases that an established finding would
// explain, unless it differs from the failure only by what reducing leaves over.
func (s *Search) keepingAway(failure trial, isNew bool) func(*corpus.Case) bool {
	own := groupOf(failure.Outcome, failure.checked, s.property.PatternOf(failure.checked))
	others := slices.DeleteFunc(s.established(), func(f *Finding) bool {
		switch {
		case !isNew || !f.failsLike(own):
			return true
		case s.hangsOnLeftovers(f):
			return false
		}
		// Keeping away from a known fault would make a new one of each case that leads to it,
		// however often the file is rewritten. The same words of an error are proof enough.
		return f.Known != "" || f.Wording != "" || isSubset(f.Features, slices.Concat(own.Features, s.property.Leftovers()))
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
	return reducer.Reduce(failure.draft, func(draft oracles.Draft) (looksAlike, stop bool) {
		c, decided := draft.Case()
		return decided && c.Nodes() <= failure.checked.Nodes() && c.Cause == failure.checked.Cause && telling(failure.checked)&^telling(c) == 0, false
	})
}
