package check

// What the reference gives, as far as every right implementation gives the same.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/internal/core/open"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var errTooSlow = errors.New("it passes the deadline of a run on the reference (--run-timeout)")

// An answerer runs graphs on the reference.
type answerer struct {
	*checker
	*support
	// standIn, if set, gives a value for an output of a node that fails, so that one
	// run finds many such nodes.
	standIn func(node string, port int) (spec.Tensor, bool)
	// unsteady gathers the fetches that were dropped for want of one right value.
	unsteady map[string]bool
}

// answer returns the case for a run, or else the nodes that stand in the way of one.
// A run without fetches gets its graph's ends for those. The case is nil, too, if
// nothing is left to fetch.
func (a answerer) answer(run spec.Run) (_ *corpus.Case, inTheWay map[string]error) {
	g, err := importGraph(run.Graph)
	if err == nil && run.Fetches == nil {
		run.Fetches, err = ends(g.Graph)
	}
	if err == nil {
		g, run, err = prune(g, run)
	}
	var racing []graph.ID
	if err == nil {
		racing, err = a.racingWriters(g.Graph)
	}
	inTheWay = map[string]error{}
	for _, id := range racing {
		inTheWay[g.Node(id).Name()] = errors.New(unordered)
	}
	if err != nil {
		inTheWay[blamedNode(err)] = err
	}
	if len(inTheWay) > 0 || len(run.Fetches) == 0 {
		return nil, inTheWay
	}
	plain := &probe{g: g.Graph, standIn: a.standIn, failures: map[string]error{}}
	want, err := a.execute(g.Graph, run, plain)
	if err == nil && len(plain.failures) > 0 {
		return nil, plain.failures
	}
	var steady *corpus.Case
	if err == nil {
		steady, err = a.steadyPart(g, run, want, plain.mayRound)
	}
	if err == nil {
		_, steady.Run, err = prune(g, steady.Run)
	}
	if err != nil {
		return nil, map[string]error{blamedNode(err): err}
	}
	if len(steady.Fetches) == 0 {
		return nil, nil
	}
	return steady, nil
}

// ends returns the tensors outside loops from which nothing further can be fetched.
// Fetching more would keep an optimizer from its work.
func ends(g *graph.Graph) ([]string, error) {
	schedule, err := g.Schedule()
	if err != nil {
		return nil, err
	}
	isRead := make([]bool, g.Endpoints())
	for id := range graph.ID(g.Len()) {
		if n := g.Node(id); slices.ContainsFunc(n.OutputTypes(), isPlain) {
			for _, e := range n.Inputs() {
				isRead[g.Index(e)] = true
			}
		}
	}
	fetches := []string{}
	for id := range graph.ID(g.Len()) {
		n := g.Node(id)
		if class := n.Class(); schedule.FrameOf(id) != 0 || n.Op() == "Placeholder" || class == flow.Switch || class == flow.SwitchN {
			continue
		}
		for port, dtype := range n.OutputTypes() {
			hasValue := isPlain(dtype) && !open.IsOutput(n.Op(), port) && (n.Class() != flow.Merge || port == 0)
			if hasValue && !isRead[g.Index(graph.Endpoint{Node: id, Port: int32(port)})] {
				fetches = append(fetches, fmt.Sprintf("%s:%d", n.Name(), port))
			}
		}
	}
	return fetches, nil
}

// prune keeps what the fetches need. It goes by numbers, which on a large graph is
// many times as fast as subgraph.Ancestors.
func prune(g imported, run spec.Run) (imported, spec.Run, error) {
	roots := make([]graph.ID, len(run.Fetches))
	for i, name := range run.Fetches {
		e, err := g.FindTensor(name)
		if err != nil {
			return g, run, err
		}
		roots[i] = e.Node
	}
	schedule, err := g.ScheduleFor(roots, nil)
	if err != nil {
		return g, run, err
	}
	needed := make([]*pb.NodeDef, g.Len())
	for _, step := range schedule.Steps {
		if step.Kind == flow.Visit {
			needed[step.ID] = g.def.Node[step.ID]
		}
	}
	needed = slices.DeleteFunc(needed, func(n *pb.NodeDef) bool { return n == nil })
	if run.Graph = subgraph.WithNodes(g.def, needed); len(needed) == g.Len() {
		return imported{g.Graph, run.Graph}, run, nil
	}
	if g, err = importGraph(run.Graph); err != nil {
		return g, run, err
	}
	run.Feeds = maps.Clone(run.Feeds)
	maps.DeleteFunc(run.Feeds, func(name string, _ spec.Tensor) bool {
		_, err := g.FindTensor(name)
		return err != nil
	})
	return g, run, nil
}

// steadyPart bounds each fetch by how far it moves when floats round another way. It
// drops those that move too far, or that change when each Merge prefers another live input.
func (a answerer) steadyPart(g imported, run spec.Run, want []spec.Tensor, mayRound bool) (*corpus.Case, error) {
	spreads := make([]*spread, len(want))
	for i := range want {
		spreads[i] = newSpread(want[i])
	}
	var err error
	try := func(g *graph.Graph, j jitter, note func(*spread, spec.Tensor)) {
		var others []spec.Tensor
		if err == nil {
			others, err = a.execute(g, run, &probe{jitter: j})
		}
		for i, other := range others {
			note(spreads[i], other)
		}
	}
	if mayRound {
		for _, j := range jitters() {
			try(g.Graph, j, (*spread).allow)
		}
	}
	if err == nil && (g.Has(flow.Merge) || g.Library.HasOp(func(op string) bool { return op == "Merge" })) {
		var mirrored imported
		mirrored, err = importGraph(editNodes(g.def, withMergeReversed))
		try(mirrored.Graph, jitter{}, (*spread).require)
	}
	steady := &corpus.Case{Run: run, Exact: true}
	steady.Fetches = nil
	for i, s := range spreads {
		if !s.isSteady() {
			a.unsteady[run.Fetches[i]] = true
			continue
		}
		if !slices.ContainsFunc(s.bound, func(allowed float64) bool { return allowed > 0 }) {
			s.bound = nil
		}
		steady.Fetches = append(steady.Fetches, run.Fetches[i])
		steady.Want = append(steady.Want, s.want)
		steady.Bounds = append(steady.Bounds, s.bound)
	}
	return steady, err
}

func withMergeReversed(n *pb.NodeDef) *pb.NodeDef {
	if n.GetOp() != "Merge" {
		return n
	}
	inputs := slices.Clone(n.Input)
	slices.Reverse(inputs[:len(subgraph.DataInputs(n))])
	return subgraph.WithInputs(n, inputs)
}

// execute gives up on a kernel that runs on past the deadline.
func (a answerer) execute(g *graph.Graph, run spec.Run, p *probe) ([]spec.Tensor, error) {
	names, feeds := run.SortedFeeds()
	program, err := executor.PrepareWith(g, executor.Endpoints{Feeds: names, Fetches: run.Fetches}, p.createKernel)
	if err != nil {
		return nil, err
	}
	// The deadline is for loops and large tensors, so each node adds a little to it.
	timeout := a.RunTimeout + a.RunTimeout*time.Duration(g.Len())/1_000_000
	ctx, cancel := context.WithTimeout(a.ctx, timeout)
	defer cancel()
	var got []spec.Tensor
	done := make(chan error, 1)
	go func() {
		var err error
		got, err = program.Run(ctx, feeds...)
		done <- err
	}()
	select {
	case err = <-done:
	case <-time.After(2 * timeout):
		return nil, errTooSlow
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = spec.AtNode(blamedNode(err), errTooSlow)
	}
	return got, err
}
