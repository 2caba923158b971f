package runner

// The one rule for every command and suite: a verdict rests on cases that really passed.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/deadness"
	"github.com/tfconform/conform/oracles/property"
)

// A Verdict sums up a property or a replayed case.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Known        Verdict = "known" // it fails, but only in ways that have been accepted
	Unsupported  Verdict = "unsupported"
	Inconclusive Verdict = "inconclusive"
)

// Verdicts lists the verdicts, each outranking those after it.
var Verdicts = []Verdict{Fail, Inconclusive, Known, Pass, Unsupported}

// Worse returns the one of two verdicts that sums both up.
func Worse(a, b Verdict) Verdict {
	if slices.Index(Verdicts, b) < slices.Index(Verdicts, a) {
		return b
	}
	return a
}

// holds reports whether a verdict lets a run succeed.
func (v Verdict) holds() bool { return v == Pass || v == Known }

// VerdictOf returns the verdict on a single check.
func VerdictOf(o property.Outcome) Verdict {
	switch o.Status {
	case property.Passed:
		return Pass
	case property.Failed:
		return Fail
	case property.Unsupported:
		return Unsupported
	}
	return Inconclusive
}

// ResultOf returns a single check as the result of a search, for Conclude.
func ResultOf(o property.Outcome) *Result {
	r := &Result{Verdict: VerdictOf(o)}
	r.countCases(fateOf(o), nil)
	return r
}

// fateOf takes a failure for a new one.
func fateOf(o property.Outcome) Counts {
	switch VerdictOf(o) {
	case Pass:
		return Counts{Passed: 1}
	case Fail:
		return Counts{Failed: 1}
	case Unsupported:
		return Counts{Refused: 1}
	}
	return Counts{Inconclusive: 1}
}

// Conclude gives the verdict on a whole run. Where that is inconclusive though no
// property is, gaps says why.
func Conclude(results []*Result) (verdict Verdict, gaps []string) {
	verdict = Unsupported
	components := map[string]*Tally{}
	for _, r := range results {
		verdict = Worse(verdict, r.Verdict)
		tally := cmp.Or(components[r.Component()], &Tally{})
		tally.Add(&r.Tally, 1)
		components[r.Component()] = tally
	}
	if verdict == Fail {
		return Fail, nil
	}
	// Each component stands alone, or the many cases of one could cover for another.
	for _, name := range slices.Sorted(maps.Keys(components)) {
		of := strings.TrimSuffix("cases of "+name, " of ")
		switch t := components[name]; {
		case t.isMostlyUnchecked():
			gap := fmt.Sprintf("only %d of the %d %s were checked: %s", t.Cases, t.Due(), of, t.obstacles())
			gaps = append(gaps, gap)
		case t.Cases > 0 && t.Passed == 0:
			gaps = append(gaps, fmt.Sprintf("none of the %d %s passed", t.Cases, of))
		}
	}
	if slices.ContainsFunc(results, (*Result).lacksMostShards) {
		gaps = append(gaps, "most of the shards are missing")
	}
	if len(gaps) == 0 && !slices.ContainsFunc(results, func(r *Result) bool { return r.Passed > 0 }) {
		gaps = append(gaps, "no case could be checked")
	}
	if len(gaps) > 0 || !verdict.holds() {
		return Inconclusive, gaps
	}
	return verdict, nil
}

// lacksMostShards concerns only a merged result, since a single shard is all that it was asked to be.
func (r *Result) lacksMostShards() bool { return len(MissingShards(r.Streams)) > len(r.Streams) }

// obstacles says what became of the cases that were not checked.
func (t *Tally) obstacles() string {
	var parts []string
	for _, part := range []struct {
		count int
		what  string
	}{{t.Refused, "refused"}, {t.Inconclusive, "inconclusive"}, {t.Unreached, "not reached"}} {
		if part.count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.count, part.what))
		}
	}
	return strings.Join(parts, ", ")
}

// Component returns the name of the component that the result's property is about.
func (r *Result) Component() string {
	name, _, _ := strings.Cut(r.ID, ".")
	return name
}

// LacksCapability reports whether the property needs a capability that is not offered.
func (r *Result) LacksCapability() bool { return len(r.Lacks) > 0 && r.Verdict == Unsupported }

// bestVerdict is the best that the result's failures and mishaps allow.
func (r *Result) bestVerdict() Verdict {
	switch {
	case r.hasNewFinding() || r.Unexplained > 0:
		return Fail
	case r.Inconclusive > 0 || r.Crashes > 0 || r.Crash != "":
		return Inconclusive
	}
	return Pass
}

func (s *Search) judge() {
	switch {
	case !s.Applies():
		s.Lacks = s.property.Lacks(s.subject)
		s.Verdict, s.Reason = Unsupported, fmt.Sprintf("the implementation lacks %q", s.Lacks)
	case s.bestVerdict() != Pass:
		s.Verdict = s.bestVerdict()
	case s.outside || s.Undeclared > 0 && s.Due() == 0:
		s.Verdict, s.Reason = Unsupported, cmp.Or(s.Reason, "its saved cases lie outside the implementation or the profile")
	case s.Due() == 0:
		s.Verdict = Inconclusive
	default:
		s.Verdict = Pass
		if s.property.Scored && s.options.MinPrecision > 0 {
			s.Verdict, s.Reason = judgePrecision(s.Scores[deadness.Precision], s.options.MinPrecision)
		}
		if len(s.Findings)+s.Excused > 0 {
			s.Verdict = Worse(s.Verdict, Known)
		}
		s.weigh()
	}
}

// weigh takes back a verdict that holds if it rests on too few of the cases.
func (r *Result) weigh() {
	if r.Verdict.holds() && r.Due() == 0 {
		r.Verdict, r.Reason = Inconclusive, cmp.Or(r.Reason, "it has no case")
	}
	generated := r.generatedTally()
	if !r.Verdict.holds() || !r.isMostlyUnchecked() && !generated.isMostlyUnchecked() {
		return
	}
	r.Verdict = Unsupported
	if r.Unreached > r.Refused && r.Excused > 0 { // cut short by accepted hangs
		r.Verdict = Inconclusive
	}
	r.Reason = cmp.Or(r.Reason, "most of its cases were not checked: "+r.obstacles())
}

// generatedTally leaves the saved cases out.
func (r *Result) generatedTally() *Tally {
	generated := &Tally{}
	generated.Add(&r.Tally, 1)
	generated.Add(r.Corpus, -1)
	return generated
}

// What a certificate asks of each property.
const (
	FewestPassed   = 900 // of its generated cases
	LowestPassRate = 0.95
)

// PassedGenerated counts the generated cases that passed.
func (r *Result) PassedGenerated() int { return r.generatedTally().Passed }

func (r *Result) hasNewFinding() bool {
	return slices.ContainsFunc(r.Findings, func(f *triage.Finding) bool { return f.Known == "" })
}

func judgePrecision(score *Score, floor float64) (Verdict, string) {
	switch {
	case score == nil:
		return Inconclusive, "there is a floor on precision, but no case has measured it"
	case score.Value < floor:
		return Fail, fmt.Sprintf("precision is %.4f, below the floor of %g", score.Value, floor)
	}
	return Pass, ""
}
