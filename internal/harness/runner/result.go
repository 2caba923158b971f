package runner

import (
	"cmp"

	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// A Result is what has been learnt about one property. It is stored in reports.
type Result struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	// Reason explains a verdict other than pass or fail, or a search cut short.
	Reason string `json:"reason,omitempty"`

	// Lacks names the capabilities that the property needs and the implementation does not offer.
	Lacks []spec.Capability `json:"lacks,omitempty"`
	// Crash describes the first crash that did not repeat.
	Crash string `json:"unrepeated_crash,omitempty"`

	Tally
	Generated int `json:"generated"` // those of Cases that were generated
	// Undeclared counts the saved cases that were not sent, because they lie outside
	// the implementation's description or the profile.
	Undeclared int `json:"undeclared"`
	// Steered says that some draws were replaced to keep clear of a finding, which flatters the pass rate.
	Steered bool    `json:"steered,omitempty"`
	Next    int     `json:"next"` // how many positions of the stream, or of its shard, are done
	Seconds float64 `json:"seconds"`
	// TriageChecks counts the checks that went into explaining failures.
	TriageChecks int `json:"triage_checks,omitempty"`

	Findings []*triage.Finding `json:"findings"`
	// Mended are the findings of a campaign that no longer failed when it went on.
	Mended []*triage.Finding `json:"mended,omitempty"`

	Scores   map[string]*Score `json:"scores,omitempty"`
	Coverage *Coverage         `json:"coverage,omitempty"` // of the generated graphs
	// Space is how much of the property's space was checked, if it has one.
	Space *Share `json:"space,omitempty"`

	// Corpus is the saved cases' part of the counts, if they were replayed.
	Corpus *Tally `json:"corpus,omitempty"`
	// Record, if it was asked for, goes into a known-fault file.
	Record *Record `json:"-"`
	// Streams are those that a merged result counts.
	Streams []Stream `json:"streams,omitempty"`
}

// A Score sums a measure over the generated cases.
type Score struct {
	Value float64 `json:"value"`
	Hits  int     `json:"hits"`
	Of    int     `json:"of"`
}

func (r *Result) addScores(scores []property.Score) {
	for _, score := range scores {
		if score.Of == 0 {
			continue
		}
		if r.Scores == nil {
			r.Scores = map[string]*Score{}
		}
		sum := cmp.Or(r.Scores[score.Name], &Score{})
		sum.Hits, sum.Of = sum.Hits+score.Hits, sum.Of+score.Of
		sum.Value, r.Scores[score.Name] = float64(sum.Hits)/float64(sum.Of), sum
	}
}
