package mutants

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// This tells a fault that the generators miss from one that no graph could show.
func TestEachOptimizerFaultFailsItsWitness(t *testing.T) {
	if testing.Short() {
		t.Skip("building the mutants takes seconds")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	witnesses := target{verb: []string{"test", "-c", "-vet=off"}, pkg: wrongPackage}
	programs, err := witnesses.build(t.Context(), root, t.TempDir(), optimizerFaults)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range programs {
		t.Run(p.Name, func(t *testing.T) {
			if p.Err != nil {
				t.Fatal(p.Err)
			}
			run := exec.CommandContext(t.Context(), p.Path, "-test.run", "TestWitnesses/^"+p.Name+"$")
			run.Env = append(os.Environ(), p.Env)
			output, _ := run.CombinedOutput()
			if !strings.Contains(string(output), ": got ") {
				t.Error("its witness has no wrong outcome")
			}
			t.Logf("%s", output)
		})
	}
}
