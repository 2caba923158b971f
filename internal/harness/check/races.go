package check

// Two ops on one variable, one of them a write, must be ordered by edges. Else the
// result hangs on the schedule, and a difference would be nobody's fault.

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

const unordered = "nothing orders an effect on a variable against another use of it"

type access uint8

const (
	leavesAlone access = iota
	reads
	writes
)

var readers = []string{
	"DisableCopyOnRead", "ReadVariableOp", "VarIsInitializedOp", "VariableShape", "ResourceGather", "ResourceGatherNd",
}

func (s *support) accessOf(g *graph.Graph, n graph.Node) (most access) {
	switch op := n.Op(); {
	case !slices.ContainsFunc(n.Inputs(), func(e graph.Endpoint) bool { return g.TypeOf(e) == spec.Resource }):
	case n.Class().IsFunctional():
		for _, ref := range n.Callees() {
			most = max(most, s.body(ref).access)
		}
	case slices.Contains(readers, op):
		return reads
	// Arrays and stacks are ordered by their flow and by the loops that use them.
	case n.IsStateful() && !strings.HasPrefix(op, "TensorArray") && !strings.HasPrefix(op, "Stack"):
		return writes
	}
	return most
}

// uses are the latest accesses to one variable.
type uses struct {
	writer  []graph.ID // none or one
	readers []graph.ID // since the writer
}

// racingWriters returns writers without which fewer accesses are unordered. It errs
// on the side of finding a race.
func (s *support) racingWriters(g *graph.Graph) (racing []graph.ID, err error) {
	accesses, anyWrites := make([]access, g.Len()), false
	for id := range graph.ID(g.Len()) {
		accesses[id] = s.accessOf(g, g.Node(id))
		anyWrites = anyWrites || accesses[id] == writes
	}
	if !anyWrites {
		return nil, nil
	}
	schedule, err := g.Schedule()
	if err != nil {
		return nil, err
	}
	order := ordering{g: g, position: make([]int, g.Len()), budget: 1_000_000 + 20*g.Len()}
	variables := map[graph.Endpoint]*uses{} // by handle
	for position, step := range schedule.Steps {
		if step.Kind != flow.Visit {
			continue
		}
		n := g.Node(step.ID)
		order.position[n.ID] = position
		followHandles(n, variables)
		if accesses[n.ID] == writes && schedule.FrameOf(n.ID) != 0 { // iterations overlap
			racing = append(racing, n.ID)
			continue
		}
		for _, e := range n.Inputs() {
			if v := variables[e]; v != nil && accesses[n.ID] != leavesAlone {
				racing = append(racing, v.note(n.ID, accesses[n.ID], &order)...)
			}
		}
	}
	return racing, nil
}

// followHandles gives each handle that n passes on the uses of the one that it got.
// Variables are not told apart by name, as addVariable leaves one handle for each.
func followHandles(n graph.Node, variables map[graph.Endpoint]*uses) {
	for port, dtype := range n.OutputTypes() {
		if dtype != spec.Resource {
			continue
		}
		candidates, v := n.Inputs(), &uses{}
		if n.Op() == "IdentityN" || n.Class() == flow.While {
			candidates = candidates[port:]
		}
		if at := slices.IndexFunc(candidates, func(e graph.Endpoint) bool { return variables[e] != nil }); at >= 0 {
			v = variables[candidates[at]]
		}
		variables[graph.Endpoint{Node: n.ID, Port: int32(port)}] = v
	}
}

// note adds an access, and returns the writer to blame if it is unordered.
func (v *uses) note(id graph.ID, kind access, order *ordering) (blamed []graph.ID) {
	switch {
	case kind == reads && !order.follows(id, v.writer):
		return v.writer
	case kind == reads:
		v.readers = append(v.readers, id)
	case !order.follows(id, slices.Concat(v.writer, v.readers)):
		return []graph.ID{id}
	default:
		v.writer, v.readers = []graph.ID{id}, nil
	}
	return nil
}

type ordering struct {
	g        *graph.Graph
	position []int // in a topological order
	budget   int   // of edges to follow, past which nothing counts as ordered
}

// follows reports whether id depends on each of the earlier nodes.
func (o *ordering) follows(id graph.ID, earlier []graph.ID) bool {
	missing, first := map[graph.ID]bool{}, o.position[id]
	for _, other := range earlier {
		missing[other], first = true, min(first, o.position[other])
	}
	seen := map[graph.ID]bool{}
	for pending := []graph.ID{id}; len(pending) > 0 && len(missing) > 0 && o.budget > 0; pending = pending[1:] {
		delete(missing, pending[0])
		for _, e := range o.g.Node(pending[0]).Edges() {
			if o.budget--; !seen[e.Node] && o.position[e.Node] >= first && o.position[e.Node] < o.position[pending[0]] {
				seen[e.Node], pending = true, append(pending, e.Node)
			}
		}
	}
	return len(missing) == 0
}
