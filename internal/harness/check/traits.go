package check

// What a graph has that a fault could depend on. An edit that adds any of it may have
// traded one fault for another, so reducing only takes away.

import (
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A trait is an op on a dtype, or a way in which nodes or a function's results are wired.
type trait struct {
	wiring wiring
	op     string
	dtype  spec.DType
}

type wiring uint8

const (
	plainOp          wiring = iota
	repeatedOperand         // of that op
	repeatedResult          // a function returns one tensor twice
	movedVariable           // a loop's body returns one variable as another
	repeatedVariable        // a loop's body returns one tensor for two variables
	constantVariable        // a loop's body returns a constant
)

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
	isLoopBody := map[string]bool{}
	addNodes := func(nodes []*pb.NodeDef) {
		for _, n := range nodes {
			found.addNode(n)
			if body := n.GetAttr()["body"].GetFunc(); body != nil {
				isLoopBody[body.GetName()] = true
			}
		}
	}
	addNodes(g.GetNode())
	for _, f := range functions {
		addNodes(f.GetNodeDef())
	}
	for name, f := range functions {
		found.addResults(f, isLoopBody[name])
	}
	return found
}

func (t traits) addNode(n *pb.NodeDef) {
	if n.GetOp() == "Placeholder" { // reducing feeds values in the place of nodes
		return
	}
	t[trait{plainOp, n.GetOp(), n.GetAttr()["T"].GetType()}] = true
	if hasRepeats(subgraph.DataInputs(n)) {
		t[trait{wiring: repeatedOperand, op: n.GetOp()}] = true
	}
}

func (t traits) addResults(f *pb.FunctionDef, isLoopBody bool) {
	nodes := map[string]*pb.NodeDef{}
	for _, n := range f.GetNodeDef() {
		nodes[n.GetName()] = n
	}
	note := func(w wiring, holds bool) {
		if holds {
			t[trait{wiring: w}] = true
		}
	}
	var returned []string
	for i, result := range f.GetSignature().GetOutputArg() {
		tensor := behindIdentities(f.GetRet()[result.GetName()], nodes)
		source, _, _ := subgraph.SplitBodyInput(tensor)
		argument := slices.IndexFunc(f.Signature.GetInputArg(), func(arg *pb.OpDef_ArgDef) bool {
			return arg.GetName() == source
		})
		note(movedVariable, isLoopBody && argument >= 0 && argument != i)
		note(constantVariable, isLoopBody && nodes[source].GetOp() == "Const")
		returned = append(returned, tensor)
	}
	note(repeatedResult, hasRepeats(returned))
	note(repeatedVariable, isLoopBody && hasRepeats(returned))
}

// behindIdentities looks through the nodes that a runtime is likely to drop first.
func behindIdentities(tensor string, nodes map[string]*pb.NodeDef) string {
	for range len(nodes) { // which bounds a cycle
		source, _, _ := subgraph.SplitBodyInput(tensor)
		n := nodes[source]
		if n.GetOp() != "Identity" || len(n.GetInput()) == 0 {
			break
		}
		tensor = n.Input[0]
	}
	return tensor
}

func hasRepeats(tensors []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(tensors)))) < len(tensors)
}
