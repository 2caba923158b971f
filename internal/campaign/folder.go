package campaign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/report"
)

const (
	reportName = "report.json"
	// stateName is a report on every property that a campaign has ever searched.
	stateName = "campaign.json"
)

// A Folder is where results are kept. One process uses it at a time.
type Folder struct {
	Dir  string
	lock *flock.Flock
}

// OpenFolder creates dir if need be, and takes it.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f := &Folder{dir, flock.New(filepath.Join(dir, ".lock"))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("%s is in use by another conform; give each its own --out", dir)
	}
	return f, nil
}

// Close releases the folder.
func (f *Folder) Close() error { return f.lock.Close() }

// Save writes the findings that are not yet saved, and then the report.
func (f *Folder) Save(r *report.Report) error {
	for _, p := range r.Properties {
		for _, finding := range p.Findings {
			if finding.Path != "" {
				continue
			}
			name := path.Join("findings", finding.Name)
			if err := corpus.Write(filepath.Join(f.Dir, name), finding.Case); err != nil {
				return err
			}
			finding.Path = name
		}
	}
	return f.replace(reportName, r)
}

func (f *Folder) replace(name string, r *report.Report) error {
	var content bytes.Buffer
	if err := report.WriteJSON(&content, r); err != nil {
		return err
	}
	return load.WriteFile(filepath.Join(f.Dir, name), content.Bytes())
}

// State returns the campaign that the folder holds, or nil.
func (f *Folder) State() (*report.Report, error) {
	text, err := load.Text(os.DirFS(f.Dir), stateName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	state := &report.Report{}
	if err == nil {
		err = json.Unmarshal(text, state)
	}
	if err == nil {
		err = validate(state)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(f.Dir, stateName), err)
	}
	return state, nil
}

func validate(state *report.Report) error {
	if state.Format != report.Format {
		return fmt.Errorf("format %d is not one that this version of conform reads", state.Format)
	}
	for _, p := range state.Properties {
		if p == nil {
			return errors.New("a property is null")
		}
		for _, finding := range p.Findings {
			if finding == nil || finding.Path == "" {
				return fmt.Errorf("a finding of %s names no case", p.ID)
			}
		}
	}
	return nil
}
