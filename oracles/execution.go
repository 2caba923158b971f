package oracles

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

var executionProperties = []*Property{matchesModel}

var matchesModel = &Property{
	ID:      "execution.matches-model",
	Claim:   "A graph gives the values, dead tensors and errors that the model gives.",
	Clauses: []string{"execution.1", "execution.2", "execution.3", "execution.4"},
	Needs:   []spec.Capability{spec.Execution},
	Drafts: func(settings generators.Settings) *rapid.Generator[Draft] {
		programs := drafts(generators.Programs, func(p generators.Program) (*corpus.Case, bool) { return programCase(p, model.UnlessLowered) })(settings)
		if !settings.Subject.TakesOps("Switch", "Merge") {
			return programs
		}
		return rapid.OneOf(programs, programs, drafts(generators.Flows, flowCase)(settings))
	},
	Fits: func(c *corpus.Case) bool { return c.Graph != nil && c.HasAnswer() },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		o, _ := execute(ctx, s, c)
		return o
	},
}

func execute(ctx context.Context, s *Subject, c *corpus.Case) (Outcome, []spec.Tensor) {
	if err := s.takes(c.Graph); err != nil {
		return failedWith("", err), nil
	}
	got, err := s.execute(ctx, c.Run)
	return compare("the run", c, got, err), got
}

// programCase answers a program, counting on failures that are at least so sure.
func programCase(p generators.Program, sure model.Failure) (*corpus.Case, bool) {
	answer, decided := model.Evaluate(p)
	if !decided || answer.Failure != model.None && answer.Failure < sure {
		return nil, false
	}
	c := &corpus.Case{Run: p.Run(), Exact: true}
	if answer.Failure == model.None {
		c.Want = append([]spec.Tensor{}, answer.Values...)
	} else {
		c.Error = answer.Code
	}
	return c, len(c.Fetches)+len(c.Targets) > 0
}

// generatedFirings is far more than a generated graph that ends can take.
const generatedFirings = 100_000

func flowCase(p generators.Program) (*corpus.Case, bool) {
	c := &corpus.Case{Run: p.Run(), Exact: true}
	trace, err := runModel(c.Run, generatedFirings)
	if err != nil || trace.Racy || trace.Stalled || trace.Inexact {
		return nil, false
	}
	c.Want = trace.Values
	return c, len(c.Fetches)+len(c.Targets) > 0
}

func runModel(run spec.Run, firings int) (*model.Trace, error) {
	g, err := model.NewGraph(run.Graph)
	if err != nil {
		return &model.Trace{}, err
	}
	return g.Run(run.Feeds, run.Fetches, run.Targets, firings)
}

// compare holds what an activity gave against the case's answer, if it has one.
func compare(activity string, c *corpus.Case, got []spec.Tensor, err error) Outcome {
	switch {
	case err != nil && c.Error == spec.CodeOf(err) && isAnswer(err):
		return Outcome{}
	case err != nil:
		o := failedWith(activity, err)
		if o.Kind == Error && c.Error != spec.OK {
			o.Summary += fmt.Sprintf(" (want %v)", c.Error)
		}
		return o
	case c.Error != spec.OK:
		return wrong(activity+" misses an error", "%s gives %v, want the error %v", activity, got, c.Error)
	case len(got) != len(c.Fetches):
		return wrong(activity+" miscounts", "%s gives %d tensors for %d fetches", activity, len(got), len(c.Fetches))
	}
	for i, want := range c.Want {
		if c.Accepts(i, got[i]) {
			continue
		}
		signature := "a wrong value"
		if want.IsDead() || got[i].IsDead() {
			signature = "wrong deadness"
		}
		o := wrong(activity+" gives "+signature, "%s gives %s = %v, want %v", activity, c.Fetches[i], got[i], want)
		o.Detail = diffOutputs(c, got)
		return o
	}
	return Outcome{}
}

func diffOutputs(c *corpus.Case, got []spec.Tensor) string {
	wantLines := make([]string, len(got))
	for i, want := range c.Want {
		wantLines[i] = fmt.Sprintf("%s = %v", c.Fetches[i], want)
	}
	gotLines := slices.Clone(wantLines)
	for i := range got {
		if !c.Accepts(i, got[i]) {
			gotLines[i] = fmt.Sprintf("%s = %v", c.Fetches[i], got[i])
		}
	}
	return "(-want +got)\n" + cmp.Diff(wantLines, gotLines)
}
