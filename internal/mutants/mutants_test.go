package mutants

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/complete"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

func TestEveryPropertyHasASeededFault(t *testing.T) {
	for _, p := range oracles.All {
		if !slices.ContainsFunc(All, func(m Mutant) bool { return slices.Contains(m.KilledBy, p.ID) }) {
			t.Errorf("no seeded fault names %s", p.ID)
		}
	}
}

func TestEveryOriginIsOfASeededFault(t *testing.T) {
	for name := range Upstream {
		if !slices.ContainsFunc(All, func(m Mutant) bool { return m.Name == name }) {
			t.Errorf("no seeded fault is named %s", name)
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
	all := slices.Clone(All)
	for _, twins := range AllTwins {
		all = append(all, twins.Faults()[0]) // the wider one goes wrong wherever this does
	}
	for _, m := range all {
		if _, _, err := m.split(root); err != nil {
			t.Error(err)
		}
	}
	if testing.Short() || t.Failed() {
		t.Skip("building the mutants takes seconds")
	}
	programs, err := Build(t.Context(), root, t.TempDir(), all)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range programs {
		t.Run(m.Name, func(t *testing.T) {
			if m.Err != nil {
				t.Fatal(m.Err)
			}
			t.Parallel()
			for _, id := range m.KilledBy {
				mustCatch(t, m, id)
			}
		})
	}
}

func mustCatch(t *testing.T, m Program, id string) {
	t.Helper()
	timeout := "--timeout=" + m.Timeout().String()
	for _, cases := range Budgets(runner.DefaultCases) {
		out := t.TempDir()
		args := []string{"run", "--json", timeout, "--out", out, "--only", id, "--cases", strconv.Itoa(cases)}
		output, _ := m.Command(t.Context(), args...).Output()
		var r report.Report
		if err := json.Unmarshal(output, &r); err != nil || len(r.Properties) != 1 {
			t.Fatalf("got the report %q: %v", output, err)
		}
		for _, f := range r.Properties[0].Findings {
			if f.Source == triage.FromGenerator {
				t.Logf("%s: %d nodes after %d checks: %s", id, f.Nodes, f.Checks, f.Summary)
				checkFinding(t, m, id, timeout, filepath.Join(out, f.Path))
				return
			}
		}
	}
	t.Errorf("%s does not catch it from generated cases", id)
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
	drawn, err := Mechanical("../..", 1, "impl")
	if err != nil {
		t.Fatal(err)
	}
	original, _ := os.ReadFile(filepath.Join("../..", drawn[0].File))
	if before, after, err := drawn[0].split("../.."); err != nil || before+drawn[0].Old+after != string(original) {
		t.Errorf("%s: %v", drawn[0].Name, err)
	}
}

func TestASharedProgramHasOnlyTheChosenFault(t *testing.T) {
	if testing.Short() {
		t.Skip("building a mutant takes seconds")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	fault := opFaults[0]
	harmless, broken := fault, fault
	harmless.New, broken.New = fault.Old, "undefined()"
	programs, err := Build(t.Context(), root, t.TempDir(), []Mutant{harmless, broken, fault})
	if err != nil || !errors.Is(programs[1].Err, errDoesNotCompile) {
		t.Fatalf("got %+v, %v", programs, err)
	}
	for i, want := range map[int]int{0: 0, 2: 1} {
		run := programs[i].Command(t.Context(), "run", "--only", fault.KilledBy[0], "--out", t.TempDir())
		if output, _ := run.CombinedOutput(); run.ProcessState.ExitCode() != want {
			t.Errorf("program %d does not exit with %d:\n%s", i, want, output)
		}
	}
}

func TestCombinedFaultsAllShow(t *testing.T) {
	if testing.Short() {
		t.Skip("building a mutant takes seconds")
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	programs, err := Build(t.Context(), root, t.TempDir(), libraryFaults[:3])
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := Combine(programs[0], programs[0]); ok {
		t.Error("two edits of one function are combined")
	}
	both, ok := Combine(programs[0], programs[2])
	if !ok {
		t.Fatal("edits of two functions are not combined")
	}
	for i, want := range []int{1, 0, 1} {
		run := both.Command(t.Context(), "run", "--only", programs[i].KilledBy[0], "--out", t.TempDir())
		if output, _ := run.CombinedOutput(); run.ProcessState.ExitCode() != want {
			t.Errorf("%s does not exit with %d:\n%s", programs[i].KilledBy[0], want, output)
		}
	}
}

func checkFinding(t *testing.T, mutant Program, id, timeout, dir string) {
	t.Helper()
	tries := 1
	if id == "runtime.callers-may-race" { // whose threads may happen to take turns
		tries = 100
	}
	for ; ; tries-- {
		replay := mutant.Command(t.Context(), "replay", timeout, dir)
		output, _ := replay.CombinedOutput()
		if replay.ProcessState.ExitCode() == 1 {
			break
		}
		if tries == 1 {
			t.Fatalf("the finding does not fail again:\n%s", output)
		}
	}
	c, err := corpus.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	reference := property.NewSubject(complete.Reference{}, 0)
	reference.Against = reference
	if o, _ := oracles.Replay(t.Context(), reference, c, nil); o.Status != property.Passed {
		t.Errorf("the finding does not pass on the reference: %+v", o)
	}
}
