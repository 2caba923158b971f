package execution

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

var wideLanguages = map[string]func(generators.Settings) *rapid.Generator[program.Program]{
	"Wide": program.Wide, "FrontEnd": program.FrontEnd, "Rewritable": program.Rewritable,
}

// A discarded draw is invisible in a run, and the most intricate programs would be the first to go.
func TestMostWideProgramsHaveAnAnswer(t *testing.T) {
	const draws = 500
	for name, language := range wideLanguages {
		programs, answered, nodes := language(generators.Settings{}), 0, 0
		for seed := range draws {
			if c, ok := answers.WideCase(programs.Example(seed)); ok && c.Error == spec.OK {
				answered, nodes = answered+1, nodes+c.Nodes()
			}
		}
		if t.Logf("%s: %d answered, of %d nodes on average", name, answered, nodes/answered); answered < draws*3/4 {
			t.Errorf("%s: %d of %d programs have values", name, answered, draws)
		}
	}
}

func TestWideProgramsHaveEveryOpInsideAFunction(t *testing.T) {
	programs, isMet := program.Wide(generators.Settings{}), map[string]bool{}
	for seed := range 3000 {
		c, ok := answers.WideCase(programs.Example(seed))
		if !ok {
			continue
		}
		for _, scope := range subgraph.Scopes(c.Graph)[1:] {
			for _, n := range scope.Nodes {
				isMet[n.Op] = true
			}
		}
	}
	for _, row := range optable.Rows {
		if !isMet[row.Name] {
			t.Errorf("no function has %s", row.Name)
		}
	}
}

// A reduced case is shown as proof, so no edit may turn a valid program into one with a wrong answer.
func TestReducedWideProgramsKeepRightAnswers(t *testing.T) {
	subject := property.NewSubject(impl.Reference{}, 0)
	for name, language := range wideLanguages {
		programs := language(generators.Settings{})
		for seed := range 40 {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for p, edits := programs.Example(seed), 0; edits < 30; edits++ {
				smaller := slices.Collect(p.Smaller())
				if len(smaller) == 0 {
					break
				}
				p = smaller[random.IntN(len(smaller))]
				if c, ok := answers.WideCase(p); ok {
					if o := judge.CheckRun(t.Context(), subject, c); o.Status != property.Passed {
						t.Fatalf("%s, seed %d, after %d edits: %s", name, seed, edits, o.Summary)
					}
				}
			}
		}
	}
}

// Reducing often takes the step out of a loop's counter.
func TestTheModelGivesUpCheaplyOnAListThatGrowsForEver(t *testing.T) {
	programs, tried := program.FrontEnd(generators.Settings{}), 0
	for seed := 0; tried < 5; seed++ {
		p := programs.Example(seed)
		at := slices.IndexFunc(p.Steps, func(s program.Step) bool {
			isPush := func(s program.Step) bool { return s.Op == "TensorListPushBack" }
			return s.OwnsHeader && slices.ContainsFunc(s.Blocks[1].Steps, isPush)
		})
		if at < 0 || p.UsesVariable() {
			continue
		}
		tried++
		p.Steps[at].Blocks[0].Results = []program.Operand{program.Constant(spec.Scalar(true))}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		c, ok := answers.WideCase(p)
		runtime.ReadMemStats(&after)
		if used := (after.TotalAlloc - before.TotalAlloc) >> 20; ok && c.Error == spec.OK || used > 64 {
			t.Errorf("seed %d: answered is %v, after %d MiB", seed, ok, used)
		}
	}
}
