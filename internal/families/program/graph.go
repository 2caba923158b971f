package program

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Graph is a rendered run, reduced node by node. That goes further than a
// program's own edits, which cannot take a loop apart, but may give a graph that
// is ill-formed or does not end.
type Graph struct {
	spec.Run
	// Evaluate, if set, returns what a run fetches, or false if that is in doubt.
	Evaluate func(spec.Run) ([]spec.Tensor, bool)
}

// Smaller lists graphs with fewer nodes, control inputs, fetches or targets.
func (g Graph) Smaller() iter.Seq[Graph] {
	return func(yield func(Graph) bool) {
		for i, n := range slices.Backward(g.Graph.Node) {
			data := subgraph.DataInputs(n)
			if len(data) == 0 {
				data = []string{""}
			}
			for _, input := range data {
				if smaller, ok := g.bypass(i, input); ok && !yield(smaller) {
					return
				}
			}
			for k := len(subgraph.DataInputs(n)); k < len(n.Input); k++ {
				if !yield(g.withNodes(lists.With(g.Graph.Node, i, subgraph.WithInputs(n, lists.Without(n.Input, k))))) {
					return
				}
			}
		}
		for i := range len(g.Fetches) + len(g.Targets) {
			smaller := g
			if i < len(g.Fetches) {
				smaller.Fetches = lists.Without(g.Fetches, i)
			} else {
				smaller.Targets = lists.Without(g.Targets, i-len(g.Fetches))
			}
			if !yield(smaller) {
				return
			}
		}
		for i, n := range g.Graph.Node {
			if value, isFed := g.Feeds[n.Name+":0"]; isFed && n.Op != "Placeholder" {
				if !yield(g.withNodes(lists.With(g.Graph.Node, i, noSecrecy.placeholder(n.Name, value)))) {
					return
				}
			}
		}
		if g.eachFolded(yield) && g.eachBodyFolded(yield) {
			g.eachRewired(yield)
		}
	}
}

// eachFolded feeds the value of a tensor in place of the nodes that compute it. It
// reports whether it got to the end.
func (g Graph) eachFolded(yield func(Graph) bool) bool {
	if g.Evaluate == nil || len(g.Fetches)+len(g.Targets) == 0 {
		return true
	}
	for _, tensor := range slices.Backward(g.tensorsRead()) {
		name := "x_" + strings.ReplaceAll(tensor, ":", "_")
		nodes := g.rewired(tensor, name)
		if len(nodes)+1 >= len(g.Graph.Node) {
			continue
		}
		values, ok := g.Evaluate(spec.Run{Graph: g.Graph, Feeds: g.Feeds, Fetches: []string{tensor}})
		if !ok || values[0].IsDead() {
			continue
		}
		folded := g.withNodes(slices.Insert(nodes, 0, noSecrecy.placeholder(name, values[0])))
		if folded.Feeds[name+":0"] = values[0]; !yield(folded) {
			return false
		}
	}
	return true
}

func (g Graph) tensorsRead() (tensors []string) {
	for _, n := range g.Graph.Node {
		for _, input := range subgraph.DataInputs(n) {
			if !slices.Contains(tensors, input) {
				tensors = append(tensors, input)
			}
		}
	}
	return tensors
}

// rewired returns the nodes with standIn read in place of old, less those that are
// thus left unread.
func (g Graph) rewired(old, standIn string) []*pb.NodeDef {
	wereRead := g.read(g.Graph.Node)
	nodes := lists.Map(g.Graph.Node, func(n *pb.NodeDef) *pb.NodeDef {
		if !slices.Contains(n.Input, old) {
			return n
		}
		return subgraph.WithInputs(n, lists.Map(n.Input, func(input string) string {
			if input == old {
				return standIn
			}
			return input
		}))
	})
	for before := 0; before != len(nodes); {
		isRead := g.read(nodes)
		before = len(nodes)
		nodes = slices.DeleteFunc(nodes, func(n *pb.NodeDef) bool { return wereRead[n.Name] && !isRead[n.Name] })
	}
	return nodes
}

// eachRewired has the readers of one tensor read another, from earlier in the
// graph, where that leaves some node unread.
func (g Graph) eachRewired(yield func(Graph) bool) {
	tensors := g.tensorsRead()
	for i, old := range slices.Backward(tensors) {
		for _, standIn := range tensors[:i] {
			if nodes := g.rewired(old, standIn); len(nodes) < len(g.Graph.Node) && !yield(g.withNodes(nodes)) {
				return
			}
		}
	}
}

// read returns the names of the nodes that one of these, a fetch or a target reads.
func (g Graph) read(nodes []*pb.NodeDef) map[string]bool {
	read := map[string]bool{}
	for _, names := range append(lists.Map(nodes, (*pb.NodeDef).GetInput), g.Fetches, g.Targets) {
		for _, name := range names {
			read[subgraph.NodeOf(name)] = true
		}
	}
	return read
}

// bypass deletes node i. Its readers get its control inputs, and in its place the
// tensor standIn; without one, it returns false if they need any.
func (g Graph) bypass(i int, standIn string) (_ Graph, ok bool) {
	gone := g.Graph.Node[i]
	ok = true
	replace := func(names []string) (replaced []string, changed bool) {
		for _, name := range names {
			switch isControl := subgraph.IsControl(name); {
			case subgraph.NodeOf(name) != gone.Name:
				replaced = append(replaced, name)
				continue
			case standIn == "":
				ok = ok && isControl
			case isControl:
				replaced = append(replaced, "^"+subgraph.NodeOf(standIn))
			default:
				replaced = append(replaced, standIn)
			}
			changed = true
		}
		return replaced, changed
	}
	smaller := g.withNodes(lists.Map(lists.Without(g.Graph.Node, i), func(n *pb.NodeDef) *pb.NodeDef {
		inputs, changed := replace(n.Input)
		if !changed {
			return n
		}
		inputs = append(inputs, subgraph.ControlInputs(gone)...)
		data := len(subgraph.DataInputs(&pb.NodeDef{Input: inputs}))
		slices.Sort(inputs[data:])
		return subgraph.WithInputs(n, inputs[:data+len(slices.Compact(inputs[data:]))])
	}))
	smaller.Fetches, _ = replace(g.Fetches)
	smaller.Targets, _ = replace(g.Targets)
	smaller.Targets = lists.Map(smaller.Targets, subgraph.NodeOf)
	return smaller, ok
}

// withNodes also drops the functions and feeds that have lost their use.
func (g Graph) withNodes(nodes []*pb.NodeDef) Graph {
	feeds := map[string]spec.Tensor{}
	maps.Copy(feeds, g.Feeds)
	g.Graph, g.Feeds = subgraph.WithNodes(g.Graph, nodes), feeds
	maps.DeleteFunc(g.Feeds, func(name string, _ spec.Tensor) bool {
		return !slices.ContainsFunc(nodes, func(n *pb.NodeDef) bool { return n.Name == subgraph.NodeOf(name) })
	})
	return g
}
