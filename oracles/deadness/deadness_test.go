package deadness

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/internal/oracletest"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

func TestTheReferenceRaisesHalfTheFalseAlarmsOnLoops(t *testing.T) {
	subjects := []*property.Subject{property.NewSubject(impl.Reference{}, time.Minute), oracletest.StartTensorFlow(t)}
	flows := program.Flows(generators.Settings{})
	var alarms [2]int
	for seed := range 2000 {
		c, ok := mismatchCase(flows.Example(seed).Run())
		for i := 0; ok && feature.Of(c)&feature.HasFrame != 0 && i < len(subjects); i++ {
			flagged, err := subjects[i].MayMismatch(t.Context(), c.Graph)
			if err != nil {
				t.Fatalf("seed %d on %s: %v", seed, subjects[i].Name, err)
			}
			if scores := precision(c, setOf(flagged)); scores != nil {
				alarms[i] += scores[0].Of - scores[0].Hits
			}
		}
	}
	if t.Logf("false alarms: reference %d, TensorFlow %d", alarms[0], alarms[1]); alarms[1] == 0 || 2*alarms[0] > alarms[1] {
		t.Fail()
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
		if trace, err := answers.RunModel(run, model.Options{MostFirings: 10 * answers.GeneratedFirings}); err != nil || !slices.Contains(trace.Mismatched, name) {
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
