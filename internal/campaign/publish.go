package campaign

// What a folder holds besides its findings and report.json.

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/report/page"
)

const (
	pageName            = "index.html"
	junitName           = "junit.xml"
	matrixName          = "matrix.md"
	certificateName     = "certificate.json"
	certificateTextName = "certificate.md"
	badgeName           = "badge.svg"
)

// views are index.html and junit.xml.
type views struct {
	page page.Writer
	due  time.Time
}

// refreshViews writes them only so often that they take a small share of a search.
func (f *Folder) refreshViews(r *report.Report) error {
	const restPerWork = 50
	start := time.Now()
	if start.Before(f.views.due) {
		return nil
	}
	err := f.writeViews(r, false)
	f.views.due = time.Now().Add(max(saveInterval, restPerWork*time.Since(start)))
	return err
}

func (f *Folder) writeViews(r *report.Report, finished bool) error {
	html, badPage := f.views.page.Report(f.Dir, r, finished)
	junit, badJUnit := report.JUnit(r)
	if err := errors.Join(badPage, badJUnit); err != nil {
		return err
	}
	return errors.Join(f.writeFile(pageName, html), f.writeFile(junitName, junit))
}

func (f *Folder) writeFile(name string, content []byte) error {
	return load.WriteFile(filepath.Join(f.Dir, name), content)
}

func (f *Folder) writeJSON(name string, document any) error {
	var content bytes.Buffer
	if err := report.WriteJSON(&content, document); err != nil {
		return err
	}
	return f.writeFile(name, content.Bytes())
}

// Finish saves a report for the last time, with the certificate if it has earned one.
func (f *Folder) Finish(r *report.Report) error {
	if err := f.saveResults(r); err != nil {
		return err
	}
	if err := f.writeViews(r, true); err != nil {
		return err
	}
	c := r.Certificate()
	if c == nil {
		return nil
	}
	if err := f.writeJSON(certificateName, c); err != nil {
		return err
	}
	return errors.Join(f.writeFile(certificateTextName, c.Markdown()), f.writeFile(badgeName, c.Badge()))
}

// withdrawCertificates removes those of earlier results, in the folder and in those
// of a matrix. A badge without a certificate beside it is not ours.
func (f *Folder) withdrawCertificates() error {
	for _, pattern := range []string{".", report.ColumnsFolder + "/*"} {
		certificates, _ := fs.Glob(os.DirFS(f.Dir), path.Join(pattern, certificateName)) // the pattern is well formed
		for _, certificate := range certificates {
			for _, name := range []string{badgeName, certificateTextName, certificateName} {
				if err := os.Remove(filepath.Join(f.Dir, path.Dir(certificate), name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
					return err
				}
			}
		}
	}
	return nil
}

// SaveMerged saves what report.Merge gave: one report in the folder itself, and
// several as their matrix, with a folder for each.
func (f *Folder) SaveMerged(reports []*report.Report, matrix *report.Matrix) error {
	if len(reports) == 1 {
		return errors.Join(f.adopt(reports[0]), f.writeFile(matrixName, matrix.Markdown()))
	}
	for i, column := range matrix.Columns {
		inner, err := OpenFolder(filepath.Join(f.Dir, column.Folder))
		if err != nil {
			return err
		}
		if err := errors.Join(inner.adopt(reports[i]), inner.Close()); err != nil {
			return err
		}
		column.Relocate(reports[i])
	}
	html, badPage := page.Matrix(matrix)
	junit, badJUnit := report.JUnit(reports...)
	if err := errors.Join(badPage, badJUnit); err != nil {
		return err
	}
	return errors.Join(f.writeJSON(report.FileName, matrix), f.writeFile(pageName, html),
		f.writeFile(junitName, junit), f.writeFile(matrixName, matrix.Markdown()))
}

func (f *Folder) adopt(r *report.Report) error {
	for _, p := range r.Properties {
		for _, finding := range p.Findings {
			if err := copyFolder(filepath.Join(f.Dir, finding.Path), finding.From); err != nil {
				return err
			}
		}
	}
	return f.Finish(r)
}

// copyFolder makes the copy appear whole, in the place of any other.
func copyFolder(to, from string) error {
	if load.IsSameFile(to, from) {
		return nil
	}
	draft := filepath.Join(filepath.Dir(to), "."+filepath.Base(to))
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.CopyFS(draft, os.DirFS(from)); err != nil {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	return os.Rename(draft, to)
}
