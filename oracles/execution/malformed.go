package execution

import (
	"context"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// refusesMalformedRuns also needs an Instantiator, because a runtime that only gets
// graphs from a converter may leave validation to that.
var refusesMalformedRuns = &property.Property{
	ID:      "execution.refuses-malformed-runs",
	Claim:   "A run that needs a malformed node, or has a wrong feed, fetch or target, fails with the right code.",
	Clauses: []string{"execution.6"},
	Needs:   []spec.Capability{spec.Execution, spec.Instantiating},
	Drafts: property.Drafts(program.WithSeed(program.Plain), func(v program.Seeded) (*corpus.Case, bool) {
		// The mistake must be all that keeps the run from giving its values.
		if sound, ok := answers.FunctionalCase(v.Program); !ok || sound.Error != spec.OK {
			return nil, false
		}
		run, mistake, code := v.MalformedRun()
		return &corpus.Case{Run: run, Cause: mistake, Error: code}, mistake != ""
	}),
	Fits: judge.NoSavedCase,
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		if err := judge.Admits(s, c); err != nil {
			return property.FailedWith("", err)
		}
		_, err := judge.Execute(ctx, s, c.Run)
		return judge.Refusal("the run", c, err)
	},

	Reproducer: repro.RunsUnchecked,
}
