package feature

import (
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// flowOps are the ops that any wired conditional has.
var flowOps = []string{"Switch", "Merge"}

// FreeFlow is what a subject must declare to be sent freely wired graphs.
var FreeFlow = append([]string{spec.FreeFormSwitch}, flowOps...)

func (n node) isSwitch() bool { return n.GetOp() == "Switch" || n.GetOp() == "_SwitchN" }

func (n node) isConstantEnter() bool { return n.GetOp() == "Enter" && n.Attr["is_constant"].GetB() }

func isVariableEnter(n *pb.NodeDef) bool {
	return n.GetOp() == "Enter" && !n.Attr["is_constant"].GetB()
}

func (n node) closesLoop() bool { return slices.ContainsFunc(n.Input, n.scope.IsBackEdge) }

func (n node) switchesOnConstant() bool {
	return n.isSwitch() && len(subgraph.DataInputs(n.NodeDef)) > 1 && n.scope.Source(n.Input[1]).GetOp() == "Const"
}

func hasSeveralFrames(s subgraph.Scope) bool {
	var frame []byte
	for _, n := range s.Nodes {
		if n.GetOp() != "Enter" {
			continue
		}
		name := n.Attr["frame_name"].GetS()
		if frame != nil && !slices.Equal(frame, name) {
			return true
		}
		frame = name
	}
	return false
}

func readsFirstValueInBody(s subgraph.Scope) bool {
	isFirstValue := func(input string) bool { return isVariableEnter(s.Source(input)) }
	return hasOp(s, "Enter") && slices.ContainsFunc(s.Nodes, func(n *pb.NodeDef) bool {
		return n.GetOp() != "Merge" && slices.ContainsFunc(n.GetInput(), isFirstValue)
	})
}

// A port is an output of a node. Only in a body does it have a name.
type port struct {
	name  string
	index int
}

// portsRead returns the outputs of each node that another node, a fetch or a return reads.
func (in *inspection) portsRead() map[*pb.NodeDef][]port {
	read := map[*pb.NodeDef][]port{}
	for _, s := range in.scopes {
		tensors := s.Returned()
		if s.Function == nil {
			tensors = slices.Clone(in.Fetches)
		}
		for _, n := range s.Nodes {
			tensors = append(tensors, subgraph.DataInputs(n)...)
		}
		for _, tensor := range tensors {
			source, name, index := s.Split(tensor)
			if n := s.ByName[source]; n != nil && !slices.Contains(read[n], port{name, index}) {
				read[n] = append(read[n], port{name, index})
			}
		}
	}
	return read
}

func readsSeveralPorts(in *inspection) bool {
	read := in.portsRead()
	return slices.ContainsFunc(in.nodes, func(n node) bool { return len(read[n.NodeDef]) > 1 && !n.isSwitch() })
}

func readsMergeIndex(in *inspection) bool {
	read, isIndex := in.portsRead(), func(p port) bool { return p.index > 0 || p.name == "value_index" }
	return slices.ContainsFunc(in.nodes, func(n node) bool {
		return n.GetOp() == "Merge" && slices.ContainsFunc(read[n.NodeDef], isIndex)
	})
}

// isFreeForm sees only the plainest departures from conditionals and loops.
func isFreeForm(in *inspection) bool {
	read := in.portsRead()
	isReadCondition := func(n *pb.NodeDef) bool { return n.GetOp() == "LoopCond" && len(read[n]) > 0 }
	return len(in.trace().Mismatched) > 0 || slices.ContainsFunc(in.scopes, func(s subgraph.Scope) bool {
		hasLoop := hasOp(s, "LoopCond")
		return hasOp(s, "Enter") != hasLoop || hasLoop && !slices.ContainsFunc(s.Nodes, isReadCondition) ||
			hasStrayEnter(s) || hasStraySwitchOrMerge(s)
	})
}

func hasStraySwitchOrMerge(s subgraph.Scope) bool {
	twoWay, manyWay := hasOp(s, "Switch"), hasOp(s, "_SwitchN")
	if !hasOp(s, "Merge") {
		return twoWay || manyWay
	}
	return !manyWay && slices.ContainsFunc(s.Nodes, func(n *pb.NodeDef) bool {
		return n.GetOp() == "Merge" && (!twoWay || len(subgraph.DataInputs(n)) != 2)
	})
}

// hasStrayEnter reports whether an Enter is neither a constant nor a variable of its loop.
func hasStrayEnter(s subgraph.Scope) bool {
	merged := map[*pb.NodeDef]bool{}
	for _, n := range s.Nodes {
		for _, input := range subgraph.DataInputs(n) {
			if n.Op == "Merge" {
				merged[s.Source(input)] = true
			}
		}
	}
	return slices.ContainsFunc(s.Nodes, func(n *pb.NodeDef) bool { return isVariableEnter(n) && !merged[n] })
}
