package property

// What triage needs in order to find the site of a failure.

import (
	"iter"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/detour"
	"github.com/tfconform/conform/spec"
)

// SitesOf returns the ops and constructs of a case that could be at fault.
func SitesOf(c *corpus.Case) detour.Sites { return detour.SitesOf(c) }

// HasSite reports whether a site is in a case's graph or, if it has none, among the ops of its messages.
func HasSite(c *corpus.Case, site string) bool {
	if c.Graph == nil && IsOp(site) {
		c = &corpus.Case{Run: spec.Run{Graph: asGraph(c.Messages)}}
	}
	return detour.Has(c, site)
}

// IsOp reports whether a site is an op, as against a construct or a label.
func IsOp(site string) bool { return detour.IsOp(site) }

// IsOddity reports whether a site is something unusual about a construct, such as a control edge into a Merge.
func IsOddity(site string) bool { return detour.IsOddity(site) }

// Around returns a form of a case that avoids a site. That is nil if it leaves p nothing to
// check. It returns false if there is no such detour.
func (p *Property) Around(c *corpus.Case, site string) (_ Draft, ok bool) {
	const mostNodes = 500 // the work is quadratic
	if p.FromRun == nil || len(c.Fetches)+len(c.Targets) == 0 || len(c.Graph.GetNode()) > mostNodes {
		return nil, false
	}
	if _, isAnswered := p.DraftOf(c.Run).Case(); !isAnswered && !c.Exact {
		return nil, false
	}
	run := detour.Around(c.Run, site)
	if _, decided := p.DraftOf(run).Case(); decided {
		return p.DraftOf(run), true
	}
	_, isSound := answers.GraphCase(run)
	return nil, isSound || len(run.Fetches)+len(run.Targets) == 0
}

// Substitutes lists the forms of a case that have a similar op in the place of op.
func (p *Property) Substitutes(c *corpus.Case, op string) iter.Seq[Draft] {
	return func(yield func(Draft) bool) {
		for run := range detour.Substitutes(c.Run, op) {
			if p.FromRun == nil || !yield(p.DraftOf(run)) {
				return
			}
		}
	}
}
