package feature

import (
	"maps"
	"slices"
	"strconv"
	"strings"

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
func hasControlGatedMerge(s scope) bool {
	gates := gates{subgraph.NodesByName(&pb.GraphDef{Node: s.nodes}), map[string]map[side]bool{}}
	return slices.ContainsFunc(s.nodes, func(n *pb.NodeDef) bool {
		inputs := subgraph.DataInputs(n)
		if n.GetOp() != "Merge" || len(inputs) != 2 || slices.ContainsFunc(inputs, gates.isBackEdge) {
			return false
		}
		first, second := gates.of(inputs[0]), gates.of(inputs[1])
		return !slices.ContainsFunc(slices.Collect(maps.Keys(first)), func(s side) bool { return second[s.opposite()] })
	})
}

// gates works out the sides on which tensors lie.
type gates struct {
	byName map[string]*pb.NodeDef
	found  map[string]map[side]bool
}

func (g gates) source(tensor string) *pb.NodeDef {
	name, _, _ := strings.Cut(tensor, ":")
	return g.byName[name]
}

func (g gates) isBackEdge(tensor string) bool { return g.source(tensor).GetOp() == "NextIteration" }

func (g gates) of(tensor string) map[side]bool {
	if sides, ok := g.found[tensor]; ok {
		return sides
	}
	n, sides := g.source(tensor), map[side]bool{}
	g.found[tensor] = sides // which ends a cycle
	inputs := subgraph.DataInputs(n)
	if n.GetOp() == "IdentityN" { // converters take each output for its own input
		if port, _ := strconv.Atoi(tensor[strings.LastIndex(tensor, ":")+1:]); port >= 0 && port < len(inputs) {
			inputs = inputs[port : port+1]
		}
	}
	for _, input := range inputs {
		if !g.isBackEdge(input) {
			maps.Copy(sides, g.of(input))
		}
	}
	if n.GetOp() == "Merge" {
		joined := maps.Clone(sides)
		maps.DeleteFunc(sides, func(s side, _ bool) bool { return joined[s.opposite()] })
	} else if n.GetOp() == "Switch" && len(inputs) == 2 {
		sides[side{inputs[1], strings.HasSuffix(tensor, ":1") || strings.Contains(tensor, ":output_true:")}] = true
	}
	return sides
}
