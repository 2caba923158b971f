package triage

// Whether a fault that shows at one op, or under one label, belongs to that at all.

import (
	"fmt"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles/property"
)

// A survey asks how many of a property's cases with certain operands have a symptom.
type survey struct {
	property *property.Property
	symptom  property.Symptom
	operands operands
}

// operands are the dtypes of a case's feeds and constants, as far as they are asked about.
type operands struct{ first, all string }

func operandsOf(c *corpus.Case) (o operands) {
	for _, n := range c.Graph.GetNode() {
		if n.GetOp() == "Placeholder" || n.GetOp() == "Const" {
			o.all += fmt.Sprint(n.Attr["dtype"].GetType(), " ")
			if o.first == "" {
				o.first = o.all
			}
		}
	}
	return o
}

// isWidespread reports whether a good part of the cases with other labels and like operands fail
// in the same way. The fault then lies in what they share, such as the rounding of a dtype.
func (in *inquiry) isWidespread(reduced Trial, cause Cause) bool {
	if cause.Site == "" || cause.Site != reduced.shown().Cause || reduced.Kind != property.Wrong {
		return false
	}
	own := operandsOf(reduced.Case)
	for _, like := range []operands{own, {first: own.first}} {
		s := survey{reduced.Property, cause.Symptom, like}
		if _, isDone := in.surveys[s]; !isDone {
			if in.surveys == nil {
				in.surveys = map[survey]bool{}
			}
			in.surveys[s] = in.take(s)
		}
		if in.surveys[s] {
			return true
		}
	}
	return false
}

// take draws the same cases under any seed, so that a fault has one cause in every run.
func (in *inquiry) take(s survey) bool {
	const mostDraws, mostChecks, mostOfALabel, fewestLabels = 3000, 100, 4, 4
	drafts := s.property.Drafts(generators.Settings{Subject: in.Subject.Description})
	tried, failing := map[string]int{}, map[string]bool{}
	var spent Cost
	for draw, checks := 0, 0; draw < mostDraws && checks < mostChecks && spent < Patience; draw++ {
		draft := drafts.Example(draw)
		c, decided := draft.Case()
		if !decided || tried[c.Cause] == mostOfALabel {
			continue
		}
		if has := operandsOf(c); has != s.operands && (operands{first: has.first}) != s.operands {
			continue
		}
		t := in.try(s.property, draft)
		spent += CostOf(t.Outcome)
		if t.Status == property.Passed || t.Status == property.Failed {
			tried[c.Cause]++
			checks++
		}
		if t.Status == property.Failed && t.Symptom.Class() == s.symptom {
			failing[c.Cause] = true
		}
	}
	return len(failing) >= fewestLabels && 3*len(failing) >= len(tried)
}
