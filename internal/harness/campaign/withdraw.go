package campaign

// A folder never claims more than the latest command has reached: earlier results go before
// it starts, and what it saves on the way is marked as unfinished.

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

var (
	// derivedFiles are the results that can be made again from a report.
	derivedFiles = []string{badgeName, certificateTextName, certificateName, pageName, junitName, matrixName}
	resultFiles  = append([]string{statusName, report.FileName}, derivedFiles...)
)

// Withdraw removes the reports and certificates of earlier commands, also those under a
// matrix. Findings and a campaign's state stay, and a campaign keeps an unfinished report.
func (f *Folder) Withdraw() error {
	state, err := f.State()
	if err != nil {
		return err
	}
	if state == nil {
		return errors.Join(f.withdraw(resultFiles), f.withdrawColumns(resultFiles, nil))
	}
	if err := f.withdraw(append([]string{report.FileName}, derivedFiles...)); err != nil {
		return err
	}
	return f.writeJSON(report.FileName, cutShort(state))
}

// WithdrawUnused withdraws the results in dir, for a run that would write there only if it
// found something. It leaves a campaign alone, and a folder that is in use.
func WithdrawUnused(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	folder, err := OpenResults(dir)
	switch {
	case errors.Is(err, errCampaign), errors.Is(err, errInUse):
		return nil
	case err != nil:
		return err
	}
	return errors.Join(folder.Withdraw(), folder.Close())
}

// Restore undoes Withdraw, for a command that is refused before it has checked anything.
func (f *Folder) Restore() (err error) {
	for path, content := range f.withdrawn {
		err = errors.Join(err, load.WriteFile(path, content))
	}
	return err
}

// withdraw removes those of the named files that are ours.
func (f *Folder) withdraw(names []string) error {
	for _, name := range names {
		content, err := readOurs(f.Dir, name)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrForeign) {
			continue
		}
		path := filepath.Join(f.Dir, name)
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			return err
		}
		f.withdrawn[path] = content
	}
	return nil
}

// withdrawColumns does so in the folders of an earlier matrix, except the spared ones.
// It follows no link, and leaves alone a campaign that someone keeps there.
func (f *Folder) withdrawColumns(names, spared []string) error {
	parent := filepath.Join(f.Dir, report.ColumnsFolder)
	switch info, err := os.Lstat(parent); {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || !info.IsDir():
		return err
	}
	entries, err := os.ReadDir(parent)
	for _, entry := range entries {
		column := &Folder{Dir: filepath.Join(parent, entry.Name()), withdrawn: f.withdrawn}
		if entry.IsDir() && !isAmong(column.Dir, spared) && refuseCampaign(column.Dir) == nil {
			err = errors.Join(err, column.withdraw(names))
		}
	}
	return err
}

func isAmong(dir string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool { return load.IsSameFile(dir, other) })
}

// cutShort returns the report of a campaign that is under way, as it must read if the
// process is killed: no property has held yet.
func cutShort(r *report.Report) *report.Report {
	short := *r
	short.Properties = slices.Clone(r.Properties)
	for i, p := range r.Properties {
		if p.Verdict == runner.Pass || p.Verdict == runner.Known {
			open := *p
			open.Verdict, open.Reason = runner.Inconclusive, "the search has not come to its end"
			short.Properties[i] = &open
		}
	}
	return &short
}

// WithPending returns the report of a run that is under way, as it must read if the process
// is killed: with the properties that are still to come.
func (plan Plan) WithPending(r *report.Report) *report.Report {
	whole := *r
	whole.Properties = slices.Clone(r.Properties)
	for _, p := range plan.Properties[len(r.Properties):] {
		whole.Properties = append(whole.Properties, &runner.Result{
			ID: p.ID, Verdict: runner.Inconclusive, Reason: "the run has not got this far",
			Findings: []*triage.Finding{},
		})
	}
	return &whole
}
