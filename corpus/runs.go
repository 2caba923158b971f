package corpus

import (
	"fmt"

	"github.com/tfconform/conform/spec"
)

// Runs returns the prior runs and then the case's own, each as a case by itself.
func (c *Case) Runs() (runs []*Case) {
	for _, prior := range c.Prior {
		run := *prior
		run.Graph = c.Graph
		runs = append(runs, &run)
	}
	return append(runs, &Case{Run: c.Run, Want: c.Want, Bounds: c.Bounds, Error: c.Error, Exact: c.Exact})
}

// priorFile is an entry of prior_runs in case.json.
type priorFile struct {
	Feeds   map[string]Tensor `json:"feeds,omitzero"`
	Fetches []string          `json:"fetches,omitzero"`
	Targets []string          `json:"targets,omitempty"`
	Want    []Tensor          `json:"want,omitzero"`
	Error   string            `json:"error,omitempty"`
	Exact   bool              `json:"exact,omitempty"`
}

func (c *Case) describePrior() (files []priorFile) {
	for _, run := range c.Runs()[:len(c.Prior)] {
		f := run.describe()
		files = append(files, priorFile{f.Feeds, f.Fetches, f.Targets, f.Want, f.Error, f.Exact})
	}
	return files
}

func (c *Case) setPrior(files []priorFile) error {
	for i, f := range files {
		run := &Case{Run: spec.Run{Fetches: f.Fetches, Targets: f.Targets}, Exact: f.Exact}
		err := run.setRun(&caseFile{Feeds: f.Feeds, Fetches: f.Fetches, Want: f.Want, Error: f.Error})
		if err == nil {
			err = run.checkElements()
		}
		if err != nil {
			return fmt.Errorf("prior run %d: %w", i+1, err)
		}
		c.Prior = append(c.Prior, run)
	}
	return nil
}
