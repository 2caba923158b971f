package triage

import (
	"cmp"
	"context"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// A Trial is one checked case.
type Trial struct {
	property.Outcome
	Property *property.Property
	Case     *corpus.Case
	Draft    property.Draft // nil if the case cannot be reduced
}

// shown returns the case, or one that shows its failure more directly.
func (t Trial) shown() *corpus.Case { return cmp.Or(t.Shown, t.Case) }

var runsGraphs = oracles.Lookup("execution.matches-model")

// asGraph returns t with a draft that is edited node by node, or false if it can have none.
// Where a graph that the check has made runs wrongly, that takes the place of the case.
func (t Trial) asGraph() (Trial, bool) {
	if t.Shown != nil && t.Stage == fail.Execution && t.Shown.HasAnswer() {
		t.Property, t.Case, t.Shown = runsGraphs, t.Shown, nil
	}
	t.Draft = t.Property.DraftOf(t.Case.Run)
	return t, t.Draft != nil && t.Case.Cause == ""
}

// FailsLike reports whether t fails in the same way as another, which has failed.
func (t Trial) FailsLike(other Trial) bool {
	switch {
	case t.Status != property.Failed || !t.Kind.IsLike(other.Kind):
		return false
	case t.Kind != other.Kind:
		return true
	}
	return t.Stage == other.Stage && t.Symptom == other.Symptom && t.Code == other.Code &&
		t.Site == other.Site && siteInWords(t.Outcome) == siteInWords(other.Outcome)
}

// try checks a draft, if that has one right answer.
func (in *inquiry) try(p *property.Property, draft property.Draft) Trial {
	c, decided := draft.Case()
	if !decided {
		return Trial{Outcome: property.Outcome{Status: property.Vacuous}}
	}
	t := in.check(in.ctx, p, draft, c)
	if !t.IsUndeclared() {
		in.checks++
	}
	return t
}

func (t *Triage) check(ctx context.Context, p *property.Property, draft property.Draft, c *corpus.Case) Trial {
	return Trial{p.Check(ctx, t.Subject, c), p, c, draft}
}

// A Cost is a share of the Patience with an implementation that keeps hanging or dying. It is
// counted, not timed, so that it runs out at the same case on every machine.
type Cost int

// Patience is what one step of a search may spend.
const Patience Cost = 60

// CostOf returns what an outcome has cost.
func CostOf(o property.Outcome) Cost {
	switch {
	case o.Kind == fail.Timeout:
		return 30
	case o.Status == property.Inconclusive:
		return 6
	case o.Kind == fail.Crash:
		return 3
	}
	return 0
}
