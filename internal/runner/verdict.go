package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/oracles"
)

const lacking = "the implementation lacks"

// LacksCapability reports whether the property needs a capability that is not offered.
func (r *Result) LacksCapability() bool {
	return r.Verdict == Unsupported && strings.HasPrefix(r.Reason, lacking)
}

func (s *Search) judge() {
	switch {
	case !s.Applies():
		s.Verdict, s.Reason = Unsupported, fmt.Sprintf("%s %q", lacking, s.property.Lacks(s.subject))
	case s.hasNewFinding():
		s.Verdict = Fail
	case s.Inconclusive > 0:
		s.Verdict = Inconclusive
	case s.outside || s.Undeclared > 0 && s.Cases+s.Unsupported == 0:
		s.Verdict, s.Reason = Unsupported, cmp.Or(s.Reason, "its saved cases lie outside the implementation or the profile")
	case s.Unsupported > 0 && (s.Cases == 0 || s.Next > 0 && s.Generated == 0):
		s.Verdict, s.Reason = Unsupported, cmp.Or(s.Reason, "the implementation declined every generated case")
	case s.Cases == 0 && len(s.Findings) == 0:
		s.Verdict = Inconclusive
	default:
		s.Verdict = Pass
		if s.property.Scored && s.options.MinPrecision > 0 {
			s.Verdict, s.Reason = judgePrecision(s.Scores[oracles.Precision], s.options.MinPrecision)
		}
		if len(s.Findings) > 0 {
			s.Verdict = Worse(s.Verdict, Known)
		}
	}
}

func (s *Search) hasNewFinding() bool {
	return slices.ContainsFunc(s.Findings, func(f *Finding) bool { return f.Known == "" })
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

// Interrupt marks a search that was stopped short of its budget.
func (s *Search) Interrupt() {
	if s.Applies() && s.Verdict != Fail {
		s.Verdict, s.Reason = Inconclusive, cmp.Or(s.Reason, "interrupted")
	}
}
