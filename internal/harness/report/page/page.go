// Package page writes results as one HTML file, which has no script and loads nothing.
package page

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/known"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
)

//go:embed *.html style.css
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"number":   report.Number,
		"count":    report.Count,
		"extent":   report.DescribeExtent,
		"facts":    report.Facts,
		"gravest":  report.Gravest,
		"lapse":    known.DescribeLapse,
		"base":     path.Base,
		"verdicts": func() []runner.Verdict { return runner.Verdicts },
		"percent":  func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
		"words":    func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}).ParseFS(files, "*"))
})

func render(name string, data any) ([]byte, error) {
	var page bytes.Buffer
	err := templates().ExecuteTemplate(&page, name, data)
	return []byte(shell.Printable(page.String())), err
}

// Matrix returns the page of a matrix, which links to the page in each column's folder.
func Matrix(m *report.Matrix) ([]byte, error) { return render("matrix.html", m) }

// A Writer makes the page of one folder again and again, and draws each finding once.
type Writer struct {
	exhibits map[string]*exhibit // by a finding's path
}

type reportView struct {
	*report.Report
	Totals     report.Totals
	Finished   bool
	Components []component
	Findings   []finding
	Coverage   *coverage
}

// Report returns the page of r, whose findings must be saved in dir.
func (w *Writer) Report(dir string, r *report.Report, finished bool) ([]byte, error) {
	view := reportView{Report: r, Totals: report.Sum(r.Properties...), Finished: finished, Components: componentsOf(r), Coverage: coverageOf(r)}
	for _, fault := range report.Faults(r.Properties) {
		view.Findings = append(view.Findings, w.findingOf(filepath.Join(dir, fault.Path), r, fault))
	}
	return render("report.html", view)
}
