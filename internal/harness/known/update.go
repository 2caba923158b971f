package known

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

// Update accepts the findings that are not yet known, and moves the entries that have
// lapsed to the file DroppedPath. It deletes no reproducer, since no number of passes shows
// that a fault is gone. What others have written to the file since it was read is kept.
//
// A finding that holds no case is read from its folder under out.
func (f *File) Update(results []*runner.Result, lapses []runner.Lapse, out string) (added, dropped int, err error) {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
		return 0, 0, err
	}
	unlock, err := lock(f.path)
	if err != nil {
		return 0, 0, err
	}
	defer unlock()
	current, badCurrent := documentIfAny(f.path)
	retired, badFormer := documentIfAny(f.DroppedPath())
	if err := errors.Join(badCurrent, badFormer); err != nil {
		return 0, 0, err
	}

	kept, former := []entry{}, retired.Faults
	for _, e := range current.Faults {
		if f.hasLapsed(e, lapses) {
			former = append(slices.DeleteFunc(former, e.isSameFault), e)
			dropped++
		} else {
			kept = append(kept, e)
		}
	}
	for _, r := range results {
		for _, finding := range r.Findings {
			e := entry{
				Property: cmp.Or(finding.Property, r.ID), Reason: finding.Headline(), Kind: finding.Kind,
				Case: filepath.Base(f.stem()) + "-cases/" + finding.Name, Rate: finding.Rate, Causes: finding.Causes,
			}
			if finding.Known != "" ||
				slices.ContainsFunc(kept, func(other entry) bool { return other.Case == e.Case }) {
				continue
			}
			if at := slices.IndexFunc(former, e.isSameFault); at >= 0 {
				e.Reason = former[at].Reason
			}
			if err := saveReproducer(f.folderOf(e), finding, out); err != nil {
				return 0, 0, err
			}
			kept = append(kept, e)
			added++
		}
	}
	// In this order, a kill leaves each entry in at least one of the files.
	if dropped > 0 {
		if err := writeDocument(f.DroppedPath(), former, nil); err != nil {
			return 0, 0, err
		}
	}
	return added, dropped, writeDocument(f.path, kept, f.updatedRecords(current.Records, results, kept))
}

// DroppedPath names the file beside this one that keeps the entries that Update drops.
func (f *File) DroppedPath() string { return f.stem() + "-dropped.json" }

func (f *File) stem() string { return strings.TrimSuffix(f.path, filepath.Ext(f.path)) }

func (e entry) isSameFault(other entry) bool {
	return e.Property == other.Property && e.Case == other.Case && e.Kind == other.Kind
}

// hasLapsed reports whether the run replayed e, and it passed or failed in another way.
func (f *File) hasLapsed(e entry, lapses []runner.Lapse) bool {
	at := slices.IndexFunc(f.entries, e.isSameFault)
	return at >= 0 && slices.ContainsFunc(lapses, func(l runner.Lapse) bool {
		isChecked := l.Verdict == runner.Pass || l.Verdict == runner.Fail
		return isChecked && l.Case == f.Faults[at].Case.Name && l.Property == e.Property
	})
}

func documentIfAny(path string) (document, error) {
	d, err := readDocument(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

func writeDocument(path string, entries []entry, records []*runner.Record) error {
	text, err := load.FormatJSON(document{format, entries, records}, " ")
	if err != nil {
		return err
	}
	return load.WriteFile(path, text)
}

func saveReproducer(dir string, finding *triage.Finding, out string) (err error) {
	c := finding.Case
	if c == nil {
		if c, err = corpus.Read(filepath.Join(out, finding.Path)); err != nil {
			return err
		}
	}
	return corpus.Write(dir, c)
}
