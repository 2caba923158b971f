package wrong

import (
	"fmt"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A unit is a graph or a function's body, in a form that can be edited.
type unit struct {
	source    Source
	nodes     []*node // the feeds, then the source's nodes in dataflow order, then those that a pass adds
	feeds     []*node // or arguments
	results   []value
	isBody    bool
	isChanged bool

	imported map[graph.ID]*node
	fed      map[graph.Endpoint]*node
}

type node struct {
	unit     *unit
	name, op string
	class    flow.Class
	attrs    pb.Attrs // shared with the source, so replaced and never changed
	types    []spec.DType
	in       []value
	after    []*node
	frame    int32 // of the wired loop that it is in, or 0

	isFed    bool       // it is a Placeholder that stands for a fed tensor or an argument
	original graph.Node // of a feed, the node whose tensor is fed

	editOperands, editResults func(*call)
}

// A value is one output of a node.
type value struct {
	*node
	port int
}

func (v value) dtype() spec.DType { return spec.BaseDType(v.types[v.port]) }

func (n *node) output() value { return value{n, 0} }

func newUnit(source Source) *unit {
	u := &unit{source: source, imported: map[graph.ID]*node{}, fed: map[graph.Endpoint]*node{}}
	for _, e := range source.Feeds {
		u.importFeed(e)
	}
	var scheduled []*node
	for _, step := range source.Schedule.Steps {
		if step.Kind == flow.Visit && source.Graph.Node(step.ID).Class() != flow.Argument {
			scheduled = append(scheduled, u.declare(step.ID))
		}
	}
	for _, n := range scheduled {
		u.connect(n)
	}
	for _, e := range source.Results {
		u.results = append(u.results, u.valueAt(e))
	}
	return u
}

// unitOf returns a function's body, to be read.
func unitOf(body *graph.Body) (*unit, error) {
	schedule, err := body.ScheduleCall()
	if err != nil {
		return nil, err
	}
	args := make([]graph.Endpoint, len(body.ArgTypes))
	for i := range args {
		args[i].Node = graph.ID(i)
	}
	return newUnit(Source{Graph: body.Graph, Schedule: schedule, Feeds: args, Results: body.Results}), nil
}

// callees returns the bodies that a functional node runs, or none if one is malformed.
func (n *node) callees() (units []*unit) {
	for _, ref := range n.original.Callees() {
		body, err := graph.Instantiate(n.unit.source.Graph.Library, ref)
		if err != nil {
			return nil
		}
		u, err := unitOf(body)
		if err != nil {
			return nil
		}
		units = append(units, u)
	}
	return units
}

func (u *unit) importFeed(e graph.Endpoint) {
	original := u.source.Graph.Node(e.Node)
	dtype := spec.BaseDType(u.source.Graph.TypeOf(e))
	n := u.list(&node{
		op: "Placeholder", attrs: pb.Attrs{"dtype": pb.TypeAttr(dtype)}, types: []spec.DType{dtype},
		isFed: true, original: original,
	})
	u.feeds = append(u.feeds, n)
	u.fed[e] = n
	u.isBody = original.Class() == flow.Argument
	if u.isBody || original.Op() == "Placeholder" {
		u.fed[graph.Endpoint{Node: e.Node, Port: spec.ControlPort}] = n
	}
}

// list puts n in the unit, under a new name if it has none.
func (u *unit) list(n *node) *node {
	if n.unit = u; n.name == "" {
		n.name = fmt.Sprint("optimizer/", len(u.nodes))
	}
	u.nodes = append(u.nodes, n)
	return n
}

func (u *unit) declare(id graph.ID) *node {
	original := u.source.Graph.Node(id)
	u.imported[id] = u.list(&node{
		name: original.Name(), op: original.Op(), class: original.Class(),
		attrs: original.Attrs(), types: original.OutputTypes(),
		frame: u.source.Schedule.FrameOf(id), original: original,
	})
	return u.imported[id]
}

func (u *unit) connect(n *node) {
	for _, e := range n.original.Inputs() {
		n.in = append(n.in, u.valueAt(e))
	}
	for _, e := range n.original.Controls() {
		n.after = append(n.after, u.valueAt(e).node)
	}
}

func (u *unit) valueAt(e graph.Endpoint) value {
	if feed := u.fed[e]; feed != nil {
		return feed.output()
	}
	return u.computedAt(e)
}

// computedAt disregards a feed of e, and imports what the schedule has pruned.
func (u *unit) computedAt(e graph.Endpoint) value {
	if u.imported[e.Node] == nil {
		u.connect(u.declare(e.Node))
	}
	return value{u.imported[e.Node], int(e.Port)}
}
