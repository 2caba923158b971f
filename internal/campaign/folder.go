package campaign

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/reproducer"
	"github.com/tfconform/conform/internal/runner"
)

// stateName is a report on every property that a campaign has ever searched.
const stateName = "campaign.json"

// A Folder is where results are kept. One process uses it at a time.
type Folder struct {
	Dir     string
	lock    *flock.Flock
	views   views
	savedAt time.Time // by SaveSoon
	// written holds the findings of this process. Any other folder of the same name has
	// the issue and the script of an earlier run, perhaps on another implementation.
	written map[string]bool
}

// OpenFolder creates dir if need be, and takes it. Any certificate in it is
// withdrawn, for the results that it rests on are about to be replaced.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{Dir: dir, lock: flock.New(filepath.Join(dir, ".lock")), written: map[string]bool{}}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("%s is in use by another conform; give each its own --out", dir)
	}
	if err := errors.Join(f.withdrawCertificates(), f.removeDrafts()); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// OpenResults is OpenFolder for a run or a merge, which would overwrite the report of
// a campaign, and so refuses its folder.
func OpenResults(dir string) (*Folder, error) {
	folder, err := OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	if state, err := folder.State(); state != nil || err != nil {
		return nil, errors.Join(fmt.Errorf("%s holds a campaign of conform fuzz; use another --out", dir), folder.Close())
	}
	return folder, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.lock.Close() }

// Save writes the findings that are not yet saved, and then the report.
func (f *Folder) Save(r *report.Report) error {
	if err := f.saveResults(r); err != nil {
		return err
	}
	return f.refreshViews(r)
}

// SaveSoon is Save for a caller that will save again. It
// leaves a report that is only a moment old, unless there is a new finding to list.
func (f *Folder) SaveSoon(r *report.Report) error {
	isNew := func(finding *runner.Finding) bool { return finding.Path == "" }
	if time.Since(f.savedAt) < saveInterval && !slices.ContainsFunc(r.Properties, func(p *runner.Result) bool { return slices.ContainsFunc(p.Findings, isNew) }) {
		return nil
	}
	f.savedAt = time.Now()
	return f.Save(r)
}

func (f *Folder) saveResults(r *report.Report) error {
	if err := f.saveFindings(r); err != nil {
		return err
	}
	return f.writeJSON(report.FileName, r)
}

func (f *Folder) saveFindings(r *report.Report) error {
	for _, p := range r.Properties {
		for _, finding := range p.Findings {
			if finding.Path != "" {
				continue
			}
			name := finding.Folder()
			if err := f.writeFinding(name, reproducer.FaultOf(r, p, finding)); err != nil {
				return err
			}
			finding.Path = name
		}
	}
	return nil
}

// removeDrafts clears away what a killed process was writing.
func (f *Folder) removeDrafts() (err error) {
	for _, pattern := range []string{"findings/.*-*", "." + stateName + "-*", "." + statusName + "-*", "." + report.FileName + "-*", "." + pageName + "-*", "." + junitName + "-*"} {
		drafts, _ := fs.Glob(os.DirFS(f.Dir), pattern) // the patterns are well formed
		for _, draft := range drafts {
			err = errors.Join(err, os.RemoveAll(filepath.Join(f.Dir, draft)))
		}
	}
	return err
}

func (f *Folder) writeFinding(name string, fault *reproducer.Fault) error {
	if f.written[name] { // by a property's kin
		return nil
	}
	files, err := fault.Files()
	if err == nil {
		err = corpus.Replace(filepath.Join(f.Dir, name), fault.Case, files)
	}
	f.written[name] = err == nil
	return err
}

// State returns the campaign that the folder holds, or nil.
func (f *Folder) State() (*report.Report, error) {
	state, err := report.Read(f.Dir, stateName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return state, err
}
