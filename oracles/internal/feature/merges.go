package feature

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec/pb"
)

// A side is one output of every Switch on one predicate.
type side struct {
	predicate string
	isTrue    bool
}

func (s side) opposite() side { return side{s.predicate, !s.isTrue} }

// hasControlGatedMerge reports whether data edges alone leave open which input of some
// conditional's Merge is live. Converters that rebuild an If may follow no others.
func hasControlGatedMerge(s subgraph.Scope) bool {
	gates := gates{s, map[string]map[side]bool{}}
	return slices.ContainsFunc(s.Nodes, func(n *pb.NodeDef) bool {
		inputs := subgraph.DataInputs(n)
		if n.GetOp() != "Merge" || len(inputs) != 2 || slices.ContainsFunc(inputs, gates.IsBackEdge) {
			return false
		}
		first, second := gates.of(inputs[0]), gates.of(inputs[1])
		return !slices.ContainsFunc(slices.Collect(maps.Keys(first)), func(s side) bool { return second[s.opposite()] })
	})
}

// gates works out the sides on which tensors lie.
type gates struct {
	subgraph.Scope
	found map[string]map[side]bool
}

func (g gates) of(tensor string) map[side]bool {
	if sides, ok := g.found[tensor]; ok {
		return sides
	}
	n, sides := g.Source(tensor), map[side]bool{}
	g.found[tensor] = sides // which ends a cycle
	inputs := subgraph.DataInputs(n)
	_, output, index := g.Split(tensor)
	if n.GetOp() == "IdentityN" && index >= 0 && index < len(inputs) { // converters take each output for its own input
		inputs = inputs[index : index+1]
	}
	for _, input := range inputs {
		if !g.IsBackEdge(input) {
			maps.Copy(sides, g.of(input))
		}
	}
	if n.GetOp() == "Merge" {
		joined := maps.Clone(sides)
		maps.DeleteFunc(sides, func(s side, _ bool) bool { return joined[s.opposite()] })
	} else if n.GetOp() == "Switch" && len(inputs) == 2 {
		sides[side{inputs[1], index == 1 || output == "output_true"}] = true
	}
	return sides
}
