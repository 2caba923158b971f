package runner

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/harness/triage"
)

// Counts say what became of some cases.
type Counts struct {
	Passed int `json:"passed"`
	// Failed cases belong to a new finding, and Excused ones to an accepted fault.
	Failed  int `json:"failed"`
	Excused int `json:"excused"`
	// Unexplained cases failed, and could be put down to no finding.
	Unexplained int `json:"unexplained"`
	// Refused cases were declined by the implementation.
	Refused      int `json:"refused"`
	Inconclusive int `json:"inconclusive"`
}

// checked counts the cases whose answer was held against the right one.
func (c Counts) checked() int { return c.Passed + c.Failed + c.Excused + c.Unexplained }

func (c *Counts) add(other Counts, times int) {
	c.Passed += times * other.Passed
	c.Failed += times * other.Failed
	c.Excused += times * other.Excused
	c.Unexplained += times * other.Unexplained
	c.Refused += times * other.Refused
	c.Inconclusive += times * other.Inconclusive
}

// A Tally counts the cases of a search, or of several.
type Tally struct {
	Cases int `json:"cases"` // really checked
	Counts
	Unsupported int `json:"unsupported"` // Refused, under the key that scripts rely on
	// Unreached counts the cases of the budget that the search did not get to send.
	Unreached int `json:"unreached"`
	// Discarded counts the draws that were replaced, for want of one right answer
	// or of the property's premise.
	Discarded int `json:"discarded"`
	// ByCause counts the excused cases that are on no record, and have the cause of an accepted fault.
	ByCause int `json:"excused_by_cause,omitempty"`
	// Crashes counts those that did not repeat in a fresh process.
	Crashes int `json:"unrepeated_crashes,omitempty"`
	// Ops counts, for each op, the cases whose graph has it.
	Ops map[string]*Counts `json:"ops,omitempty"`
}

// countCases adds cases whose graphs have these ops.
func (t *Tally) countCases(fate Counts, ops []string) {
	t.Cases += fate.checked()
	t.add(fate, 1)
	t.Unsupported += fate.Refused
	for _, op := range ops {
		t.countsOf(op).add(fate, 1)
	}
}

func (t *Tally) countsOf(op string) *Counts {
	if t.Ops[op] == nil {
		if t.Ops == nil {
			t.Ops = map[string]*Counts{}
		}
		t.Ops[op] = &Counts{}
	}
	return t.Ops[op]
}

// Add adds another tally, which may be nil, so many times.
func (t *Tally) Add(other *Tally, times int) {
	if other == nil {
		return
	}
	t.Cases += times * other.Cases
	t.add(other.Counts, times)
	t.Unsupported += times * other.Unsupported
	t.Unreached += times * other.Unreached
	t.Discarded += times * other.Discarded
	t.ByCause += times * other.ByCause
	t.Crashes += times * other.Crashes
	for op, counts := range other.Ops {
		t.countsOf(op).add(*counts, times)
	}
}

// Due counts the cases that should have been checked.
func (t *Tally) Due() int { return t.Cases + t.Refused + t.Inconclusive + t.Unreached }

// PassRate is the share of those that passed.
func (t *Tally) PassRate() float64 { return float64(t.Passed) / float64(max(t.Due(), 1)) }

func (t *Tally) isMostlyUnchecked() bool { return 2*t.Cases < t.Due() }

// IsSound reports whether the counts could be those of a search.
func (t *Tally) IsSound() bool {
	least := min(t.Passed, t.Failed, t.Excused, t.Unexplained, t.Refused, t.Inconclusive,
		t.Unsupported, t.Unreached, t.Crashes)
	return least >= 0 && t.Cases == t.checked() && !slices.Contains(slices.Collect(maps.Values(t.Ops)), nil)
}

// Upgrade fills in the counts of a result that was stored with only its checked cases counted.
func (r *Result) Upgrade() {
	if r.checked()+r.Refused > 0 || r.Cases+r.Unsupported == 0 {
		return
	}
	var saved, all Counts
	for _, f := range r.Findings {
		failures := len(f.Saved) + f.Repeats
		if f.Source == triage.FromGenerator {
			failures++
		}
		saved.add(fateBy(f), len(f.Saved))
		all.add(fateBy(f), failures)
	}
	r.upgrade(all)
	if r.Corpus != nil {
		r.Corpus.upgrade(saved)
	}
	r.Steered = len(r.Findings) > 0
}

func (t *Tally) upgrade(failures Counts) {
	t.Failed = min(failures.Failed, t.Cases)
	t.Excused = min(failures.Excused, t.Cases-t.Failed)
	t.Passed = t.Cases - t.Failed - t.Excused
	t.Refused = t.Unsupported
}

// recountFailures follows a change in which findings are accepted. Failures are not counted by
// finding, so their counts stay as they are while some findings are new and others accepted.
func (r *Result) recountFailures() {
	isAnyNew := r.hasNewFinding()
	isAnyKnown := slices.ContainsFunc(r.Findings, func(f *triage.Finding) bool { return f.Known != "" })
	for _, c := range append(slices.Collect(maps.Values(r.Ops)), &r.Counts) {
		switch {
		case isAnyKnown && !isAnyNew:
			c.Failed, c.Excused = 0, c.Failed+c.Excused
		case isAnyNew && !isAnyKnown:
			c.Failed, c.Excused = c.Failed+c.Excused, 0
		}
	}
}

// Restart forgets the cases, which were those of another implementation, and keeps the findings.
func (r *Result) Restart() {
	*r = Result{ID: r.ID, Verdict: Inconclusive, Findings: r.Findings, Mended: r.Mended}
	for _, f := range r.Findings {
		f.Repeats = 0
	}
}
