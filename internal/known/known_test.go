package known

import (
	"path/filepath"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
)

func TestMendingOneEntryKeepsAnotherOfTheSameCase(t *testing.T) {
	f := &File{path: filepath.Join(t.TempDir(), "known.json")}
	for _, id := range []string{"execution.matches-model", "lowering.preserves-results"} {
		f.Faults = append(f.Faults, runner.KnownFault{Property: oracles.Lookup(id), Case: &corpus.Case{Name: "shared"}})
		f.entries = append(f.entries, entry{Property: id, Case: "shared"})
	}
	lapse := runner.Lapse{Property: "execution.matches-model", Case: "shared", Verdict: runner.Pass}
	if _, dropped, err := f.Update(nil, []runner.Lapse{lapse}, ""); dropped != 1 || err != nil {
		t.Errorf("%d entries are dropped: %v", dropped, err)
	}
}
