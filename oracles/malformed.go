package oracles

import (
	"context"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/spec"
)

// refusesMalformedRuns also needs an Instantiator, because a runtime that only gets
// graphs from a converter may leave validation to that.
var refusesMalformedRuns = &Property{
	ID:      "execution.refuses-malformed-runs",
	Claim:   "A run that needs a malformed node, or has a wrong feed, fetch or target, fails with the right code.",
	Clauses: []string{"execution.6"},
	Needs:   []spec.Capability{spec.Execution, spec.Instantiating},
	Drafts: drafts(program.WithSeed(program.Plain), func(v program.Seeded) (*corpus.Case, bool) {
		// The mistake must be all that keeps the run from giving its values.
		if sound, ok := functionalCase(v.Program); !ok || sound.Error != spec.OK {
			return nil, false
		}
		run, mistake, code := v.MalformedRun()
		return &corpus.Case{Run: run, Cause: mistake, Error: code}, mistake != ""
	}),
	Fits: noSavedCase,
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		if err := s.admits(c); err != nil {
			return FailedWith("", err)
		}
		_, err := s.execute(ctx, c.Run)
		return refusal("the run", c, err)
	},
}
