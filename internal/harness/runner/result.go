package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/title"
	"github.com/tfconform/conform/oracles"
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

	Findings []*Finding `json:"findings"`
	// Mended are the findings of a campaign that no longer failed when it went on.
	Mended []*Finding `json:"mended,omitempty"`

	Scores   map[string]*Score `json:"scores,omitempty"`
	Coverage *Coverage         `json:"coverage,omitempty"` // of the generated graphs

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

func (r *Result) addScores(scores []oracles.Score) {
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

// The sources of a finding.
const (
	FromGenerator = "generated"
	FromCorpus    = "corpus"
	FromFile      = "file" // the user's own graph
)

// A Finding is one way in which a property fails.
type Finding struct {
	Kind    oracles.Kind `json:"kind"`
	Source  string       `json:"source"`
	Title   string       `json:"title,omitempty"` // names the cause
	Summary string       `json:"summary"`
	Nodes   int          `json:"nodes"`
	Path    string       `json:"case"` // of its folder, once it is saved
	Group
	// Known is the reason why the fault is accepted, if it is.
	Known string `json:"known,omitempty"`
	// IsRegression says that it was found by a case that did not fail so before.
	IsRegression bool `json:"regression,omitempty"`
	// Rate is the share of replays that fail, if the fault is intermittent.
	Rate float64 `json:"rate,omitempty"`
	// Saved names the corpus cases that fail in this way.
	Saved []string `json:"corpus_cases,omitempty"`
	// Position is that of the first generated case that failed in this way.
	Position int `json:"position"`
	// Repeats is how many more generated cases have failed in this way.
	Repeats int `json:"repeats"`
	// Checks is how many checks the reduction took.
	Checks int `json:"checks"`
	// At is the fetch or node that is wrong, if one is.
	At     string `json:"at,omitempty"`
	Detail string `json:"detail,omitempty"` // a diff or a stack

	// These are not stored in a report.
	Case *corpus.Case `json:"-"`
	Name string       `json:"-"` // for its folder
	From string       `json:"-"` // the folder to copy, if it comes from another report
}

// NewFinding returns the finding for a case that no search has generated.
func NewFinding(p *oracles.Property, s *oracles.Subject, c *corpus.Case, o oracles.Outcome) *Finding {
	return newFinding(p, s, FromFile, c, o)
}

func newFinding(p *oracles.Property, s *oracles.Subject, source string, c *corpus.Case, o oracles.Outcome) *Finding {
	saved := *c
	saved.FailsOn = map[string]string{s.Name: o.Summary}
	if saved.About == "" {
		saved.About = p.Claim
	}
	saved.Property = p.SavedAs()
	pattern := p.PatternOf
	if source == FromGenerator {
		pattern = p.GistOf
	}
	return &Finding{
		Kind: o.Kind, Source: source, Summary: o.Summary, Nodes: c.Nodes(), Group: groupOf(o, c, pattern(c)),
		Case: &saved, Name: p.ID + "-" + c.Fingerprint(), At: o.At, Detail: o.Detail,
		Title: title.Of(&saved, o, nil),
	}
}

// Headline names the finding in a line.
func (f *Finding) Headline() string { return cmp.Or(f.Title, f.Summary) }

// fate is that of a case that fails in the finding's way.
func (f *Finding) fate() Counts {
	if f.Known != "" {
		return Counts{Excused: 1}
	}
	return Counts{Failed: 1}
}

// Folder returns where the finding is or will be, under a folder of results.
func (f *Finding) Folder() string { return cmp.Or(f.Path, "findings/"+f.Name) }

// IsSlow reports whether the finding is a crash or a hang.
func (f *Finding) IsSlow() bool { return isSlow(f.Kind) }

// Show returns the finding for a person: its summary, its case and its detail.
func (f *Finding) Show() string {
	const longestFile = 60 // lines
	var text strings.Builder
	text.WriteString(f.Summary + "\n")
	files, err := f.Case.Files()
	if err != nil {
		fmt.Fprintf(&text, "(the case cannot be shown: %v)\n", err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if content := string(files[name]); !strings.HasSuffix(name, ".pb") && strings.Count(content, "\n") <= longestFile {
			fmt.Fprintf(&text, "--- %s\n%s", name, content)
		}
	}
	if f.Detail != "" {
		text.WriteString("--- " + strings.TrimRight(f.Detail, "\n") + "\n")
	}
	return text.String()
}
