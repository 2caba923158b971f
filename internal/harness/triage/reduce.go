package triage

import (
	"context"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/harness/reducer"
	"github.com/tfconform/conform/oracles/property"
)

const (
	mostChecks       = 3000 // in one reduction
	hurriedHang Cost = 4
)

// Reduce returns the smallest case that it finds to fail alike, and how many checks that took.
func (t *Triage) Reduce(ctx context.Context, failure Trial) (_ Trial, checks int) {
	in := &inquiry{Triage: t, Inquiry: Inquiry{Trial: failure}, ctx: ctx}
	reduced := in.reduce(failure)
	return reduced, in.checks
}

// reduce tries each candidate only once, since a crash or hang costs a process, and waits less for a hang.
// If the result is one, it is then confirmed as any other is. Should that fail, a chance crash
// has misled the reduction, which is made again with every step confirmed.
func (in *inquiry) reduce(failure Trial) Trial {
	if failure.Draft == nil {
		return failure
	}
	limited, cancel := in.withTimeLimit(failure)
	defer cancel()
	hasty := retry.Waive(limited)
	if failure.Kind == fail.Timeout {
		hasty = retry.Hurry(limited)
	}
	reduced := in.shrink(hasty, failure)
	if !reduced.Kind.IsSlow() || reduced.Case == failure.Case {
		return reduced
	}
	confirmed := in.check(in.ctx, reduced.Property, reduced.Draft, reduced.Case)
	if confirmed.FailsLike(failure) && in.ctx.Err() == nil {
		return confirmed
	}
	return in.shrink(limited, failure)
}

// A reduction keeps the smallest case so far that fails as the first did.
type reduction struct {
	*inquiry
	ctx  context.Context
	best Trial
	// shunned are the sites of findings that the first case lacks, and into which it could slide.
	shunned []string
	// passed holds fingerprints, since edits of several kinds often give one case.
	passed    map[string]bool
	spent     Cost
	lastCheck int
	isOver    bool
}

// shrink edits the case in the generator's terms, and then its graph node by node.
func (in *inquiry) shrink(ctx context.Context, failure Trial) Trial {
	r := &reduction{inquiry: in, ctx: ctx, best: failure, passed: map[string]bool{}, lastCheck: in.checks + mostChecks}
	for _, f := range in.findings {
		for _, cause := range f.Causes {
			if in.mayExplain(cause, failure.Outcome) && !property.HasSite(failure.Case, cause.Site) {
				r.shunned = append(r.shunned, cause.Site)
			}
		}
	}
	r.isOver = r.isSmallEnough()
	if failure.Kind.IsSlow() && failure.Shown == nil && !r.isOver {
		if check, ok := r.prepare(failure.Property, guessMinimum(failure)); ok {
			r.judge(check())
		}
	}
	r.goOnFrom(r.best)
	// A case that no generator has made is a user's own, and takes only the edits of its draft.
	if graph, isGraph := r.best.asGraph(); isGraph && failure.Property.Drafts != nil {
		r.goOnFrom(graph)
	}
	return r.best
}

func (r *reduction) goOnFrom(start Trial) {
	jobs := r.Jobs
	if start.Kind.IsSlow() {
		jobs = 1
	}
	prepare := func(draft property.Draft) (func() candidate, bool) { return r.prepare(start.Property, draft) }
	if !r.isOver && r.ctx.Err() == nil {
		reducer.ReduceAhead(start.Draft, jobs, prepare, r.judge)
	}
}

type candidate struct {
	Trial
	fingerprint string
	isOld       bool
}

func (r *reduction) prepare(p *property.Property, draft property.Draft) (check func() candidate, ok bool) {
	c, decided := draft.Case()
	if !decided || slices.ContainsFunc(r.shunned, func(site string) bool { return property.HasSite(c, site) }) {
		return nil, false
	}
	fingerprint := c.Fingerprint()
	return func() candidate {
		t := r.check(r.ctx, p, draft, c)
		return candidate{t, fingerprint, t.Status == property.Failed && r.IsOld != nil && r.IsOld(r.ctx, t)}
	}, !r.passed[fingerprint]
}

func (r *reduction) judge(c candidate) (failed, stop bool) {
	// With one job, a case that has passed would not have been checked again.
	if r.passed[c.fingerprint] || r.ctx.Err() != nil {
		return false, r.ctx.Err() != nil
	}
	if !c.IsUndeclared() {
		r.checks++
	}
	failed = c.FailsLike(r.best) && !c.isOld
	if !failed {
		r.passed[c.fingerprint] = true
	} else if c.shown().Nodes() <= r.best.shown().Nodes() {
		r.best = c.Trial
	}
	if c.Kind == fail.Timeout && retry.IsHurried(r.ctx) {
		r.spent += hurriedHang
	} else {
		r.spent += CostOf(c.Outcome)
	}
	r.isOver = r.checks >= r.lastCheck || r.spent >= 2*Patience || r.isSmallEnough()
	return failed, r.isOver
}

// isSmallEnough ends the reduction of a generated crash or hang of a process early, since each
// further step costs a start, and a search meets many.
func (r *reduction) isSmallEnough() bool {
	const nodes = 4
	c, isGenerated := r.best.shown(), r.Property.Drafts != nil
	return isGenerated && r.Subject.Supervised && r.best.Kind.IsSlow() && len(c.Fetches) > 0 && c.Nodes() <= nodes
}

// withTimeLimit bounds a reduction that begins now. One crash or hang may take only a
// share of the time that is left, or it would starve every other search.
func (in *inquiry) withTimeLimit(failure Trial) (context.Context, context.CancelFunc) {
	// overtime is how long past the deadline failures are still reduced.
	const overtime, shares, leastShare = 10 * time.Second, 6, 15 * time.Second
	if in.Deadline.IsZero() {
		return context.WithCancel(in.ctx)
	}
	left := time.Until(in.Deadline)
	limit := left + overtime
	if failure.Kind.IsSlow() {
		limit = min(limit, max(leastShare, left/shares))
	}
	return context.WithTimeout(in.ctx, limit)
}

// guessMinimum reduces a case by its looks alone, keeping its label and its oddities. If the
// result still fails, that saves many slow checks.
func guessMinimum(failure Trial) property.Draft {
	oddities := func(c *corpus.Case) []string { return property.SitesOf(c).Oddities }
	nodes, wanted := failure.Case.Nodes(), oddities(failure.Case)
	return reducer.Reduce(failure.Draft, func(draft property.Draft) (looksAlike, stop bool) {
		c, decided := draft.Case()
		return decided && c.Nodes() <= nodes && c.Cause == failure.Case.Cause &&
			slices.Equal(oddities(c), wanted), false
	})
}
