package detour

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Around returns a run without a site. The model's values are fed in the place of the nodes that
// have the site, or hold it in a function. Their operands are fetched, or a fault upstream would be
// hidden. What still depends on the site is left out, which may be everything.
func Around(run spec.Run, site string) spec.Run {
	d := &detour{original: run, site: site, Run: run}
	d.Feeds, d.Fetches = maps.Collect(maps.All(run.Feeds)), slices.Clone(run.Fetches)
	for _, name := range upstreamFirst(run.Graph) {
		if d.dependsOnSite(name) {
			d.feedInPlaceOf(subgraph.NodesByName(d.Graph)[name])
		}
	}
	d.Fetches = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(d.Fetches, d.dependsOnSite))))
	d.Targets = slices.DeleteFunc(slices.Clone(d.Targets), d.dependsOnSite)
	return d.keeping(d.Fetches, d.Targets)
}

type detour struct {
	spec.Run
	original spec.Run
	site     string
}

func upstreamFirst(g *pb.GraphDef) (names []string) {
	depth := map[string]int{}
	for _, n := range g.GetNode() {
		names, depth[n.Name] = append(names, n.Name), len(subgraph.Ancestors(g, n.Name).Node)
	}
	slices.SortStableFunc(names, func(a, b string) int { return depth[a] - depth[b] })
	return names
}

// keeping returns the part of the run that some fetches and targets need.
func (d *detour) keeping(fetches, targets []string) spec.Run {
	part := spec.Run{Fetches: fetches, Targets: targets, Feeds: maps.Clone(d.Feeds)}
	part.Graph = subgraph.Ancestors(d.Graph, slices.Concat(fetches, targets)...)
	nodes := subgraph.NodesByName(part.Graph)
	maps.DeleteFunc(part.Feeds, func(name string, _ spec.Tensor) bool { return nodes[subgraph.NodeOf(name)] == nil })
	return part
}

func (d *detour) dependsOnSite(tensor string) bool {
	return Has(&corpus.Case{Run: d.keeping(nil, []string{subgraph.NodeOf(tensor)})}, d.site)
}

// valueOf returns false unless a tensor is live, outside loops, and can be fed.
func (d *detour) valueOf(tensor string) (spec.Tensor, bool) {
	values, ok := answers.Evaluate(spec.Run{Graph: d.original.Graph, Feeds: d.original.Feeds, Fetches: []string{tensor}})
	if !ok || values[0].IsDead() {
		return spec.Dead, false
	}
	return values[0], true
}

func (d *detour) feedInPlaceOf(gone *pb.NodeDef) {
	for _, operand := range subgraph.DataInputs(gone) {
		if _, ok := d.valueOf(operand); ok && opSite(subgraph.Top(d.Graph).Source(operand)) != "" {
			d.Fetches = append(d.Fetches, spec.WithPort(operand))
		}
	}
	var nodes []*pb.NodeDef
	for _, n := range d.Graph.Node {
		var inputs []string
		for _, input := range n.Input {
			name, port := spec.SplitTensorName(input)
			if name != gone.Name {
				inputs = append(inputs, input)
				continue
			}
			if port == spec.ControlPort {
				continue
			}
			standIn := name + "_fed" + strconv.Itoa(port)
			if _, isFed := d.Feeds[standIn+":0"]; !isFed {
				value, ok := d.valueOf(input)
				if !ok {
					inputs = append(inputs, input)
					continue
				}
				nodes, d.Feeds[standIn+":0"] = append(nodes, placeholder(standIn, value)), value
			}
			inputs = append(inputs, standIn)
		}
		nodes = append(nodes, subgraph.WithInputs(n, inputs))
	}
	d.Graph = subgraph.WithNodes(d.Graph, nodes)
}

func placeholder(name string, value spec.Tensor) *pb.NodeDef {
	return &pb.NodeDef{Name: name, Op: "Placeholder", Attr: pb.Attrs{
		"dtype": pb.TypeAttr(value.DType()), "shape": pb.ShapeAttr(pb.NewShape(value.Shape()...)),
	}}
}

// Substitutes lists the runs that have a similar op wherever this one has op. Unlike Around,
// they keep the construct that holds it.
func Substitutes(run spec.Run, op string) iter.Seq[spec.Run] {
	return func(yield func(spec.Run) bool) {
		for _, similar := range optable.Similar(op) {
			other := run
			other.Graph = proto.CloneOf(run.Graph)
			for n := range subgraph.EveryNode(other.Graph) {
				if n.Op == op {
					n.Op = similar
				}
			}
			if !yield(other) {
				return
			}
		}
	}
}
