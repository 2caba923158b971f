package oracles

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

func startTensorFlow(t *testing.T) *Subject {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return NewSubject(host, 0)
}

// A detour rewrites one step so that it means the same but avoids one fault of
// TensorFlow's lowering. docs/findings/tensorflow.md says how each was confirmed. It may put
// steps before it, with labels that no program has.
type detour func(s *program.Step) (before []program.Step)

var detours = map[string]detour{
	"the attrs of a PartitionedCall's function are dropped": func(s *program.Step) []program.Step {
		s.Generic = s.Generic && (s.Op != program.Call || s.Form == program.Direct)
		return nil
	},
	"an inlined call without control inputs leaves its frame or branch": func(s *program.Step) []program.Step {
		if s.Op != program.Call || len(s.Args) == 0 {
			return nil
		}
		anchor := spareStep(s, "Identity", s.Args[0].Type())
		s.After = append(slices.Clone(s.After), anchor.Label)
		return []program.Step{anchor}
	},
	"a predicate must be a bool scalar": func(s *program.Step) []program.Step {
		if s.Truth = 0; s.Op != program.If || s.IsWired() {
			return nil
		}
		truth := spareStep(s, "ToBool", program.Type{DType: spec.Bool})
		s.Args = slices.Concat([]program.Operand{{Label: truth.Outs[0].Label, Literal: spec.Scalar(true)}}, s.Args[1:])
		return []program.Step{truth}
	},
	"a While without variables crashes": func(s *program.Step) []program.Step {
		if s.Op == program.While && len(s.Args) == 0 {
			s.Op, s.Blocks = "NoOp", nil
		}
		return nil
	},
}

func spareStep(s *program.Step, op string, out program.Type) program.Step {
	return program.Step{Label: -2 * s.Label, Op: op, Args: s.Args[:1], Outs: []program.Value{{Label: -2*s.Label - 1, Type: out}}}
}

func (d detour) apply(b program.Block) program.Block {
	var steps []program.Step
	for _, s := range b.Steps {
		s.Blocks = slices.Clone(s.Blocks)
		for i := range s.Blocks {
			s.Blocks[i] = d.apply(s.Blocks[i])
		}
		before := d(&s)
		steps = append(append(steps, before...), s)
	}
	b.Steps = steps
	return b
}

// traceToFaults returns the faults whose detours it takes for TensorFlow to get p right.
func traceToFaults(t *testing.T, tensorflow *Subject, p program.Program) (needed []string, traced bool) {
	passesWith := func(faults []string) bool {
		detoured := p
		for _, fault := range faults {
			detoured.Block = detours[fault].apply(detoured.Block)
		}
		c, ok := programCase(detoured, model.Certain)
		return ok && preservesResults.Check(t.Context(), tensorflow, c).Status == Passed
	}
	needed = slices.Sorted(maps.Keys(detours))
	if !passesWith(needed) {
		return nil, false
	}
	for _, fault := range slices.Clone(needed) {
		others := slices.DeleteFunc(slices.Clone(needed), func(other string) bool { return other == fault })
		if len(others) > 0 && passesWith(others) {
			needed = others
		}
	}
	return needed, true
}

// Both implementations must give the model's answer, functional and lowered, and
// TensorFlow must give it on the reference's lowered graph too. Only TensorFlow's
// own lowering may fail, and only until a known fault is taken out of its way.
func TestTheReferenceAgreesWithTensorFlow(t *testing.T) {
	programs := 1000
	if os.Getenv("CI") != "" {
		programs = 20_000
	}
	tensorflow, reference := startTensorFlow(t), NewSubject(impl.Reference{}, time.Minute)
	reference.Against = tensorflow
	generator := program.Any(generators.Settings{})
	var mutex sync.Mutex
	disagreements := map[string]int{}
	check := func(seed int, p program.Program, c *corpus.Case) {
		for _, mustPass := range []struct {
			*Property
			*Subject
		}{{matchesModel, reference}, {matchesModel, tensorflow}, {preservesResults, reference}, {runsElsewhere, reference}} {
			if o := mustPass.Check(t.Context(), mustPass.Subject, c); o.Status != Passed {
				t.Errorf("seed %d, %s on %s: %s", seed, mustPass.ID, mustPass.Name, o.Summary)
			}
		}
		if o := preservesResults.Check(t.Context(), tensorflow, c); o.Status != Passed {
			faults, traced := traceToFaults(t, tensorflow, p)
			if !traced {
				t.Errorf("seed %d: no known fault explains that %s", seed, o.Summary)
			}
			mutex.Lock()
			defer mutex.Unlock()
			for _, fault := range append(faults, "in all") {
				disagreements[fault]++
			}
		}
	}
	var jobs errgroup.Group
	jobs.SetLimit(runtime.GOMAXPROCS(0))
	for seed, checked := 0, 0; checked < programs && !t.Failed(); seed++ {
		p := generator.Example(seed)
		if c, ok := lowerableCase(p); ok {
			checked++
			jobs.Go(func() error {
				check(seed, p, c)
				return nil
			})
		}
	}
	_ = jobs.Wait() // the jobs report through t
	t.Logf("disagreements on %d programs: %#v", programs, disagreements)
}

// TensorFlow's lowering of this program starts iterations without end, but its executor
// stops them at parallel_iterations and gives the right answer.
func TestALoweredGraphThatOnlyTheModelCannotEndIsNoFinding(t *testing.T) {
	c, err := corpus.Read("testdata/stalls-once-lowered")
	if err != nil {
		t.Fatal(err)
	}
	if o := preservesResults.Check(t.Context(), startTensorFlow(t), c); o.Status != Passed {
		t.Errorf("got %+v", o)
	}
}

func TestTheReferenceRaisesHalfTheFalseAlarmsOnLoops(t *testing.T) {
	subjects := []*Subject{NewSubject(impl.Reference{}, time.Minute), startTensorFlow(t)}
	flows := program.Flows(generators.Settings{})
	var alarms [2]int
	for seed := range 2000 {
		c, ok := mismatchCase(flows.Example(seed).Run())
		for i := 0; ok && FeaturesOf(c)&hasFrame != 0 && i < len(subjects); i++ {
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
