package runner

import (
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// A seed names the same cases on every machine and with every version of rapid.
// A change to a generator changes its row here, and that is all that may.
func TestTheStreamOfCasesIsPinned(t *testing.T) {
	for id, want := range map[string]string{
		"execution.matches-model":    "a8b9b7a2f1",
		"lowering.preserves-results": "99ccf30a93",
		"deadness.conservative":      "49f2731475",
	} {
		properties, err := oracles.Select(id)
		if err != nil {
			t.Fatal(err)
		}
		search := NewSearch(properties[0], property.NewSubject(impl.Reference{}, 0), Options{Seed: DefaultSeed}, nil)
		if got := search.generate(t.Context(), 7).Case.Fingerprint(); got != want {
			t.Errorf("%s: case 7 is %s, want %s", id, got, want)
		}
	}
}
