// Package report holds the results of a run, merges and compares them, and writes them
// as JSON, JUnit XML, a certificate and text.
package report

import (
	"io"

	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// Format is the version of report.json.
const Format = 1

// A Report is report.json.
type Report struct {
	Format         int            `json:"format"`
	Implementation Implementation `json:"implementation"`
	Harness        string         `json:"harness"`         // its version
	Build          string         `json:"build,omitempty"` // of the harness that ran a campaign
	Seed           uint64         `json:"seed"`
	Shard          runner.Shard   `json:"shard,omitzero"`
	Profile        string         `json:"profile"`
	Origin
	// Shortfall is what the profile has and the implementation does not declare.
	Shortfall []string `json:"shortfall,omitempty"`
	// Lapsed lists the known faults whose reproducers did not fail.
	Lapsed     []runner.Lapse   `json:"lapsed,omitempty"`
	Properties []*runner.Result `json:"properties"`

	Certification *Certification `json:"certificate,omitempty"`
	// These are set by a merge.
	Notes   []string `json:"notes,omitempty"`
	Changes *Changes `json:"baseline,omitempty"`
}

// An Origin says how to get a report's results again.
type Origin struct {
	Commands []string `json:"commands,omitempty"` // one for each run that went into it
	Replay   string   `json:"replay,omitempty"`   // the command to which a finding's folder is added
	Bundled  string   `json:"bundled,omitempty"`  // the bundled adapter, if one was used
}

// An Implementation identifies what was tested.
type Implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// New returns a report without results.
func New(d spec.Description, profile *oracles.Profile, seed uint64) *Report {
	return &Report{
		Format: Format, Implementation: Implementation{d.Name, d.Version}, Harness: spec.Version, Seed: seed,
		Profile: profile.Name, Shortfall: profile.Shortfall(d),
	}
}

// Verdicts returns the verdict of each property.
func (r *Report) Verdicts() []runner.Verdict {
	verdicts := make([]runner.Verdict, len(r.Properties))
	for i, p := range r.Properties {
		verdicts[i] = p.Verdict
	}
	return verdicts
}

// WriteJSON writes one indented JSON document.
func WriteJSON(w io.Writer, document any) error {
	text, err := load.FormatJSON(document, "  ")
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}
