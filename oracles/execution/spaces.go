package execution

import (
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// spaceProperties take their cases from finite spaces, which a long enough run covers.
var spaceProperties = []*property.Property{everyNest, everyLoopHeader, everyPair}

var everyNest = property.Enumerating(program.Nests, answers.FunctionalCase, &property.Property{
	ID:      "execution.every-nest",
	Claim:   "Each nest of up to three conditionals, loops and calls, in each form, gives what the model gives.",
	Clauses: []string{"execution.9"},
	Needs:   []spec.Capability{spec.Execution},
	FromRun: answers.GraphCase,
	Fits:    judge.NoSavedCase,
	Check:   judge.CheckRun,
})

var everyLoopHeader = property.Enumerating(program.LoopHeaders, answers.FunctionalCase, &property.Property{
	ID:      "execution.every-loop-header",
	Claim:   "A loop makes the right trips for each start, bound, comparison and step, constant or fed.",
	Clauses: []string{"execution.9"},
	Needs:   []spec.Capability{spec.Execution},
	FromRun: answers.GraphCase,
	Fits:    judge.NoSavedCase,
	Check:   judge.CheckRun,
})

var everyPair = property.Enumerating(program.Pairs, answers.FunctionalCase, &property.Property{
	ID:      "execution.every-pair",
	Claim:   "Each op gives the right result on an output of each other, with constant or fed operands.",
	Clauses: []string{"execution.9"},
	Needs:   []spec.Capability{spec.Execution},
	FromRun: answers.GraphCase,
	Fits:    judge.NoSavedCase,
	Check:   judge.CheckRun,
})
