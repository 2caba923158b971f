package execution

import (
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// sendsReachReceivers needs a function runtime too, since only that promises a rendezvous.
var sendsReachReceivers = &property.Property{
	ID:      "execution.sends-reach-receivers",
	Claim:   "A Send and a Recv in the place of an edge change no result.",
	Clauses: []string{"execution.7"},
	Needs:   []spec.Capability{spec.Execution, spec.Running},
	Drafts: property.Drafts(program.WithSeed(program.Plain), func(v program.Seeded) (*corpus.Case, bool) {
		// A Send is a target, so it also runs what the fetches do not need.
		all := v.Run()
		for _, n := range all.Graph.Node {
			all.Targets = append(all.Targets, n.Name)
		}
		if _, err := answers.RunModel(all, model.Options{MostFirings: answers.GeneratedFirings}); err != nil {
			return nil, false
		}
		c, ok := answers.FunctionalCase(v.Program)
		return c, ok && c.Want != nil && v.SendAndReceive(&c.Run)
	}),
	Fits:  judge.NoSavedCase,
	Check: judge.CheckRun,

	Reproducer: repro.RunsUnchecked,
}
