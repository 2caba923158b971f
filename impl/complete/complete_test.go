package complete_test

import (
	"testing"
	"testing/synctest"

	"github.com/tfconform/conform/impl/complete"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// A bubble fails if a goroutine that was started in it is left behind.
func TestRuntimesPassConcurrentlyAndLeaveNoGoroutine(t *testing.T) {
	properties, err := oracles.Select("runtime.*", "distributed.*")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range properties {
		t.Run(p.ID, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				search := runner.NewSearch(p, property.NewSubject(complete.Reference{}, 0), runner.Options{Seed: 2, Jobs: 4}, nil)
				if search.Generate(t.Context(), 100); search.Verdict != runner.Pass {
					t.Errorf("got %+v", search.Result)
				}
				for _, f := range search.Findings {
					t.Log(f.Summary)
				}
			})
		})
	}
}
