package check

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// Invalid is the verdict on a file that is unreadable, ill-formed or past a limit.
const Invalid runner.Verdict = "invalid"

const failed = runner.Fail

// A Result is what was learnt about one file.
type Result struct {
	File      string         `json:"file"`
	Verdict   runner.Verdict `json:"verdict"`
	Message   string         `json:"message,omitempty"` // why the verdict is not pass
	Nodes     int            `json:"nodes"`
	Functions int            `json:"functions"`
	// Executed counts the Nodes that took part in a run that was compared.
	Executed   int      `json:"executed"`
	Properties []*Tally `json:"properties"`
	NotChecked []*Gap   `json:"not_checked"`

	invalid error
	trouble error // with the adapter or the machine
}

// A Tally counts the checks of one property, which end at its first failure.
type Tally struct {
	ID      string          `json:"id"`
	Verdict runner.Verdict  `json:"verdict"`
	Cases   int             `json:"cases"`
	Finding *runner.Finding `json:"finding,omitempty"`
}

// A Gap is something that could not be checked.
type Gap struct {
	What  string `json:"what"`
	Why   string `json:"why"`
	Count int    `json:"count"`
	First string `json:"first,omitempty"` // the first node or function of those counted
}

func (g *Gap) String() string {
	switch {
	case g.Count > 1:
		return fmt.Sprintf("%s of %q and %d more: %s", g.What, g.First, g.Count-1, g.Why)
	case g.First != "":
		return fmt.Sprintf("%s of %q: %s", g.What, g.First, g.Why)
	}
	return g.What + ": " + g.Why
}

// Refused returns the result for a file that could not be read.
func Refused(err error) *Result {
	r := &Result{invalid: err}
	r.conclude("")
	return r
}

// Skip notes a gap. The name is that of the node or function concerned, if any is.
func (r *Result) Skip(what, name, why string) {
	const mostGaps = 200
	if len(r.NotChecked) >= mostGaps {
		why = "further reasons"
	}
	at := slices.IndexFunc(r.NotChecked, func(g *Gap) bool { return g.What == what && g.Why == why })
	if at < 0 {
		r.NotChecked = append(r.NotChecked, &Gap{what, why, 1, name})
	} else if name != "" {
		r.NotChecked[at].Count++
	}
}

func (r *Result) tally(id string) *Tally {
	at := slices.IndexFunc(r.Properties, func(t *Tally) bool { return t.ID == id })
	if at < 0 {
		at, r.Properties = len(r.Properties), append(r.Properties, &Tally{ID: id})
	}
	return r.Properties[at]
}

// record counts one outcome. name is the function that it is about, if any.
func (c *checker) record(id, name string, checked *corpus.Case, o oracles.Outcome) {
	switch t := c.tally(id); {
	case o.Status == oracles.Passed:
		t.Verdict, t.Cases = runner.Pass, t.Cases+1
	case o.Status == oracles.Failed:
		t.Verdict, t.Cases, t.Finding = failed, t.Cases+1, runner.NewFinding(oracles.Lookup(id), c.subject, checked, o)
	case o.Status == oracles.Inconclusive && !errors.Is(o.Err, spec.ErrLimit):
		c.trouble = o.Err
	default:
		c.Skip(id, name, o.Summary)
	}
}

func (r *Result) conclude(subject string) {
	r.Properties = slices.DeleteFunc(append([]*Tally{}, r.Properties...), func(t *Tally) bool { return t.Cases == 0 })
	r.NotChecked = append([]*Gap{}, r.NotChecked...)
	failure := slices.IndexFunc(r.Properties, func(t *Tally) bool { return t.Verdict == failed })
	switch {
	case r.invalid != nil:
		r.Verdict, r.Message = Invalid, r.invalid.Error()
	case failure >= 0:
		r.Verdict, r.Message = failed, r.Properties[failure].Finding.Summary
	case r.trouble != nil:
		r.Verdict, r.Message = runner.Inconclusive, r.trouble.Error()
	case len(r.Properties) == 0:
		r.Verdict, r.Message = runner.Unsupported, "nothing of it could be checked on "+subject
	default:
		r.Verdict = runner.Pass
	}
}
