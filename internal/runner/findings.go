package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/reducer"
	"github.com/tfconform/conform/oracles"
)

// A Group says which failures count as one finding.
type Group struct {
	Signature string `json:"signature"`
	Cause     string `json:"cause,omitempty"`
	// Features are the telling ones of the reduced case, and the failure's traits.
	Features []string `json:"features,omitempty"`
}

// String gives the signature and the cause, if there is one.
func (g Group) String() string { return strings.TrimSuffix(g.Signature+": "+g.Cause, ": ") }

func groupOf(p *oracles.Property, o oracles.Outcome, c *corpus.Case) Group {
	g := Group{Signature: o.Signature, Cause: c.Cause}
	if p.Telling != 0 {
		g.Features = append((oracles.FeaturesOf(c) & p.Telling).Names(), o.Traits...)
	}
	return g
}

// explains reports whether a failure of the other group may well be g's again.
func (g Group) explains(other Group) bool {
	return g.Signature == other.Signature && g.Cause == other.Cause && isSubset(g.Features, other.Features)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

// explanation returns a generated finding that explains g, or nil.
func (s *Search) explanation(g Group) *Finding {
	for _, f := range s.Findings {
		if f.Source == FromGenerator && f.explains(g) {
			return f
		}
	}
	return nil
}

func isSlow(kind oracles.Kind) bool { return kind == oracles.Crash || kind == oracles.Timeout }

// repeatsSlowFinding lets a search go around a crash or hang that it has found.
func (s *Search) repeatsSlowFinding(c *corpus.Case) bool {
	return slices.ContainsFunc(s.Findings, func(f *Finding) bool {
		return isSlow(f.Kind) && f.Source == FromGenerator && (f.Cause != "" || len(f.Features) > 0) &&
			f.explains(groupOf(s.property, oracles.Outcome{Signature: f.Signature}, c))
	})
}

const (
	// reductionsPerGroup is how many failures that a finding explains are reduced
	// all the same. A reduction ends in a local minimum, and another start may reach
	// a smaller one.
	reductionsPerGroup = 6
	mostChecks         = 3000 // in one reduction
)

func (s *Search) recordFailure(ctx context.Context, t trial) {
	if t.draft == nil {
		s.add(newFinding(s.property, s.subject, FromCorpus, t.checked, t.Outcome), t.checked.Name)
		return
	}
	known := s.explanation(groupOf(s.property, t.Outcome, t.checked))
	if known != nil {
		if s.reduced[known]++; isSlow(known.Kind) || s.reduced[known] > reductionsPerGroup {
			return
		}
	}
	s.add(s.reduce(ctx, t, known == nil))
}

// reduce keeps to the failure's signature, and takes on no telling feature or trait.
// If the failure is new, it also keeps away from the known findings, into which it
// could otherwise slide.
func (s *Search) reduce(ctx context.Context, failure trial, isNew bool) *Finding {
	checks, spent := 0, cost(0)
	wanted := func(c *corpus.Case) bool {
		if oracles.FeaturesOf(c)&s.property.Telling&^failure.features != 0 {
			return false
		}
		return !isNew || s.explanation(groupOf(s.property, failure.Outcome, c)) == nil || c.Cause != failure.checked.Cause
	}
	fails := func(draft oracles.Draft) (failed, stop bool) {
		t := s.check(ctx, draft, wanted)
		if t.checked != nil {
			checks++
		}
		// What eats memory without end may die or time out, whichever comes first.
		failed = t.Status == oracles.Failed && (t.Signature == failure.Signature || isSlow(t.Kind) && isSlow(failure.Kind)) &&
			isSubset(t.Traits, failure.Traits)
		if failed && t.checked.Nodes() <= failure.checked.Nodes() {
			failure = t
		}
		spent += costOf(t.Outcome)
		return failed, checks >= mostChecks || spent >= 2*patience || ctx.Err() != nil
	}
	if isSlow(failure.Kind) && failure.Shown == nil {
		fails(s.guessMinimum(failure))
	}
	reducer.Reduce(failure.draft, fails)
	f := newFinding(s.property, s.subject, FromGenerator, failure.checked, failure.Outcome)
	f.Checks = checks
	return f
}

// guessMinimum reduces a case by its looks alone, keeping its cause and its telling
// features. If the result still fails, that saves many slow checks.
func (s *Search) guessMinimum(failure trial) oracles.Draft {
	group := groupOf(s.property, failure.Outcome, failure.checked)
	return reducer.Reduce(failure.draft, func(draft oracles.Draft) (looksAlike, stop bool) {
		c, decided := draft.Case()
		return decided && c.Nodes() <= failure.checked.Nodes() && group.explains(groupOf(s.property, failure.Outcome, c)), false
	})
}

// add keeps the best of the findings that explain one another. One that has been
// written out keeps its place.
func (s *Search) add(f *Finding, savedName ...string) {
	f.Saved = savedName
	for _, old := range s.Findings {
		if old.Resembles(f) && !f.isBetterThan(old) || old.Path != "" && old.explains(f.Group) {
			old.Saved = append(old.Saved, f.Saved...)
			return
		}
	}
	s.Findings = append(slices.DeleteFunc(s.Findings, func(old *Finding) bool {
		replaced := old.Path == "" && old.Resembles(f)
		if replaced {
			f.Saved, s.reduced[f] = slices.Concat(old.Saved, f.Saved), max(s.reduced[f], s.reduced[old])
		}
		return replaced
	}), f)
}

// isBetterThan prefers a generated finding, then fewer features, then fewer nodes.
func (f *Finding) isBetterThan(other *Finding) bool {
	switch {
	case f.Source != other.Source:
		return f.Source == FromGenerator
	case len(f.Features) != len(other.Features):
		return len(f.Features) < len(other.Features)
	}
	return f.Nodes < other.Nodes
}
