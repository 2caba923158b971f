package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/tfconform/conform/internal/mutants"
)

// spareFindings is how many more findings than faults a run may give.
const spareFindings = 2

// A count is what one run found of the faults in a build.
type count struct {
	Faults []string `json:"faults"`
	Status int      `json:"status"`
	Titles []string `json:"titles"` // one for each finding
	// Unseen are the faults that, alone, fail the case of no finding.
	Unseen []string `json:"unseen"`
}

func (c count) misses() bool { return len(c.Unseen) > 0 || len(c.Titles) > len(c.Faults)+spareFindings }

func (c count) String() string {
	line := fmt.Sprintf("%3d findings: %s", len(c.Titles), strings.Join(c.Faults, " + "))
	if c.Status != red {
		line += fmt.Sprintf("  (status %d)", c.Status)
	}
	if len(c.Unseen) > 0 {
		line += "  (none shows " + strings.Join(c.Unseen, ", ") + ")"
	}
	return strings.Join(append([]string{line}, c.Titles...), "\n      ")
}

func (t trials) countFindings(ctx context.Context, dir string, faults []mutants.Program) (count, error) {
	c := count{Titles: []string{}, Unseen: []string{}}
	w, err := t.newWorkspace(dir, faults)
	if err != nil {
		return c, err
	}
	build := faults[0]
	if len(faults) > 1 {
		build, _ = mutants.Combine(faults...) // they were drawn so that they do
	}
	var findings []finding
	if c.Status, findings, err = w.run(ctx, build, firstSeed); err != nil {
		return c, err
	}
	for _, f := range findings {
		c.Titles = append(c.Titles, cmp.Or(f.Title, f.Summary))
	}
	for _, p := range faults {
		c.Faults = append(c.Faults, p.Name)
		shows, err := w.failsAny(ctx, p, findings)
		if err != nil {
			return c, err
		}
		if !shows {
			c.Unseen = append(c.Unseen, p.Name)
		}
	}
	return c, nil
}

func summarizeFindings(text io.Writer, counts []count) {
	var total, most, complete int
	for _, c := range counts {
		total, most = total+len(c.Titles), max(most, len(c.Titles))
		if len(c.Unseen) == 0 {
			complete++
		}
	}
	fmt.Fprintf(text, "A run gives %.2f findings on average, and at most %d. Every fault shows in %d of %d runs.\n",
		float64(total)/float64(len(counts)), most, complete, len(counts))
}
