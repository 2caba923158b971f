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
	text, err := load.Text(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if mayBeMissing && errors.Is(err, os.ErrNotExist) {
		return f, nil
	}
	if err == nil {
		err = f.parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) parse(text []byte) error {
	var d document
	switch err := load.StrictJSON(text, &d); {
	case d.Format > format:
		return fmt.Errorf("format %d is newer than this version of conform", d.Format)
	case err != nil:
		return err
	}
	for i, e := range d.Faults {
		fault, err := f.resolve(e)
		if err != nil {
			return fmt.Errorf("fault %d: %w", i+1, err)
		}
		f.Faults, f.entries = append(f.Faults, fault), append(f.entries, e)
	}
	return nil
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

// Update accepts the findings that are not yet known, and drops the faults that are
// mended or have changed. A finding that holds no case is read from its folder under out.
func (f *File) Update(results []*runner.Result, lapses []runner.Lapse, out string) (added, dropped int, err error) {
	d := document{Format: format, Faults: []entry{}}
	var gone []entry
	for i, fault := range f.Faults {
		if slices.ContainsFunc(lapses, func(l runner.Lapse) bool {
			return (l.Verdict == runner.Pass || l.Verdict == runner.Fail) && l.Case == fault.Case.Name && l.Property == fault.Property.ID
		}) {
			gone = append(gone, f.entries[i])
		} else {
			d.Faults = append(d.Faults, f.entries[i])
		}
	}
	cases := strings.TrimSuffix(filepath.Base(f.path), filepath.Ext(f.path)) + "-cases/"
	for _, r := range results {
		for _, finding := range r.Findings {
			e := entry{r.ID, finding.Summary, finding.Kind, cases + finding.Name}
			if finding.Known != "" || slices.ContainsFunc(d.Faults, func(other entry) bool { return other.Case == e.Case }) {
				continue
			}
			if err := saveReproducer(f.folderOf(e), finding, out); err != nil {
				return 0, 0, err
			}
			d.Faults, added = append(d.Faults, e), added+1
		}
	}
	text, err := load.FormatJSON(d, " ")
	if err != nil {
		return 0, 0, err
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return 0, 0, err
	}
	if err := load.WriteFile(f.path, text); err != nil {
		return 0, 0, err
	}
	return added, len(gone), f.removeReproducers(gone, d.Faults, filepath.Join(filepath.Dir(f.path), cases))
}

// removeReproducers removes the folders that no entry needs any more. Only those
// right under dir, where Update writes, are not the user's own.
func (f *File) removeReproducers(gone, kept []entry, dir string) (err error) {
	for _, e := range gone {
		folder := f.folderOf(e)
		if filepath.Dir(folder) == dir && !slices.ContainsFunc(kept, func(other entry) bool { return load.IsSameFile(f.folderOf(other), folder) }) {
			err = errors.Join(err, os.RemoveAll(folder))
		}
	}
	return err
}

func saveReproducer(dir string, finding *runner.Finding, out string) (err error) {
	c := finding.Case
	if c == nil {
		if c, err = corpus.Read(filepath.Join(out, finding.Path)); err != nil {
			return err
		}
	}
	return corpus.Write(dir, c)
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
