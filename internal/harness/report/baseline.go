package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
)

// Changes say how results differ from those of a baseline.
type Changes struct {
	New   []Change `json:"new"`
	Fixed []Change `json:"fixed"`
	// Unchecked holds what the baseline checked or found, and nothing has looked at since.
	Unchecked []Change `json:"no_longer_checked"`
}

// A Change is a finding or a whole property.
type Change struct {
	Implementation string `json:"implementation"`
	Property       string `json:"property"`
	Title          string `json:"title,omitempty"` // of a finding
	Summary        string `json:"summary"`
	Note           string `json:"note,omitempty"`
}

// String gives the change on one line.
func (c Change) String() string {
	text := fmt.Sprintf("%s, %s: ", c.Implementation, c.Property)
	if c.Title != "" {
		text += fmt.Sprintf("%.300s; ", c.Title)
	}
	text += fmt.Sprintf("%.300s", c.Summary)
	if c.Note != "" {
		text += " (" + c.Note + ")"
	}
	return oneLine(text)
}

// A ChangeList is one of the lists of Changes.
type ChangeList struct {
	Title   string
	Tone    runner.Verdict // whose colour it has
	Changes []Change
}

// Lists returns the three lists, and none if c is nil.
func (c *Changes) Lists() []ChangeList {
	if c == nil {
		return nil
	}
	return []ChangeList{{"New", runner.Fail, c.New}, {"Fixed", runner.Pass, c.Fixed}, {"No longer checked", runner.Inconclusive, c.Unchecked}}
}

// Compare holds each report against the baseline's of the same name, whatever its
// version. It sets each report's Changes, and returns all of them together.
func Compare(reports []*Report, baselineDir string) (*Changes, error) {
	baseline, err := readFolder(baselineDir)
	if err != nil {
		return nil, err
	}
	all, compared := newChanges(), map[*Report]bool{}
	for _, r := range reports {
		old := counterpart(r, baseline)
		compared[old], r.Changes = true, compare(r, cmp.Or(old, &Report{}))
		all.add(r.Changes)
	}
	if !slices.ContainsFunc(baseline, func(s source) bool { return compared[s.Report] }) {
		return nil, fmt.Errorf("%s has results of %q, but none of %q", baselineDir, baseline[0].Implementation.Name, reports[0].Implementation.Name)
	}
	for _, old := range baseline {
		if !compared[old.Report] {
			all.add(compare(&Report{Implementation: old.Implementation}, old.Report))
		}
	}
	return all, nil
}

// counterpart prefers the same profile, and then the same version.
func counterpart(r *Report, baseline []source) (best *Report) {
	bestLikeness := 0
	for _, old := range baseline {
		likeness := 1
		if old.Profile == r.Profile {
			likeness += 2
		}
		if old.Implementation == r.Implementation {
			likeness++
		}
		if old.Implementation.Name == r.Implementation.Name && likeness > bestLikeness {
			best, bestLikeness = old.Report, likeness
		}
	}
	return best
}

func newChanges() *Changes { return &Changes{[]Change{}, []Change{}, []Change{}} }

func (c *Changes) add(more *Changes) {
	c.New, c.Fixed, c.Unchecked = append(c.New, more.New...), append(c.Fixed, more.Fixed...), append(c.Unchecked, more.Unchecked...)
}

func compare(r, old *Report) *Changes {
	changes := newChanges()
	list := func(into *[]Change, id string, f *triage.Finding, note string) {
		*into = append(*into, Change{r.Implementation.Name, id, f.Title, f.Summary, note})
	}
	for _, now := range r.Properties {
		for _, f := range faultsOf(now) {
			// A regression is new, whichever accepted fault it resembles.
			isSame := func(before *triage.Finding) bool {
				return f.IsSameFault(before) && (!f.IsRegression || f.Known != "" || before.Known == "")
			}
			if !slices.ContainsFunc(faultsOf(old.Properties...), isSame) {
				list(&changes.New, now.ID, f, "")
			}
		}
	}
	for _, before := range old.Properties {
		now := r.Result(before.ID)
		gap := gapIn(now)
		if gap != "" && before.Cases > 0 && (gapIn(before) == "" || now == nil || now.Cases == 0) {
			list(&changes.Unchecked, before.ID, &triage.Finding{Example: triage.Example{Summary: gap}}, "")
		}
		for _, f := range faultsOf(before) {
			if slices.ContainsFunc(faultsOf(r.Properties...), f.IsSameFault) {
				continue
			}
			switch why := cmp.Or(gap, r.outOfReach(f, now, old)); {
			case why != "":
				list(&changes.Unchecked, before.ID, f, why)
			case f.Source == triage.FromGenerator && now.Generated < before.Generated:
				list(&changes.Fixed, before.ID, f, fmt.Sprintf("not seen in %s, but the baseline had %s",
					Count(now.Generated, "generated case"), Number(before.Generated)))
			default:
				list(&changes.Fixed, before.ID, f, "")
			}
		}
	}
	return changes
}

// faultsOf returns the findings of results. A failure without one, such as a low
// score, counts as one.
func faultsOf(results ...*runner.Result) (findings []*triage.Finding) {
	for _, p := range results {
		if findings = append(findings, p.Findings...); p.Verdict == runner.Fail && len(p.Findings) == 0 {
			findings = append(findings, &triage.Finding{Example: triage.Example{Summary: p.Reason, Signature: p.ID}})
		}
	}
	return findings
}

// gapIn says why a property was not checked to the end, if it was not.
func gapIn(p *runner.Result) string {
	switch {
	case p == nil:
		return "the property was not run"
	case p.Verdict == runner.Unsupported, p.Verdict == runner.Inconclusive:
		return fmt.Sprintf("the property is %s: %.200s", p.Verdict, cmp.Or(p.Reason, "no case was checked"))
	case len(p.Findings) > 0:
		return p.Reason // a search that was cut short has one
	}
	return ""
}

// outOfReach says why r's search could not have met a finding of old's again, if so.
func (r *Report) outOfReach(f *triage.Finding, now *runner.Result, old *Report) string {
	switch {
	case now == nil:
		return ""
	case f.Source == triage.FromCorpus && now.Cases == now.Generated:
		return "the corpus was not replayed"
	case f.Source == triage.FromGenerator && now.Generated == 0 && old.Result(now.ID).Generated > 0:
		return "no case was generated"
	case r.Profile != old.Profile && r.Profile != oracles.Full.Name:
		return fmt.Sprintf("the profile is now %s, not %s", r.Profile, old.Profile)
	case len(union(slices.Clone(old.Shortfall), r.Shortfall)) > len(old.Shortfall):
		return "the implementation now declares less"
	}
	return ""
}
