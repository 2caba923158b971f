package triage

// Whether a failure shows every time, after earlier requests, or by chance.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/property"
)

const (
	// steadyReplays is how often in a row a case must fail for its fault to count as steady.
	steadyReplays = 8
	// acceptedReplays takes its place where the fault is to be accepted, since one that is
	// wrongly called steady makes the gate err.
	acceptedReplays = 100
	// RateReplays is how many replays measure the rate of an intermittent fault.
	RateReplays = 200
)

// A rechecker replays one reduced failure, in fresh instances if the subject can restart.
type rechecker struct {
	*inquiry
	reduced Trial
	trouble error
}

// failures replays the case so many times in one instance, after the earlier ones.
func (r *rechecker) failures(times int, earlier []*corpus.Case) (count int) {
	subject := r.Subject
	if subject.CanRestart() {
		fresh, release, err := subject.Fresh(r.ctx)
		if err != nil {
			r.trouble = errors.Join(r.trouble, err)
			return 0
		}
		defer release()
		subject = fresh
	}
	c := *r.reduced.Case
	c.Earlier = earlier
	for range times {
		if (Trial{Outcome: r.reduced.Property.Replay(r.ctx, subject, &c)}).FailsLike(r.reduced) {
			count++
		}
	}
	return count
}

func (r *rechecker) passesAfresh() bool { return r.failures(1, nil) == 0 && r.trouble == nil }

func (r *rechecker) repeatsAfter(earlier []*corpus.Case) bool { return r.failures(1, earlier) == 1 }

// recheck returns why a finding does not show again, or "". If it shows only after other cases,
// the fewest that it needs become part of it. If it does so by chance, it gets its Rate.
func (in *inquiry) recheck(f *Finding, reduced Trial) (why string) {
	// A crash or hang has been repeated already.
	if f.Kind.IsSlow() || in.ctx.Err() != nil {
		return ""
	}
	r := &rechecker{inquiry: in, reduced: reduced}
	replays := steadyReplays
	if in.IsAccepting {
		replays = acceptedReplays
	}
	if r.failures(replays, nil) == replays || in.ctx.Err() != nil {
		return ""
	}
	if earlier := r.neededBefore(replays); earlier != nil {
		f.keepEarlier(earlier)
		return ""
	}
	f.Rate = float64(r.failures(RateReplays, nil)) / RateReplays
	switch {
	case r.trouble != nil:
		return "a failure could not be checked again: " + r.trouble.Error()
	case f.Rate == 0:
		return "a failure did not repeat: " + f.Summary
	}
	f.Summary += fmt.Sprintf("; it is intermittent, and fails %.3g%% of %d replays", 100*f.Rate, RateReplays)
	if own := f.Causes[0]; property.IsOp(own.Site) && r.failsWithout(own.Site) {
		f.Causes = slices.Insert(f.Causes, 0, Cause{Symptom: own.Symptom, Stage: own.Stage})
	}
	return ""
}

// failsWithout reports whether an intermittent fault also shows with similar ops in the place of op.
func (r *rechecker) failsWithout(op string) bool {
	graph, isGraph := r.reduced.asGraph()
	if !isGraph {
		return false
	}
	similar := slices.Collect(graph.Property.Substitutes(graph.Case, op))
	for i := range min(RateReplays, RateReplays*len(similar)) {
		if r.try(graph.Property, similar[i%len(similar)]).Status == property.Failed {
			return true
		}
	}
	return false
}

// neededBefore returns the fewest earlier cases after which the failure shows each time, or nil.
func (r *rechecker) neededBefore(replays int) (earlier []*corpus.Case) {
	if r.reduced.Property == r.Property {
		if r.Before != nil {
			earlier = r.Before()
		}
		earlier = append(earlier, r.Case)
	}
	earlier = append(earlier, r.reduced.Case)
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
	if !r.repeatsAfter(earlier) || r.failures(replays, earlier) < replays {
		return nil
	}
	return earlier
}

func (f *Finding) keepEarlier(earlier []*corpus.Case) {
	for _, c := range earlier {
		f.Case.Earlier = append(f.Case.Earlier, &corpus.Case{
			Property: f.Case.Property, Run: c.Run, Want: c.Want, Bounds: c.Bounds, Error: c.Error, Exact: c.Exact,
			Mismatching: c.Mismatching, Messages: c.Messages, Prior: c.Prior,
		})
	}
	f.Summary += ", but only after earlier requests"
}

// byChance returns the unsteady fault that the failure belongs to, or nil. The evidence is that
// the same case has its op, if it has one, and also passes.
func (in *inquiry) byChance() *Finding {
	for _, f := range in.findings {
		if !f.IsUnsteady() || f.Kind != in.Kind {
			continue
		}
		isElsewhere := len(f.Causes) > 0 && property.IsOp(f.Causes[0].Site) &&
			!property.HasSite(in.shown(), f.Causes[0].Site)
		if !isElsewhere && in.alsoPasses(f) {
			return f
		}
	}
	return nil
}

// alsoPasses tries the failure again, as often as it would take if f were its fault.
func (in *inquiry) alsoPasses(f *Finding) bool {
	if f.Rate == 0 {
		// The case may itself be the earlier request that it needs. Only a regression is worth a fresh process.
		in.checks++
		return in.Property.Replay(in.ctx, in.Subject, in.Case).Status == property.Passed ||
			in.IsRegression && (&rechecker{inquiry: in, reduced: in.Trial}).passesAfresh()
	}
	const fewestTries = 32 // a large case may meet the fault many times over
	for range max(fewestTries, int(10/max(1-f.Rate, 1.0/RateReplays))) {
		in.checks++
		if in.Property.Replay(in.ctx, in.Subject, in.Case).Status == property.Passed {
			return true
		}
	}
	return false
}
