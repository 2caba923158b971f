package adapters_test

import (
	"context"
	"strings"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Rerun fails each step that has no feed.
func (f fake) Rerun(ctx context.Context, g *pb.GraphDef, steps []spec.Step) (results []spec.StepResult, _ error) {
	for _, step := range steps {
		values, err := f.Execute(ctx, step.On(g))
		if len(step.Feeds) == 0 {
			values, err = nil, spec.Errorf(spec.NotFound, "no feed")
		}
		results = append(results, spec.StepResult{Values: values, Err: err})
	}
	return results, nil
}

func TestAStepThatFailsDoesNotEndTheOthers(t *testing.T) {
	fetches, value := []string{"x:0"}, spec.Vector(1.0, 2.0)
	steps := []spec.Step{{Fetches: fetches}, {Feeds: map[string]spec.Tensor{"x": value}, Fetches: fetches}}
	for _, framing := range []string{"json", "protobuf"} {
		got, err := start(t, self(t, "serve", framing), adapters.Options{}).Rerun(t.Context(), nil, steps)
		if err != nil {
			t.Fatal(err)
		}
		if spec.CodeOf(got[0].Err) != spec.NotFound || got[1].Err != nil || !got[1].Values[0].Equal(value) {
			t.Errorf("%s: got %v", framing, got)
		}
	}
}

func TestBadResultsOfSteps(t *testing.T) {
	t.Parallel()
	hello := strings.Replace(sayHello, "canonical-key", "reruns", 1)
	for results, text := range map[string]string{
		``:                        "0 results for 1 steps",
		`{}`:                      "one of outputs and error",
		`{"outputs":{}}`:          "0 outputs for 1 fetches",
		`{"error":{"code":"OK"}}`: `the code "OK"`,
	} {
		response := `{"id":1,"step_results":{"results":[` + results + `]}}`
		host := start(t, adapters.Shell(hello+`read _; echo '`+response+`'; read _`), adapters.Options{})
		_, err := host.Rerun(t.Context(), nil, []spec.Step{{Fetches: []string{"x"}}})
		wantOutcome(t, err, spec.ErrAdapter, text)
	}
}
