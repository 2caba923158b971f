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
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
)

// format 2 adds records, rates and causes to format 1.
const format = 2

type document struct {
	Format  int              `json:"format"`
	Faults  []entry          `json:"faults"`
	Records []*runner.Record `json:"records,omitempty"`
}

type entry struct {
	Property string         `json:"property"`
	Reason   string         `json:"reason"`
	Kind     fail.Kind      `json:"kind,omitempty"`
	Case     string         `json:"case"`           // a folder, from that of the file
	Rate     float64        `json:"rate,omitempty"` // if it is intermittent
	Causes   []triage.Cause `json:"causes,omitempty"`
}

// A File holds accepted faults.
type File struct {
	runner.Accepted

	path    string
	entries []entry // one per fault
}

// Read reads a file and its reproducers. If mayBeMissing, one that does not exist is empty.
func Read(path string, mayBeMissing bool) (*File, error) {
	f := &File{path: path}
	d, err := readDocument(path)
	if mayBeMissing && errors.Is(err, os.ErrNotExist) {
		return f, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.Records = d.Records
	for i, e := range d.Faults {
		fault, err := f.resolve(e)
		if err != nil {
			return nil, fmt.Errorf("%s: fault %d: %w", path, i+1, err)
		}
		f.Faults, f.entries = append(f.Faults, fault), append(f.entries, e)
	}
	return f, nil
}

func readDocument(path string) (d document, err error) {
	text, err := load.Text(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return d, err
	}
	err = load.StrictJSON(text, &d)
	switch {
	case d.Format > format:
		return d, fmt.Errorf("format %d is newer than this version of conform", d.Format)
	case err == nil && slices.Contains(d.Records, nil):
		return d, errors.New("a record is null")
	}
	return d, err
}

func (f *File) resolve(e entry) (fault runner.KnownFault, err error) {
	fault = runner.KnownFault{Property: oracles.Lookup(e.Property), Reason: e.Reason, Kind: e.Kind}
	fault.Rate, fault.Causes = e.Rate, e.Causes
	switch {
	case fault.Property == nil:
		return fault, fmt.Errorf("property %q is unknown; conform list prints them", e.Property)
	case strings.TrimSpace(e.Reason) == "":
		return fault, errors.New(`it needs a "reason"`)
	case !slices.Contains([]fail.Kind{"", fail.Wrong, fail.Error, fail.Crash, fail.Timeout}, e.Kind):
		return fault, fmt.Errorf("kind %q is none of wrong, error, crash and timeout", e.Kind)
	case e.Rate < 0 || e.Rate > 1:
		return fault, errors.New(`its "rate" is not from 0 to 1`)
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
