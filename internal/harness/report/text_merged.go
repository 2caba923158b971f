package report

import (
	"fmt"
	"path/filepath"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/lipgloss/table"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

// Merged writes one report as a run does, and several as their matrix. They are
// saved in dir.
func (p *Printer) Merged(reports []*Report, matrix *Matrix, dir string) {
	if r := reports[0]; len(reports) == 1 {
		fmt.Fprintln(p.out, oneLine(r.Implementation.String()))
		for _, result := range r.Properties {
			p.Result(withCases(result, dir), func(f *triage.Finding) string {
				return r.replayOf(shell.Path(filepath.Join(dir, f.Path)))
			})
		}
		p.Totals(r)
		p.Coverage(r, false)
		p.Lapses(r)
		p.Certification(r)
	} else {
		rows := matrix.table(p.tinted)
		grid := table.New().Border(lipgloss.NormalBorder()).Headers(rows[0]...).Rows(rows[1:]...).
			StyleFunc(func(_, _ int) lipgloss.Style { return p.renderer.NewStyle().Padding(0, 1) })
		fmt.Fprintln(p.out, grid)
		for _, r := range reports {
			for _, gap := range r.Gaps() {
				fmt.Fprintln(p.out, oneLine(r.Implementation.Name+": "+gap))
			}
		}
	}
	for _, r := range reports {
		for _, note := range r.Notes {
			fmt.Fprintln(p.out, oneLine(r.Implementation.Name+": "+note))
		}
	}
	for _, list := range matrix.Changes.Lists() {
		fmt.Fprintf(p.out, "%s: %d\n", p.tinted(list.Title, list.Tone), len(list.Changes))
		for _, change := range list.Changes {
			p.Indented("- " + change.String())
		}
	}
}

// withCases returns a copy of r whose findings hold the cases that are saved in dir.
func withCases(r *runner.Result, dir string) *runner.Result {
	read := *r
	read.Findings = nil
	for _, f := range r.Findings {
		own := *f
		if c, err := corpus.Read(filepath.Join(dir, f.Path)); err == nil { // else it is shown without its program
			own.Case = c
		}
		read.Findings = append(read.Findings, &own)
	}
	return &read
}

// Certification says whether r has its certificate, and why not.
func (p *Printer) Certification(r *Report) {
	switch c := r.Certification; {
	case c == nil:
	case c.Issued:
		fmt.Fprintf(p.out, "Certified for the profile %s.\n", r.Profile)
	default:
		fmt.Fprintf(p.out, "No certificate for the profile %s:\n", oneLine(r.Profile))
		for _, reason := range c.Withheld {
			p.Indented(reason)
		}
	}
}
