package oracles

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

var generously = model.Options{MostFirings: 10 * generatedFirings}

// The two halves of the model share nothing but arithmetic, so this checks the
// rendering of programs without any implementation.
func TestProgramsGiveWhatTheirGraphsGive(t *testing.T) {
	programs := program.Recursive(generators.Settings{})
	for seed := range 600 {
		if c, ok := functionalCase(programs.Example(seed)); ok {
			trace, err := runModel(c.Run, generously)
			if o := compare("the graph", c, trace.Values, err); o.Status != Passed {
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
		trace, err := runModel(c.Run, generously)
		switch o := compare("the model", c, trace.Values, err); o.Status {
		case Passed:
			checked++
		case Failed:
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
		c, ok := flowCase(flows.Example(seed))
		for shuffle := 0; ok && shuffle < 3; shuffle++ {
			opts := generously
			opts.Shuffle = rand.New(rand.NewPCG(uint64(seed), uint64(shuffle)))
			trace, err := runModel(c.Run, opts)
			if o := compare("a shuffled run", c, trace.Values, err); o.Status != Passed {
				t.Fatalf("seed %d: %s", seed, o.Summary)
			}
			decided++
		}
	}
	if decided < 900 {
		t.Errorf("only %d runs were decided", decided)
	}
}

// loopFreeGraph has Switches that read fed predicates and indices, directly or
// through Identity and logical ops.
func loopFreeGraph(random *rand.Rand, predicates, indices int) spec.Run {
	var text strings.Builder
	feeds := map[string]spec.Tensor{}
	var bools, ints []string
	data, controls := []string{"x"}, []string{"x"}
	text.WriteString("x = Const value=0\n")
	for i := range predicates + indices {
		name := fmt.Sprint("fed", i)
		if feeds[name] = spec.Scalar(false); i < predicates {
			bools = append(bools, name)
		} else {
			ints, feeds[name] = append(ints, name), spec.Scalar[int32](0)
		}
		fmt.Fprintf(&text, "%s = Placeholder dtype=%s\n", name, spec.DTypeName(feeds[name].DType()))
	}
	some := func(from []string) string { return from[max(random.IntN(len(from)), random.IntN(len(from)))] }
	for i := range 60 {
		name, control := fmt.Sprint("n", i), ""
		if random.IntN(6) == 0 {
			control = " ^" + some(controls)
		}
		add := func(outputs *[]string, ports int, format string, args ...any) {
			fmt.Fprintf(&text, name+" = "+format+control+"\n", args...)
			for port := range ports {
				*outputs = append(*outputs, spec.TensorName(name, port))
			}
		}
		switch roll := random.IntN(12); {
		case roll == 0:
			add(&bools, 1, []string{"Identity %s T=bool", "LogicalNot %s"}[random.IntN(2)], some(bools))
		case roll <= 2:
			add(&bools, 1, "%s %s %s T=bool", []string{"LogicalAnd", "LogicalOr", "Equal", "NotEqual"}[random.IntN(4)], some(bools), bools[random.IntN(len(bools))])
		case roll <= 6:
			add(&data, 2, "Switch %s %s", some(data), bools[random.IntN(len(bools))])
		case roll == 7 && indices > 0:
			ways := 2 + random.IntN(3)
			add(&data, ways, "_SwitchN %s %s num_outs=%d", some(data), some(ints), ways)
		case roll <= 9:
			add(&data, 1, "Merge %s %s %s", some(data), some(data), some(data))
		default:
			add(&data, 1, "Mul %s %s", some(data), some(data))
		}
		controls = append(controls, name)
	}
	return spec.Run{Graph: graphtext.Parse(text.String()), Feeds: feeds}
}

func TestTheAnalysisIsExactWithoutLoops(t *testing.T) {
	for seed := range 240 {
		predicates, indices := 1+seed%6, seed%3
		if seed%40 == 0 {
			predicates, indices = 12, 0
		}
		run := loopFreeGraph(rand.New(rand.NewPCG(uint64(seed), 0)), predicates, indices)
		c, _ := mismatchCase(run)
		flagged, err := impl.Reference{}.MayMismatch(t.Context(), run.Graph)
		if slices.Sort(flagged); err != nil || !c.Exact || !slices.Equal(flagged, slices.Sorted(slices.Values(c.Mismatching))) {
			t.Fatalf("seed %d: flagged %v, %v; want %v", seed, flagged, err, c.Mismatching)
		}
		checkWitnesses(t, run, flagged)
	}
}

// checkWitnesses feeds each witness, and sees the node mismatch.
func checkWitnesses(t *testing.T, run spec.Run, flagged []string) {
	g, _ := graph.Import(run.Graph) // it has just been analysed
	analysis, _ := deadness.Analyze(t.Context(), g)
	for _, name := range flagged[:min(4, len(flagged))] {
		n, _ := g.Find(name)
		witness := analysis.Explain(n)
		for feed, value := range witness.When {
			if index, ok := value.(int); ok {
				run.Feeds[feed] = spec.Scalar(int32(index))
			} else {
				run.Feeds[feed] = spec.Scalar(value.(bool))
			}
		}
		run.Targets = []string{name}
		if trace, err := runModel(run, generously); err != nil || !slices.Contains(trace.Mismatched, name) {
			t.Errorf("%s does not mismatch, though %v: %v", name, witness, err)
		}
	}
}

func TestAMismatchInsideAFunctionIsNotTheGraphs(t *testing.T) {
	c, _ := mismatchCase(spec.Run{Graph: graphtext.Parse(`
		x = Const value=1
		y = f x
		def f a:int32 -> r:int32=a ^y
		no = Const value=false
		s = Switch a no:output:0
		y = Sub a s:output_true:0`)})
	if len(c.Mismatching) > 0 {
		t.Errorf("got %v", c.Mismatching)
	}
}
