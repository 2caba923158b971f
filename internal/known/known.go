// Package known reads and writes files of accepted faults. docs/known-faults.md
// describes them.
package known

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
)

const format = 1

type document struct {
	Format int     `json:"format"`
	Faults []entry `json:"faults"`
}

type entry struct {
	Property string       `json:"property"`
	Reason   string       `json:"reason"`
	Kind     oracles.Kind `json:"kind,omitempty"`
	Case     string       `json:"case"` // a folder, from that of the file
}

// A File holds accepted faults.
type File struct {
	Faults []runner.KnownFault

	path    string
	entries []entry // one per fault
}

// Read reads a file and its reproducers. If mayBeMissing, one that does not exist is empty.
func Read(path string, mayBeMissing bool) (*File, error) {
	f := &File{path: path}
	entries, err := readEntries(path)
	if mayBeMissing && errors.Is(err, os.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, e := range entries {
		fault, err := f.resolve(e)
		if err != nil {
			return nil, fmt.Errorf("%s: fault %d: %w", path, i+1, err)
		}
		f.Faults, f.entries = append(f.Faults, fault), append(f.entries, e)
	}
	return f, nil
}

func readEntries(path string) ([]entry, error) {
	text, err := load.Text(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, err
	}
	var d document
	err = load.StrictJSON(text, &d)
	if d.Format > format {
		return nil, fmt.Errorf("format %d is newer than this version of conform", d.Format)
	}
	return d.Faults, err
}

func (f *File) resolve(e entry) (fault runner.KnownFault, err error) {
	fault.Property, fault.Reason, fault.Kind = oracles.Lookup(e.Property), e.Reason, e.Kind
	switch {
	case fault.Property == nil:
		return fault, fmt.Errorf("property %q is unknown; conform list prints them", e.Property)
	case strings.TrimSpace(e.Reason) == "":
		return fault, errors.New(`it needs a "reason"`)
	case !slices.Contains([]oracles.Kind{"", oracles.Wrong, oracles.Error, oracles.Crash, oracles.Timeout}, e.Kind):
		return fault, fmt.Errorf("kind %q is none of wrong, error, crash and timeout", e.Kind)
	case e.Case == "":
		return fault, errors.New(`it needs a "case": the folder of a reproducer`)
	}
	if fault.Case, err = corpus.Read(f.folderOf(e)); err != nil {
		return fault, err
	}
	if !fault.Property.Reproduces(fault.Case) {
		return fault, fmt.Errorf("%s is no case of the property %s", fault.Case.Name, e.Property)
	}
	return fault, oracles.CanReplay(fault.Case)
}

func (f *File) folderOf(e entry) string {
	if filepath.IsAbs(e.Case) {
		return filepath.Clean(e.Case)
	}
	return filepath.Join(filepath.Dir(f.path), filepath.FromSlash(e.Case))
}

// DescribeLapse says what has become of a known fault.
func DescribeLapse(lapse runner.Lapse) string {
	what := "no longer fails"
	if lapse.Verdict == runner.Fail {
		what = "now fails in another way"
	} else if lapse.Verdict != runner.Pass {
		what = "could not be checked (" + string(lapse.Verdict) + ")"
	}
	return fmt.Sprintf("A known fault of %s %s: %s", lapse.Property, what, lapse.Case)
}
