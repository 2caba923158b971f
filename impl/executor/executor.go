// Package executor runs graphs, with frames, dead tensors and function calls.
//
// A graph is compiled to a flat list of instructions in dataflow order. Each
// edge is a slot that is live, dead or absent, and a loop is a jump back, so a
// run keeps no queue and its memory does not grow with the iterations. Only where
// a Recv may have to wait do the instructions run as their inputs arrive.
package executor

import (
	"context"
	"fmt"
	"sync"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// Endpoints names what a run is given and what it is asked for.
type Endpoints struct {
	Feeds, Fetches []string // tensors
	Targets        []string // nodes
}

// A Program is a graph prepared for repeated runs. It is safe for concurrent use.
// Its variables keep their values from one run to the next.
type Program struct {
	main      *routine
	feedNames []string
	feedTypes []spec.DType
	resources *kernels.Resources
}

// Execute imports, prepares and runs a graph once.
func Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	g, err := graph.Import(run.Graph)
	if err != nil {
		return nil, err
	}
	names, values := run.SortedFeeds()
	program, err := Prepare(g, Endpoints{Feeds: names, Fetches: run.Fetches, Targets: run.Targets})
	if err != nil {
		return nil, err
	}
	return program.fetch(ctx, values, run.Fetches)
}

// fetch is Run for results that leave the executor.
func (p *Program) fetch(ctx context.Context, feeds []spec.Tensor, fetches []string) ([]spec.Tensor, error) {
	results, err := p.Run(ctx, feeds...)
	// One long string may fill a tensor at no cost, until that is encoded or printed.
	for i, result := range results {
		if result.DType() != spec.String {
			continue
		}
		if err := limits.MemoryMiB.CheckBytes(result.Bytes()); err != nil {
			return nil, fmt.Errorf("the value of %q: %w", fetches[i], err)
		}
	}
	return results, err
}

// Prepare cuts g at the feeds and compiles the ancestors of the fetches and
// targets. An op without a kernel gives spec.ErrUnsupported.
func Prepare(g *graph.Graph, endpoints Endpoints) (*Program, error) {
	return PrepareWith(g, endpoints, nil)
}

// PrepareWith is Prepare with a createKernel, as PrepareFunction takes.
func PrepareWith(g *graph.Graph, endpoints Endpoints, createKernel kernels.Factory) (*Program, error) {
	p := &Program{feedNames: endpoints.Feeds, resources: &kernels.Resources{}}
	feeds, cut, err := resolveFeeds(g, endpoints.Feeds)
	if err != nil {
		return nil, err
	}
	for _, feed := range feeds {
		p.feedTypes = append(p.feedTypes, spec.BaseDType(g.TypeOf(feed)))
	}
	fetches := make([]graph.Endpoint, len(endpoints.Fetches))
	var roots []graph.ID
	for i, name := range endpoints.Fetches {
		if fetches[i], err = g.FindTensor(name); err != nil {
			return nil, err
		}
		if !cut[g.Index(fetches[i])] {
			roots = append(roots, fetches[i].Node)
		}
	}
	fetched := len(roots)
	for _, name := range endpoints.Targets {
		target, err := g.Find(name)
		if err != nil {
			return nil, err
		}
		if !cut[g.Index(graph.Endpoint{Node: target.ID, Port: spec.ControlPort})] {
			roots = append(roots, target.ID)
		}
	}
	schedule, err := g.ScheduleFor(roots, cut)
	if err != nil {
		return nil, err
	}
	for _, id := range roots[:fetched] {
		if err := schedule.CheckOutermost(g.Node(id)); err != nil {
			return nil, err
		}
	}
	if p.main, err = compile(g, schedule, &linker{library: g.Library, createKernel: createKernel, noneWaits: !g.Library.HasOp(isRecv)}, feeds, fetches); err != nil {
		return nil, err
	}
	if err := checkCalls(p.main); err != nil {
		return nil, err
	}
	return p, checkSenders(p.main, schedule)
}

func resolveFeeds(g *graph.Graph, names []string) (feeds []graph.Endpoint, cut []bool, err error) {
	feeds, cut = make([]graph.Endpoint, len(names)), make([]bool, g.Endpoints())
	for i, name := range names {
		if feeds[i], err = g.FindTensor(name); err != nil {
			return nil, nil, err
		}
		if cut[g.Index(feeds[i])] {
			return nil, nil, spec.Errorf(spec.InvalidArgument, "tensor %q is fed twice", name)
		}
		cut[g.Index(feeds[i])] = true
		if runsWhenFed(g.Node(feeds[i].Node)) {
			cut[g.Index(graph.Endpoint{Node: feeds[i].Node, Port: spec.ControlPort})] = true
		}
	}
	return feeds, cut, nil
}

var machines = sync.Pool{New: func() any { return new(machine) }}

// Run takes one tensor per feed and returns one per fetch, spec.Dead for those
// that were not produced. It stops when ctx ends.
func (p *Program) Run(ctx context.Context, feeds ...spec.Tensor) ([]spec.Tensor, error) {
	if len(feeds) != len(p.feedTypes) {
		return nil, spec.Errorf(spec.InvalidArgument, "got %d feeds, want %d", len(feeds), len(p.feedTypes))
	}
	for i, feed := range feeds {
		if feed.DType() != p.feedTypes[i] {
			return nil, spec.Errorf(spec.InvalidArgument, "tensor %q is %s, but is fed %v", p.feedNames[i], spec.DTypeName(p.feedTypes[i]), feed)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	m := machines.Get().(*machine)
	defer machines.Put(m)
	defer m.reset()
	m.step = kernels.Step{Context: ctx, Device: p.resources, Container: &m.container, Rendezvous: &m.rendezvous}
	slots := m.pushWith(p.main, feeds)
	if err := m.run(p.main, p.main.code, slots); err != nil {
		return nil, err
	}
	return p.main.collect(slots), nil
}

func (m *machine) pushWith(r *routine, args []spec.Tensor) []slot {
	slots := m.push(r)
	for i, arg := range args {
		slots[firstArgument+i] = slot{tensor: arg}
	}
	return slots
}

func (r *routine) collect(slots []slot) []spec.Tensor {
	results := make([]spec.Tensor, len(r.results))
	for i, at := range r.results {
		if slots[at].state == live {
			results[i] = slots[at].tensor
		}
	}
	return results
}
