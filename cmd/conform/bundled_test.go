package main

import (
	"flag"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/testenv"
)

var writeKnown = flag.Bool("write-known", false, "update the bundled adapters' known-fault files, as a change of the generators requires")

// Each run is too short to find much. It shows that the adapter works, and that its
// implementation fails only in the ways that its file lists, and in all of them.
func TestBundledAdaptersHaveOnlyKnownFaults(t *testing.T) {
	for _, name := range []string{"grappler", "xla", "tflite", "tfjs", "openvino"} {
		t.Run(name, func(t *testing.T) {
			testenv.Adapter(t, name)
			conform(t, cli.Holds, "adapter", "test", name, "--timeout", "30s")
			args := []string{
				"run", "--impl", name, "--profile", "execution", "--cases", "10",
				"--known", filepath.Join("..", "..", "adapters", name, "known.json"),
			}
			// What is known steers the cases, so each new entry may bring out others.
			for range 20 {
				update := append(slices.Clip(args), "--write-known", "--out", t.TempDir())
				if !*writeKnown || execute(t.Context(), update, io.Discard, t.Output()) == cli.Holds {
					break
				}
			}
			r := search(t, cli.Holds, t.TempDir(), args...)
			for _, lapse := range r.Lapsed {
				t.Errorf("a known fault has lapsed: %+v", lapse)
			}
		})
	}
}
