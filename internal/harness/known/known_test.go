package known

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

const matchesModel = "execution.matches-model"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// found returns the results of a run with one finding.
func found(name, summary string) []*runner.Result {
	c := must(corpus.Read("../../../corpus/cases/faults/fed-sum-recomputed"))
	finding := &triage.Finding{Example: triage.Example{Name: name, Summary: summary, Kind: fail.Wrong, Case: c}}
	return []*runner.Result{{ID: matchesModel, Findings: []*triage.Finding{finding}}}
}

func update(t *testing.T, f *File, results []*runner.Result, lapses ...runner.Lapse) {
	t.Helper()
	if _, _, err := f.Update(results, lapses, ""); err != nil {
		t.Error(err)
	}
}

func passOf(fault runner.KnownFault) runner.Lapse {
	return runner.Lapse{Property: fault.Property.ID, Case: fault.Case.Name, Verdict: runner.Pass}
}

func reasonsIn(path string) (reasons []string) {
	for _, fault := range must(Read(path, false)).Faults {
		reasons = append(reasons, fault.Reason)
	}
	return reasons
}

func TestWritersOfOneFileLoseNoEntryAndLeaveNoLitter(t *testing.T) {
	const writers = 16
	path := filepath.Join(t.TempDir(), "known.json")
	var files []*File
	for range writers {
		files = append(files, must(Read(path, true)))
	}
	var all sync.WaitGroup
	for i, f := range files {
		all.Go(func() { update(t, f, found(fmt.Sprint("case", i), "wrong")) })
	}
	all.Wait()
	if got := len(reasonsIn(path)); got != writers {
		t.Errorf("the file has %d of %d entries", got, writers)
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 2 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAWriterNeitherRestoresNorDropsWhatAnotherHasChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.json")
	update(t, must(Read(path, true)), found("a", "old"))
	first, second := must(Read(path, false)), must(Read(path, false))
	update(t, first, found("b", "of the first"), passOf(first.Faults[0]))
	update(t, second, found("c", "of the second"))
	if got := reasonsIn(path); !slices.Equal(got, []string{"of the first", "of the second"}) {
		t.Errorf("the file has %q", got)
	}
}

func TestAFaultThatPassesByChanceKeepsItsReproducerAndReason(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.json")
	update(t, must(Read(path, true)), found("a", "reported upstream"))
	f := must(Read(path, false))
	notes := filepath.Join(f.Faults[0].Case.Name, "notes.txt")
	if err := os.WriteFile(notes, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	update(t, f, nil, passOf(f.Faults[0]))
	if kept, dropped := reasonsIn(path), reasonsIn(f.DroppedPath()); len(kept) != 0 || len(dropped) != 1 {
		t.Errorf("%q are kept, and %q dropped", kept, dropped)
	}
	update(t, must(Read(path, false)), found("a", "a summary"))
	if got := reasonsIn(path); !slices.Equal(got, []string{"reported upstream"}) {
		t.Errorf("found again, the fault has the reason %q", got)
	}
	if got := string(must(os.ReadFile(notes))); got != "mine" {
		t.Errorf("the notes are %q", got)
	}
}

func TestAForeignFileIsNotTakenForTheDroppedEntries(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.json")
	update(t, must(Read(path, true)), found("a", "wrong"))
	f := must(Read(path, false))
	if err := os.WriteFile(f.DroppedPath(), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, _, err := f.Update(nil, []runner.Lapse{passOf(f.Faults[0])}, "")
	if err == nil || string(must(os.ReadFile(f.DroppedPath()))) != "mine" || len(reasonsIn(path)) != 1 {
		t.Errorf("a file was changed; the error is %v", err)
	}
}

func TestMendingOneEntryKeepsAnotherOfTheSameCase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.json")
	update(t, must(Read(path, true)), found("a", "first"))
	entries := must(readDocument(path)).Faults
	entries = append(entries, entry{Property: "execution.ignores-schedule", Reason: "second", Case: "known-cases/a"})
	if err := writeDocument(path, entries, nil); err != nil {
		t.Fatal(err)
	}
	f := must(Read(path, false))
	update(t, f, nil, passOf(f.Faults[0]))
	if got := reasonsIn(path); !slices.Equal(got, []string{"second"}) {
		t.Errorf("the file has %q", got)
	}
}
