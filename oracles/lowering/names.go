package lowering

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var keepsNames = formProperty("lowering.keeps-names", "lowering.5", repro.ChecksLoweredNames,
	"Whatever could be fetched or targeted still can, under its name and with its dtype.",
	func(_ context.Context, _ *property.Subject, original, lowered *pb.GraphDef) property.Outcome {
		before, err := model.NewGraph(original)
		if err != nil {
			return judge.Unmet("the graph is not valid")
		}
		after, err := model.NewGraph(lowered)
		if err != nil {
			return judge.IllFormed(err)
		}
		for _, name := range before.NodeNames() {
			want, _ := before.OutputTypes(name)
			switch got, exists := after.OutputTypes(name); {
			case !exists:
				return property.Wrongf("name lost", "the lowered graph has no node %q", name).
					Phrased("lowering %s loses a node's name")
			case !slices.Equal(got[:min(len(got), len(want))], want):
				return property.Wrongf("outputs changed", "node %q gives %v once lowered, want %v", name, got, want).
					Phrased("lowering %s changes a node's outputs")
			}
		}
		return property.Outcome{}
	})

// No generator could guess the names that an implementation makes up, so a first lowering gives them.
var avoidsTakenNames = formProperty("lowering.avoids-taken-names", "lowering.6", repro.ChecksLoweredFrames,
	"Lowering gives no node a name that the graph has already.",
	func(ctx context.Context, s *property.Subject, original, lowered *pb.GraphDef) property.Outcome {
		if name := repeatedName(lowered); name != "" {
			return nameTaken(original, name)
		}
		own, madeUp := subgraph.NodesByName(original), []string{}
		for _, n := range lowered.GetNode() {
			if own[n.GetName()] == nil {
				madeUp = append(madeUp, n.GetName())
			}
		}
		name, o := lowerAmong(ctx, s, original, madeUp...)
		if name != "" {
			if _, alone := lowerAmong(ctx, s, original, name); alone.Status == property.Failed {
				return alone
			}
		}
		return o
	})

// lowerAmong lowers g with a NoOp of each name added, and returns a name that it gave twice.
func lowerAmong(ctx context.Context, s *property.Subject, g *pb.GraphDef, taken ...string) (string, property.Outcome) {
	nodes := slices.Clone(g.GetNode())
	for _, name := range taken {
		nodes = append(nodes, &pb.NodeDef{Name: name, Op: "NoOp"})
	}
	crowded := &pb.GraphDef{Node: nodes, Library: g.GetLibrary(), Versions: g.GetVersions()}
	lowered, err := s.Lower(ctx, crowded, spec.LowerOptions{})
	if err != nil {
		// It has just taken the graph without the NoOps.
		return "", judge.RefusalFails("lowering", property.FailedWith("lowering", err))
	}
	if name := repeatedName(lowered); name != "" {
		return name, nameTaken(crowded, name)
	}
	return "", property.Outcome{}
}

func nameTaken(g *pb.GraphDef, name string) property.Outcome {
	o := property.Wrongf("a name is given twice", "the lowered graph has two nodes named %q", name).
		Phrased("lowering %s gives two nodes one name")
	o.Shown = &corpus.Case{Run: spec.Run{Graph: g}}
	return o
}

func repeatedName(g *pb.GraphDef) string {
	seen := make(map[string]bool, len(g.GetNode()))
	for _, n := range g.GetNode() {
		if seen[n.GetName()] {
			return n.GetName()
		}
		seen[n.GetName()] = true
	}
	return ""
}
