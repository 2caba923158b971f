package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

func TestTheGravestFindingIsPrintedFirstAndOnce(t *testing.T) {
	run := spec.Run{Graph: graphtext.Parse("x = Const value=2\ny = Neg x"), Fetches: []string{"y:0"}}
	wrong := &runner.Finding{
		Kind: oracles.Wrong, Source: runner.FromGenerator, Title: "int32 Neg returns an operand", Summary: "y:0 = 2",
		Path: "w", Case: &corpus.Case{Run: run},
	}
	findings := []*runner.Finding{
		{Kind: oracles.Wrong, Known: "accepted", Path: "k"},
		{Kind: oracles.Error, Source: runner.FromCorpus, Summary: "fails", Path: "e"},
		{Kind: oracles.Crash, Source: runner.FromCorpus, Summary: "dies", Path: "c", Rate: 0.25},
		wrong,
	}
	var out strings.Builder
	printer, replay := NewPrinter(&out), func(f *runner.Finding) string { return "replay " + f.Path }
	printer.Result(&runner.Result{ID: "a.first", Verdict: runner.Fail, Findings: findings}, replay)
	printer.Result(&runner.Result{ID: "a.second", Verdict: runner.Fail, Findings: []*runner.Finding{new(*wrong)}}, replay)
	want := `fail         a.first                               0 cases in 0.0s
    - int32 Neg returns an operand
      y:0 = 2
      (wrong, generated)
      | y = Neg(2)
      | fetch(y)
      replay w
    - dies
      (crash, corpus, intermittent: 25% of replays fail)
      replay c
    - fails
      (error, corpus)
      replay e
    - known: accepted
fail         a.second                              0 cases in 0.0s
    - int32 Neg returns an operand (see a.first)
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Error(diff)
	}
}
