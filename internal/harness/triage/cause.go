package triage

import (
	"cmp"

	"github.com/tfconform/conform/oracles/property"
)

// A Cause is what failures of one fault have in common. It has no property in it.
type Cause struct {
	Symptom property.Symptom `json:"symptom"`
	// Stage is empty if the site is in the implementation's own words, which hold in any stage.
	Stage property.Stage `json:"stage,omitempty"`
	// Site is an op, a construct, a label or a blanked message. It is empty if the fault is in no
	// one place of its stage.
	Site string `json:"site,omitempty"`
}

// evidentCause returns the cause of a failure, and false if it takes detours to find its site.
func evidentCause(t Trial) (_ Cause, isEvident bool) {
	if site := siteInWords(t.Outcome); site != "" {
		return Cause{Symptom: t.Symptom, Site: site}, true
	}
	cause := Cause{t.Symptom.Class(), t.Stage, cmp.Or(t.Site, t.shown().Cause)}
	isVague := cause.Symptom == property.WrongValue || t.Kind != property.Wrong
	isOfGraph := t.Stage == property.Execution || t.Stage == property.Lowering || t.Stage == property.Deadness
	return cause, cause.Site != "" || !isVague || !isOfGraph
}

func (c Cause) anywhere() Cause { return Cause{Symptom: c.Symptom, Stage: c.Stage} }

// mayExplain reports whether a fault at c's site could give a failure. The wrong value of an op
// can lead to an error or an endless loop further on, and in every stage that runs ops.
func (c Cause) mayExplain(failure property.Failure) bool {
	if property.IsOp(c.Site) && c.Symptom == property.WrongValue && failure.Kind != property.Crash {
		runsOps := failure.Stage != property.Lowering && failure.Stage != property.Deadness
		return c.Stage == failure.Stage || c.Stage == property.Execution && runsOps
	}
	return c.Stage == failure.Stage && c.Symptom == failure.Symptom.Class()
}
