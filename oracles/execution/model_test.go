package execution

import (
	"math/rand/v2"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
)

var generously = model.Options{MostFirings: 10 * answers.GeneratedFirings}

// The two halves of the model share nothing but arithmetic, so this checks the
// rendering of programs without any implementation.
func TestProgramsGiveWhatTheirGraphsGive(t *testing.T) {
	programs := program.Recursive(generators.Settings{})
	for seed := range 600 {
		if c, ok := answers.FunctionalCase(programs.Example(seed)); ok {
			trace, err := answers.RunModel(c.Run, generously)
			if o := judge.Compare("the graph", c, trace.Values, err); o.Status != property.Passed {
				t.Fatalf("seed %d: %s", seed, o.Summary)
			}
		}
	}
}

func TestTheModelAnswersTheCorpus(t *testing.T) {
	checked := 0
	for _, c := range corpus.BuiltIn() {
		if !matchesModel.Takes(c) {
			continue
		}
		trace, err := answers.RunModel(c.Run, generously)
		switch o := judge.Compare("the model", c, trace.Values, err); o.Status {
		case property.Passed:
			checked++
		case property.Failed:
			t.Errorf("%s: %s", c.Name, o.Summary)
		}
	}
	if checked < 50 {
		t.Errorf("the model ran only %d cases", checked)
	}
}

func TestDecidedRunsDoNotDependOnTheSchedule(t *testing.T) {
	flows, decided := program.FlowsWithCalls(generators.Settings{}), 0
	for seed := range 600 {
		c, ok := answers.FlowCase(flows.Example(seed))
		for shuffle := 0; ok && shuffle < 3; shuffle++ {
			opts := generously
			opts.Shuffle = rand.New(rand.NewPCG(uint64(seed), uint64(shuffle)))
			trace, err := answers.RunModel(c.Run, opts)
			if o := judge.Compare("a shuffled run", c, trace.Values, err); o.Status != property.Passed {
				t.Fatalf("seed %d: %s", seed, o.Summary)
			}
			decided++
		}
	}
	if decided < 900 {
		t.Errorf("only %d runs were decided", decided)
	}
}
