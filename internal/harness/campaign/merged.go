package campaign

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/report/page"
)

// OpenMerged is OpenResults for a merge of the folders inputs, which gives these columns.
// dir may be one of them.
func OpenMerged(dir string, inputs []string, columns []report.Column) (*Folder, error) {
	inputs = slices.Clone(inputs)
	for i, input := range inputs {
		if filepath.Base(input) == report.FileName {
			inputs[i] = filepath.Dir(input)
		}
	}
	if err := errors.Join(refuseInside(dir, inputs), refuseColumns(dir, columns)); err != nil {
		return nil, err
	}
	f, err := openResults(dir, mergeFiles)
	if err == nil {
		f.inputs = inputs
	}
	return f, err
}

// refuseInside keeps a merge out of the findings and the columns that it reads.
func refuseInside(dir string, inputs []string) error {
	var parts []string
	for _, input := range inputs {
		parts = append(parts, filepath.Join(input, findingsName), filepath.Join(input, report.ColumnsFolder))
	}
	above, err := filepath.Abs(dir)
	for ; err == nil && above != filepath.Dir(above); above = filepath.Dir(above) {
		if isAmong(above, parts) {
			return fmt.Errorf("%s is a part of the results that are read; use another --out", dir)
		}
	}
	return err
}

func refuseColumns(dir string, columns []report.Column) error {
	if len(columns) < 2 {
		return nil
	}
	for _, column := range columns {
		inner := filepath.Join(dir, column.Folder)
		for _, folder := range []string{filepath.Dir(inner), inner} {
			if info, err := os.Lstat(folder); err == nil && !info.IsDir() {
				return fmt.Errorf("%s %w", folder, ErrForeign)
			}
		}
		if err := errors.Join(refuseCampaign(inner), refuseForeign(inner, runFiles...)); err != nil {
			return err
		}
	}
	return nil
}

// SaveMerged saves what report.Merge gave, in the place of any earlier results: one report
// in the folder itself, and several as their matrix, with a folder for each.
func (f *Folder) SaveMerged(reports []*report.Report, matrix *report.Matrix) error {
	outdated := resultFiles
	if isAmong(f.Dir, f.inputs) {
		outdated = derivedFiles // its report may be the only copy, so it stays until the merge replaces it
	}
	if err := errors.Join(f.withdraw(outdated), f.withdrawColumns(outdated, f.inputs)); err != nil {
		return err
	}
	var err error
	current := slices.Clone(f.inputs)
	if len(reports) == 1 {
		err = f.adopt(reports[0])
	} else {
		err = f.saveMatrix(reports, matrix)
		for _, column := range matrix.Columns {
			current = append(current, filepath.Join(f.Dir, column.Folder))
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(f.writeFile(matrixName, matrix.Markdown()), f.withdrawColumns(resultFiles, current))
}

func (f *Folder) saveMatrix(reports []*report.Report, matrix *report.Matrix) error {
	for i, column := range matrix.Columns {
		inner, err := OpenResults(filepath.Join(f.Dir, column.Folder))
		if err != nil {
			return err
		}
		if err := errors.Join(inner.withdraw(derivedFiles), inner.adopt(reports[i]), inner.Close()); err != nil {
			return err
		}
		column.Relocate(reports[i])
	}
	html, badPage := page.Matrix(matrix)
	junit, badJUnit := report.JUnit(reports...)
	if err := errors.Join(badPage, badJUnit); err != nil {
		return err
	}
	return errors.Join(f.writeJSON(report.FileName, matrix), f.writeFile(pageName, html), f.writeFile(junitName, junit))
}

func (f *Folder) adopt(r *report.Report) error {
	for _, p := range r.Properties {
		for _, finding := range p.Findings {
			path, err := copyFinding(f.Dir, finding.Path, finding.From)
			if err != nil {
				return err
			}
			finding.Path = path
		}
	}
	return f.Finish(r)
}
