package main

import (
	"flag"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/testenv"
)

var writeKnown = flag.Bool("write-known", false, "update the bundled adapters' known-fault files, as a change of the generators requires")

// Each run is too short to find much. It shows that the adapter works, and that its
// implementation fails only in the ways that its file lists. It keeps clear of the faults
// that corrupt memory or hang on the processor, whose outcomes vary.
func TestBundledAdaptersHaveOnlyKnownFaults(t *testing.T) {
	for _, adapter := range bundled.All() {
		name, scope := adapter.Name, []string{"--profile=base", "--only=execution.matches-model,execution.arithmetic", "--cases=40"}
		if name == "tensorflow" {
			scope = []string{"--only=function.*,library.*,gradient.*,exclusions.*,dataset.*,execution.matches-model,deadness.*", "--cases=40"}
		}
		t.Run(name, func(t *testing.T) {
			testenv.Adapter(t, name)
			conform(t, cli.Holds, "adapter", "test", name, "--timeout=30s")
			args := append([]string{"run", "--impl", name, "--timeout=10s", "--known", filepath.Join("..", "..", "adapters", name, "known.json")}, scope...)
			// A new entry may bring out failures that its finding had explained.
			for range 20 {
				update := append(slices.Clip(args), "--write-known", "--out", t.TempDir())
				if !*writeKnown || execute(t.Context(), update, io.Discard, t.Output()) == cli.Holds {
					break
				}
			}
			for _, lapse := range search(t, cli.Holds, t.TempDir(), args...).Lapsed {
				t.Errorf("a known fault has lapsed: %+v", lapse)
			}
		})
	}
}
