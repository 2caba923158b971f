package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/harness/runner"
)

// ColumnsFolder holds, beside a matrix, a folder of results for each column.
const ColumnsFolder = "implementations"

// A Matrix sets the verdicts of several reports side by side.
type Matrix struct {
	Format  int      `json:"format"`
	Columns []Column `json:"implementations"`
	Rows    []Row    `json:"properties"`
	Changes *Changes `json:"baseline,omitempty"`
}

// A Column sums up one report.
type Column struct {
	Implementation
	Profile string `json:"profile"`
	Label   string `json:"label"` // the name, and as much more as tells the columns apart
	Folder  string `json:"folder"`
	Totals
	Certified bool `json:"certified"`
}

// Relocate makes the paths of the column's report start from the matrix's folder.
func (c Column) Relocate(r *Report) {
	for _, p := range r.Properties {
		for _, f := range p.Findings {
			f.Path = c.Folder + "/" + f.Path
		}
	}
}

// A Row is one property. It has a cell per column, nil where the property was not run.
type Row struct {
	ID    string    `json:"id"`
	Cells []*Totals `json:"results"`
}

var unfitForAName = regexp.MustCompile(`[^\w.+-]+`)

// NewMatrix gives each report a column.
func NewMatrix(reports []*Report) *Matrix {
	m, rows := &Matrix{Format: formatVersion}, map[string][]*Totals{}
	for i, r := range reports {
		column := Column{Implementation: r.Implementation, Profile: r.Profile, Label: labelOf(r, reports), Totals: Sum(r.Properties...)}
		column.Verdict = r.Verdict()
		column.Certified = r.Certification != nil && r.Certification.Issued
		name := strings.Trim(unfitForAName.ReplaceAllString(strings.ToLower(column.Label), "-"), ".+-")
		column.Folder = fmt.Sprintf("%s/%.60s", ColumnsFolder, cmp.Or(name, "unnamed"))
		for slices.ContainsFunc(m.Columns, func(other Column) bool { return other.Folder == column.Folder }) {
			column.Folder += fmt.Sprintf("-%d", i+1)
		}
		m.Columns = append(m.Columns, column)
		for _, p := range r.Properties {
			if rows[p.ID] == nil {
				rows[p.ID] = make([]*Totals, len(reports))
			}
			cell := Sum(p)
			cell.Ops = nil // they are in the column's own report
			rows[p.ID][i] = &cell
		}
	}
	for _, id := range inOrder(rows) {
		m.Rows = append(m.Rows, Row{id, rows[id]})
	}
	return m
}

func labelOf(r *Report, all []*Report) string {
	label := r.Implementation.Name
	for _, trait := range []func(*Report) string{
		func(r *Report) string { return r.Implementation.Version },
		func(r *Report) string { return r.Profile },
		func(r *Report) string { return "(conform " + r.Harness + ")" },
	} {
		if slices.ContainsFunc(all, func(other *Report) bool {
			return other.Implementation.Name == r.Implementation.Name && trait(other) != trait(r)
		}) {
			label += " " + trait(r)
		}
	}
	return label
}

// cellText gives a verdict with its number of findings.
func cellText(cell *Totals) string {
	switch {
	case cell == nil:
		return "not run"
	case cell.Findings > 0:
		return fmt.Sprintf("%s (%d)", cell.Verdict, cell.Findings)
	}
	return string(cell.Verdict)
}

// table returns the matrix as rows of text: a heading, what each column is, and the
// properties. style gets each cell's text, and its verdict if it has one.
func (m *Matrix) table(style func(text string, verdict runner.Verdict) string) (rows [][]string) {
	about := func(title string, text func(Column) string) {
		row := []string{title}
		for _, column := range m.Columns {
			row = append(row, style(oneLine(text(column)), ""))
		}
		rows = append(rows, row)
	}
	about("Property", func(c Column) string { return c.Label })
	for _, r := range m.Rows {
		row := []string{style(oneLine(r.ID), "")}
		for _, cell := range r.Cells {
			row = append(row, style(cellText(cell), cmp.Or(cell, &Totals{}).Verdict))
		}
		rows = append(rows, row)
	}
	about("Version", func(c Column) string { return c.Version })
	about("Profile", func(c Column) string { return c.Profile })
	about("Verdict", func(c Column) string { return string(c.Verdict) })
	about("Cases checked", func(c Column) string { return Number(c.Cases) })
	about("Cases passed", func(c Column) string { return Number(c.Passed) })
	about("Cases refused", func(c Column) string { return Number(c.Refused) })
	about("Findings", func(c Column) string { return Number(c.Findings) })
	return rows
}

// Markdown returns the matrix as a table, followed by the changes if there are any.
func (m *Matrix) Markdown() []byte {
	var text []byte
	for i, row := range m.table(func(text string, verdict runner.Verdict) string {
		if verdict == runner.Fail {
			return "**" + text + "**"
		}
		return Inline(text)
	}) {
		if text = fmt.Appendf(text, "| %s |\n", strings.Join(row, " | ")); i == 0 {
			text = fmt.Appendf(text, "|%s\n", strings.Repeat("---|", len(row)))
		}
	}
	for _, list := range m.Changes.Lists() {
		text = fmt.Appendf(text, "\n%s: %d\n", list.Title, len(list.Changes))
		for _, change := range list.Changes {
			text = fmt.Appendf(text, "- %s\n", Inline(change.String()))
		}
	}
	return text
}
