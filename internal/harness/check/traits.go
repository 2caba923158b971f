package check

// What a graph has that a fault could depend on. An edit that adds any of it may have
// traded one fault for another, so reducing only takes away.

import (
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A trait is an op on a dtype, or a way in which nodes or a function's results are wired.
type trait struct {
	wiring string // empty for the plain op
	op     string
	dtype  spec.DType
}

type traits map[trait]bool

func (t traits) isWithin(others traits) bool {
	for one := range t {
		if !others[one] {
			return false
		}
	}
	return true
}

func traitsOf(g *pb.GraphDef) traits {
	found, functions := traits{}, subgraph.Functions(g.GetLibrary())
	note := func(one trait, holds bool) {
		if holds {
			found[one] = true
		}
	}
	repeatsResult := map[string]bool{}
	for name, f := range functions {
		repeatsResult[name] = hasRepeats(resultsOf(f))
		note(trait{wiring: "repeated-result"}, repeatsResult[name])
	}
	for n := range subgraph.EveryNode(g) {
		op, attrs := n.GetOp(), n.GetAttr()
		note(trait{op: op, dtype: attrs["T"].GetType()}, op != "Placeholder") // which takes the place of other nodes
		note(trait{wiring: "repeated-operand", op: op}, hasRepeats(subgraph.DataInputs(n)))
		note(trait{wiring: "repeated-loop-variable"}, repeatsResult[attrs["body"].GetFunc().GetName()])
	}
	for _, feature := range []string{"moved-loop-variable", "constant-loop-variable"} {
		has := len(functions) > 0 && property.HasSite(&corpus.Case{Run: spec.Run{Graph: g}}, feature)
		note(trait{wiring: feature}, has)
	}
	return found
}

// resultsOf looks through Identity nodes, which a runtime is likely to drop first.
func resultsOf(f *pb.FunctionDef) (tensors []string) {
	body := subgraph.Body(f)
	for _, tensor := range f.GetRet() {
		for range body.Nodes { // which bounds a cycle
			n := body.Source(tensor)
			if n.GetOp() != "Identity" || len(n.GetInput()) == 0 {
				break
			}
			tensor = n.Input[0]
		}
		tensors = append(tensors, tensor)
	}
	return tensors
}

func hasRepeats(tensors []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(tensors)))) < len(tensors)
}
