package mutants

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/complete"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
)

func TestEveryPropertyHasASeededFault(t *testing.T) {
	for _, p := range oracles.All {
		if !slices.ContainsFunc(All, func(m Mutant) bool { return slices.Contains(m.KilledBy, p.ID) }) {
			t.Errorf("no seeded fault names %s", p.ID)
		}
	}
}

// Each fault must be found from generated cases at the default budget, and its
// reduced case must fail again with the fault and pass without.
func TestSeededFaultsAreCaught(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for i, m := range All {
		t.Run(m.Name, func(t *testing.T) {
			if _, err := m.Apply(root); err != nil {
				t.Fatal(err)
			}
			if testing.Short() || i%10 != 0 && os.Getenv("CONFORM_ALL_MUTANTS") == "" {
				t.Skip("building a mutant takes seconds, so only a tenth are built unless CONFORM_ALL_MUTANTS is set")
			}
			t.Parallel()
			out := t.TempDir()
			binary, err := m.Build(t.Context(), root, t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			timeout := "--timeout=" + m.Timeout().String()
			output, _ := exec.Command(binary, "run", "--json", timeout, "--out", out, "--only", strings.Join(m.KilledBy, ",")).Output()
			var r report.Report
			if err := json.Unmarshal(output, &r); err != nil || len(r.Properties) != len(m.KilledBy) {
				t.Fatalf("got the report %q: %v", output, err)
			}
			for _, p := range r.Properties {
				at := slices.IndexFunc(p.Findings, func(f *runner.Finding) bool { return f.Source == runner.FromGenerator })
				if at < 0 {
					t.Errorf("%s does not catch it from generated cases: %+v", p.ID, p)
					continue
				}
				t.Logf("%s: %d nodes after %d checks: %s", p.ID, p.Findings[at].Nodes, p.Findings[at].Checks, p.Findings[at].Summary)
				checkFinding(t, binary, timeout, filepath.Join(out, p.Findings[at].Path))
			}
		})
	}
}

func TestMechanicalEditsChangeOneThingEach(t *testing.T) {
	edits, err := editsOf("f.go", "package f\nfunc f(a int) bool { a++; return !(a < 1) }")
	var got []string
	for _, m := range edits {
		got = append(got, m.Old+" "+m.New)
	}
	if want := []string{"a++ ", "! ", "< <=", "1 0"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	drawn, err := Mechanical("../..", 1)
	if err != nil {
		t.Fatal(err)
	}
	original, _ := os.ReadFile(filepath.Join("../..", drawn[0].File))
	if edited, err := drawn[0].Apply("../.."); err != nil || edited == string(original) || len(edited)-len(original) != len(drawn[0].New)-len(drawn[0].Old) {
		t.Errorf("%s: %v", drawn[0].Name, err)
	}
}

func checkFinding(t *testing.T, mutant, timeout, dir string) {
	t.Helper()
	replay := exec.Command(mutant, "replay", timeout, dir)
	if output, _ := replay.CombinedOutput(); replay.ProcessState.ExitCode() != 1 {
		t.Errorf("the finding does not fail again:\n%s", output)
	}
	c, err := corpus.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	reference := oracles.NewSubject(complete.Reference{}, 0)
	reference.Against = reference
	if o, _ := oracles.Replay(t.Context(), reference, c, nil); o.Status != oracles.Passed {
		t.Errorf("the finding does not pass on the reference: %+v", o)
	}
}
