package execution

import (
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/property"
)

// spaceProperties take their cases from finite spaces, which a long enough run covers.
var spaceProperties = []*property.Property{everyNest, everyLoopHeader, everyPair}

var everyNest = property.Enumerating(program.Nests, answers.FunctionalCase, runProperty(
	"execution.every-nest", "execution.9",
	"Each nest of up to three conditionals, loops and calls, in each form, gives what the model gives.",
))

var everyLoopHeader = property.Enumerating(program.LoopHeaders, answers.FunctionalCase, runProperty(
	"execution.every-loop-header", "execution.9",
	"A loop makes the right trips for each start, bound, comparison and step, constant or fed.",
))

var everyPair = property.Enumerating(program.Pairs, answers.FunctionalCase, runProperty(
	"execution.every-pair", "execution.9",
	"Each op gives the right result on an output of each other, with constant or fed operands.",
))
