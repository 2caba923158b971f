// Package wrong holds small optimizer passes and kernels, each with one fault. The reference has no optimizer
// in which to seed such a fault, so package mutants splices a call of these into its executor.
//
// Most are a function that is shown each node of a graph or a function's body, just before that is compiled.
// It may rewire the node. Or it has the kernel edit operands or results, in the place of a rewrite that knows shapes.
package wrong

import (
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Source is what the executor compiles.
type Source struct {
	Graph          *graph.Graph
	Schedule       *graph.Schedule
	Feeds, Results []graph.Endpoint
	CreateKernel   kernels.Factory // may be nil
}

// Apply shows a pass every node. Like a real optimizer, it keeps the source if the outcome is malformed.
func Apply(pass func(*node), source Source) Source {
	if source.Graph.Has(flow.Recv) { // the executor goes on to look for its Send in the source's schedule
		return source
	}
	u := newUnit(source)
	for _, n := range slices.Clone(u.nodes) {
		pass(n)
	}
	if !u.isChanged {
		return source
	}
	rewritten, err := u.export()
	if err != nil {
		return source
	}
	return rewritten
}

// export schedules every node, so a rewrite loses no failure and no effect unless it means to.
func (u *unit) export() (Source, error) {
	def := &pb.GraphDef{Library: u.source.Graph.Library.Proto()}
	ids := map[*node]graph.ID{}
	edited := map[*pb.NodeDef]*node{}
	var roots []graph.ID
	for i, n := range u.nodes {
		ids[n] = graph.ID(i)
		def.Node = append(def.Node, n.def())
		if n.editOperands != nil || n.editResults != nil {
			edited[def.Node[i]] = n
		}
		if !n.isFed {
			roots = append(roots, ids[n])
		}
	}
	g, err := graph.Import(def)
	if err != nil {
		return Source{}, err
	}
	out := Source{Graph: g, CreateKernel: editedKernels(edited, u.source.CreateKernel)}
	cut := make([]bool, g.Endpoints())
	for _, feed := range u.feeds {
		fed := graph.Endpoint{Node: ids[feed]}
		out.Feeds = append(out.Feeds, fed)
		cut[g.Index(fed)] = true
		cut[g.Index(graph.Endpoint{Node: fed.Node, Port: spec.ControlPort})] = true
	}
	for _, result := range u.results {
		out.Results = append(out.Results, graph.Endpoint{Node: ids[result.node], Port: int32(result.port)})
	}
	out.Schedule, err = g.ScheduleFor(roots, cut)
	return out, err
}

func (n *node) def() *pb.NodeDef {
	def := &pb.NodeDef{Name: n.name, Op: n.op, Attr: n.attrs}
	for _, v := range n.in {
		def.Input = append(def.Input, spec.TensorName(v.name, v.port))
	}
	for _, earlier := range n.after {
		def.Input = append(def.Input, spec.TensorName(earlier.name, spec.ControlPort))
	}
	return def
}
