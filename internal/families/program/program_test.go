package program

import (
	"context"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

var languages = map[string]func(steering.Settings) *rapid.Generator[Program]{
	"Any": Any, "Plain": Plain, "Recursive": Recursive, "Effectful": Effectful, "Expressions": Expressions,
	"Flows": Flows, "LogicalFlows": LogicalFlows, "FlowsWithCalls": FlowsWithCalls,
	"Wide": Wide, "FrontEnd": FrontEnd, "Rewritable": Rewritable,
}

// isWellFormed lowers the graph too, as that checks the bodies of its functions.
func isWellFormed(p Program) error {
	g := p.Run().Graph
	if _, err := graph.Import(g); err != nil {
		return err
	}
	_, err := impl.Reference{}.Lower(context.Background(), g, spec.LowerOptions{})
	return err
}

func programWeight(p Program) int {
	weight := blockWeight(p.Block) + gentest.Count(p.isTraced, p.secrecy != noSecrecy)
	for i, param := range p.Params {
		weight += gentest.Count(!p.Feeds[i].Equal(ones(param.Type)))
	}
	return weight
}

func blockWeight(b Block) int {
	return len(b.Params) + len(b.Results) + len(b.Effects) + gentest.Sum(b.Steps, stepWeight)
}

func stepWeight(s Step) int {
	oddities := gentest.Count(
		s.Generic, s.noInline, s.relay != "", s.isHeldByData, s.padded, s.Truth != 0, s.quirk != noQuirk,
		s.Form != statelessForm, s.plainOp() != "", s.plainSelectors() != nil,
	)
	return oddities + len(s.Args) + len(s.After) + len(s.Outs) + gentest.Sum(s.Blocks, blockWeight)
}

func TestProgramsAreWellFormedAndReduce(t *testing.T) {
	for name, programs := range languages {
		t.Run(name, func(t *testing.T) {
			gentest.Draws(t, programs(steering.Settings{}), isWellFormed)
			gentest.Reduces(t, programs(steering.Settings{}), programWeight, isWellFormed)
		})
	}
}

func TestProgramsKeepToADeclaration(t *testing.T) {
	subject := spec.Description{
		Ops:    strings.Fields("AddV2 Sub Mul Less Greater LogicalAnd Identity StatelessIf StatelessWhile"),
		DTypes: []spec.DType{spec.Float32, spec.Int32, spec.Bool},
		Lacks:  []string{"Mul:int32"},
	}
	for _, name := range []string{"Any", "Plain", "Recursive", "Expressions", "Wide", "FrontEnd", "Rewritable"} {
		t.Run(name, func(t *testing.T) {
			programs := languages[name](steering.Settings{Subject: subject})
			gentest.Draws(t, programs, func(p Program) error { return gentest.KeepsTo(subject, p.Run().Graph) })
		})
	}
}
