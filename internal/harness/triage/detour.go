package triage

// Whether a failure comes from the site of a finding.

import (
	"iter"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/property"
)

// byDetour returns the finding whose site the case passes without. If there is none, it returns
// the failure that is left once the case goes around all their sites.
func (in *inquiry) byDetour() (_ *Finding, rest Trial) {
	rest = in.Trial
	if rest.Draft == nil {
		return nil, rest
	}
	for _, f := range in.candidates() {
		for _, cause := range f.Causes {
			graph, isGraph := rest.asGraph()
			if !isGraph || !in.mayExplain(cause, graph.Outcome) || !property.HasSite(graph.Case, cause.Site) {
				continue
			}
			// An error in new words is only explained by an op, or the many with a construct would be one.
			if _, isEvident := evidentCause(graph); isEvident && !property.IsOp(cause.Site) {
				continue
			}
			draft, ok := graph.Property.Around(graph.Case, cause.Site)
			if !ok {
				continue
			}
			if draft == nil {
				return f, rest
			}
			switch around := in.try(graph.Property, draft); around.Status {
			case property.Passed:
				return f, rest
			case property.Failed:
				if graph.Property == rest.Property {
					graph.Draft = rest.Draft // whose edits go further
				}
				around.Draft = detoured{graph.Draft, graph.Property, cause.Site}
				if same := in.byEvidentCause(around); same != nil {
					return same, around
				}
				rest = around
			}
		}
	}
	return nil, rest
}

// detoured is a draft whose cases go around a site, so that reducing it cannot slide back there.
type detoured struct {
	property.Draft
	property *property.Property
	site     string
}

func (d detoured) Case() (*corpus.Case, bool) {
	c, decided := d.Draft.Case()
	if !decided || !property.HasSite(c, d.site) {
		return c, decided
	}
	if around, _ := d.property.Around(c, d.site); around != nil {
		return around.Case()
	}
	return nil, false
}

func (d detoured) Smaller() iter.Seq[property.Draft] {
	return func(yield func(property.Draft) bool) {
		for smaller := range d.Draft.Smaller() {
			if !yield(detoured{smaller, d.property, d.site}) {
				return
			}
		}
	}
}
