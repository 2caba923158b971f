package runner

// How failures are grouped into findings.

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles"
)

// A Group says which failures count as one finding.
type Group struct {
	Signature string `json:"signature"`
	Cause     string `json:"cause,omitempty"`
	// Wording is the gist of the implementation's error, if it gave one.
	Wording string `json:"wording,omitempty"`
	// Features are the pattern of the reduced case, and the failure's traits.
	Features []string `json:"features,omitempty"`
}

// String gives the signature and the cause, if there is one.
func (g Group) String() string { return strings.TrimSuffix(g.Signature+": "+g.Cause, ": ") }

// groupOf takes pattern from Property.PatternOf or GistOf.
func groupOf(o oracles.Outcome, c *corpus.Case, pattern []string) Group {
	return Group{o.Signature, c.Cause, o.Wording, slices.Concat(pattern, o.Traits)}
}

func (t trial) group() Group { return groupOf(t.Outcome, t.checked, t.pattern) }

// explains reports whether a failure of the other group may well be g's again.
func (g Group) explains(other Group) bool {
	return g.failsLike(other) && isSubset(g.Features, other.Features)
}

func (g Group) failsLike(other Group) bool {
	// A cause is a guess from the case alone, and the implementation's own words outweigh it.
	return g.Signature == other.Signature && g.Wording == other.Wording && (g.Cause == other.Cause || g.Wording != "")
}

// Resembles reports whether one search would take two findings for one.
func (f *Finding) Resembles(other *Finding) bool {
	return f.explains(other.Group) || other.explains(f.Group)
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool { return !slices.Contains(all, one) })
}

func isSlow(kind oracles.Kind) bool { return kind == oracles.Crash || kind == oracles.Timeout }

// established returns the findings that may explain a failure of some standing: the known
// faults first, then the reduced ones of this search and of its kin.
func (s *Search) established(of standing) []*Finding {
	all := s.options.Ledger.known(s.property)
	for _, search := range append([]*Search{s}, s.options.Ledger.kin(s)...) {
		for _, f := range search.Findings {
			if f.isReduced() || f.Rate > 0 {
				all = append(all, f)
			}
		}
	}
	return slices.DeleteFunc(all, func(f *Finding) bool { return of == isNew && f.Known != "" })
}

// steady is established without the intermittent faults, of which a case's looks say nothing.
func (s *Search) steady(of standing) []*Finding {
	return slices.DeleteFunc(s.established(of), func(f *Finding) bool { return f.Rate > 0 })
}

// explanation returns a steady finding that explains g, or nil.
func (s *Search) explanation(g Group, of standing) *Finding {
	all := s.steady(of)
	if at := slices.IndexFunc(all, func(f *Finding) bool { return f.explains(g) }); at >= 0 {
		return all[at]
	}
	return nil
}

// foreseen reports whether a case has the looks of an established crash or hang and, if
// that is asked, of another finding.
func (s *Search) foreseen(c *corpus.Case, among []*Finding, askQuick bool) (slow, quick bool) {
	shows := s.property.Shows(c)
	for _, f := range among {
		if (isSlow(f.Kind) || askQuick && !quick) && f.Cause == c.Cause && (f.Cause != "" || len(f.Features) > 0) && shows(f.Features) {
			if quick = !isSlow(f.Kind); !quick {
				return true, false
			}
		}
	}
	return false, quick
}

// mostFindings bounds the memory and the disk that one property takes.
const mostFindings = 200

// isFull leaves the known faults out, so that a long file excuses nothing else.
func (s *Search) isFull() bool {
	return len(slices.DeleteFunc(slices.Clone(s.Findings), func(f *Finding) bool { return f.Known != "" })) >= mostFindings
}

// hangsOnLeftovers reports whether only leftovers tell f from any other failure of its
// signature. Many a reduction could end there, and without them f would explain all.
func (s *Search) hangsOnLeftovers(f *Finding) bool {
	return f.Wording == "" && isSubset(f.Features, s.property.Leftovers())
}

// count adds a failure to those of a finding.
func (f *Finding) count(t trial) {
	if t.draft == nil {
		f.Saved = append(f.Saved, t.checked.Name)
		return
	}
	f.credit(t)
	f.Repeats++
}

// credit notes that generation has reached a finding, if it has done so unaided.
func (f *Finding) credit(t trial) {
	if !t.isMutation {
		f.Source = FromGenerator
	}
}

func (f *Finding) isReduced() bool { return f.Source == FromGenerator || f.Checks > 0 }

// recordFailure returns what has become of the case.
func (s *Search) recordFailure(ctx context.Context, t trial) Counts {
	t.pattern = s.property.PatternOf(t.checked)
	whole := t.group()
	if t.draft == nil {
		whole = s.withLeftovers(whole)
	}
	known := s.explanation(whole, t.standing)
	if t.standing == isOld {
		if known != nil && known.Known != "" {
			s.adopt(known).count(t)
		}
		return Counts{Excused: 1}
	}
	if known == nil {
		if chance := s.intermittentCause(ctx, t); chance != nil {
			chance = s.adopt(chance)
			chance.count(t)
			return chance.fate()
		}
	}
	if known == nil && t.draft != nil && isSlow(t.Kind) {
		known = s.widenSlowFinding(t)
	}
	if known != nil {
		known = s.adopt(known)
	}
	switch {
	case t.draft == nil && known != nil:
		known.count(t)
	case t.draft == nil:
		return s.recordSaved(ctx, t)
	case known == nil && s.isFull():
		s.Reason = fmt.Sprintf("failures are no longer reduced, since there are %d findings", mostFindings)
		return Counts{Unexplained: 1}
	case known == nil:
		return s.recordReduced(ctx, t, true)
	default:
		known.count(t)
		if deservesAnotherLook(known) {
			return s.recordReduced(ctx, t, false)
		}
	}
	return known.fate()
}

// recordSaved reduces a saved case like any other, if the model answers its graph and it fails so too.
func (s *Search) recordSaved(ctx context.Context, t trial) Counts {
	if draft := s.property.DraftOf(t.given.Run); draft != nil && len(t.given.Earlier) == 0 && !isSlow(t.Kind) {
		if c, decided := draft.Case(); decided {
			answered := s.check(ctx, draft, c)
			answered.isMutation, answered.standing, answered.pattern = true, t.standing, t.pattern
			if answered.failsLike(t) {
				return s.recordReduced(ctx, answered, true, t.checked.Name)
			}
		}
	}
	f := newFinding(s.property, s.subject, FromCorpus, t.checked, t.Outcome)
	f.IsRegression = t.standing == isNew
	if !s.recheck(ctx, f, t, t) {
		return Counts{Unexplained: 1}
	}
	s.add(f, t.checked.Name)
	return Counts{Failed: 1}
}

// deservesAnotherLook picks ever fewer of the failures that a finding explains to be
// reduced all the same. One may end in a smaller case, or prove to be another fault.
func deservesAnotherLook(f *Finding) bool {
	isSettled := f.Path != "" || f.Known != "" || f.Nodes <= 5
	return !isSlow(f.Kind) && bits.OnesCount(uint(f.Repeats)) == 1 && (!isSettled || f.Repeats >= 32)
}

func (s *Search) recordReduced(ctx context.Context, failure trial, isFirst bool, savedName ...string) Counts {
	reduced, checks := s.reduce(ctx, failure, isFirst)
	f := newFinding(s.property, s.subject, FromGenerator, reduced.checked, reduced.Outcome)
	if f.Checks, f.Position = checks, failure.position; failure.isMutation {
		f.Source = FromCorpus
	}
	f.IsRegression = failure.standing == isNew
	known := s.explanation(groupOf(reduced.Outcome, reduced.checked, s.property.PatternOf(reduced.checked)), failure.standing)
	if known == nil {
		known = s.twin(f, failure.standing)
	}
	if known != nil {
		// What the failure lacked before it was reduced, the fault does not need.
		known = s.adopt(known)
		known.credit(failure)
		if known.Known == "" && !s.hangsOnLeftovers(known) { // an accepted fault never widens
			known.Features = slices.DeleteFunc(slices.Clone(known.Features), func(name string) bool {
				return slices.Contains(s.property.Leftovers(), name) && !slices.Contains(failure.pattern, name)
			})
		}
		if known.Known != "" || known.Path != "" || !f.isBetterThan(known) {
			known.Saved = append(known.Saved, savedName...)
			return known.fate()
		}
	}
	if s.isFull() || !s.recheck(ctx, f, failure, reduced) {
		return Counts{Unexplained: 1}
	}
	s.add(f, savedName...)
	return f.fate()
}

// widenSlowFinding takes a crash or hang for an earlier one with which it has much in
// common, and leaves that only the common features. Such findings are too slow to reduce
// fully, so their patterns start out too narrow to go around.
func (s *Search) widenSlowFinding(t trial) *Finding {
	const enough = 4
	own := t.group()
	for _, f := range s.steady(t.standing) {
		common := slices.DeleteFunc(slices.Clone(f.Features), func(name string) bool {
			return !slices.Contains(own.Features, name) || slices.Contains(s.property.Leftovers(), name)
		})
		if f.Known == "" && f.failsLike(own) && len(common) >= enough {
			f = s.adopt(f)
			f.Features = common
			return f
		}
	}
	return nil
}

// twin returns an established finding that differs from f only in leftovers, or nil.
func (s *Search) twin(f *Finding, of standing) *Finding {
	for _, other := range s.steady(of) {
		if !s.hangsOnLeftovers(f) && other.explains(s.withLeftovers(f.Group)) && f.explains(s.withLeftovers(other.Group)) {
			return other
		}
	}
	return nil
}

// adopt returns this search's own record of a finding, which shares its folder.
func (s *Search) adopt(f *Finding) *Finding {
	isOwn := func(own *Finding) bool { return own.Name == f.Name && own.fate() == f.fate() }
	if at := slices.IndexFunc(s.Findings, isOwn); at >= 0 {
		return s.Findings[at]
	}
	own := *f
	own.Saved, own.Repeats = nil, 0
	s.add(&own)
	if !slices.Contains(s.Findings, &own) {
		s.Findings = append(s.Findings, &own)
	}
	return &own
}

// add keeps the best of the findings that explain one another. One that has been
// written out, or is known, keeps its place.
func (s *Search) add(f *Finding, savedName ...string) {
	f.Saved = savedName
	isFixed := func(f *Finding) bool { return f.Path != "" || f.Known != "" }
	for _, old := range s.Findings {
		if !old.mayTakeIn(f) {
			continue
		}
		if isFixed(old) && old.explains(f.Group) || s.standsFor(old, f) && !f.isBetterThan(old) {
			old.Saved, old.Repeats = append(old.Saved, f.Saved...), old.Repeats+f.Repeats
			return
		}
	}
	s.Findings = append(slices.DeleteFunc(s.Findings, func(old *Finding) bool {
		isKept := isFixed(old) || old.isReduced() && !f.isReduced() && f.Known == ""
		replaced := !isKept && f.mayTakeIn(old) && (s.standsFor(f, old) || f.explains(s.wholeGroup(old)))
		if replaced {
			f.Saved, f.Repeats = slices.Concat(old.Saved, f.Saved), f.Repeats+old.Repeats
			if old.isReduced() {
				f.Position = min(f.Position, old.Position)
			}
		}
		return replaced
	}), f)
}

// mayTakeIn keeps an accepted fault from absorbing a regression, and chance from certainty.
func (f *Finding) mayTakeIn(other *Finding) bool {
	return (f.Known == "" || !other.IsRegression) && (f.Rate > 0) == (other.Rate > 0)
}

// standsFor reports whether f may be reported in the place of one that resembles it. A
// saved case must be explained, or it would fail anew once f is accepted.
func (s *Search) standsFor(f, other *Finding) bool {
	return f.Known == "" && f.Resembles(other) && (other.isReduced() || f.explains(s.wholeGroup(other)))
}

// withLeftovers grants g whatever reducing might have left over.
func (s *Search) withLeftovers(g Group) Group {
	g.Features = slices.Concat(g.Features, s.property.Leftovers())
	return g
}

// wholeGroup is all that another finding may match in f: the leftovers too if its case
// is a saved one, which is never reduced, or else the ops that its gist leaves out.
func (s *Search) wholeGroup(f *Finding) Group {
	g := f.Group
	switch {
	case s.property == nil:
	case !f.isReduced():
		return s.withLeftovers(g)
	case f.Case != nil:
		g.Features = slices.Concat(g.Features, s.property.PatternOf(f.Case))
	}
	return g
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
