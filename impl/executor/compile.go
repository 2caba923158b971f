package executor

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// A routine is a compiled graph or function body.
type routine struct {
	g         *graph.Graph
	code      []instruction
	operands  []int32 // slots; instructions hold ranges of it
	constants []spec.Tensor
	kernels   []kernels.Kernel
	readings  []reading
	loops     []loop // by frame
	sites     []*callSite
	keys      []kernels.Key
	wiring    *wiring // nil unless a node may wait
	results   []int32
	size      int // slots needed
}

// Slot 0 is always live, and pads the inputs of instructions that have fewer
// than two. Arguments or feeds follow it.
const firstArgument = 1

type instruction struct {
	kernel   *arith.Kernel
	a, b     int32 // the first two operands, which are all that most have
	first    int32 // in routine.operands: data inputs, then control inputs
	data     int32
	count    int32
	out      int32 // outputs are consecutive slots
	outCount int32
	extra    int32 // position of the constant, kernel, loop, call site or key
	node     graph.ID
	op       opcode
}

type loop struct {
	length    int     // how far the opEnd is from the opBegin
	firstOnly []int32 // slots of the Enters that are not constant
	carried   []int32 // slots of the NextIterations; the slot after each stages its next value
	exits     []int32

	enters []int32
	// diesWhole says that with every Enter dead the loop does nothing but leave every Exit dead.
	diesWhole bool
}

type compiler struct {
	*routine
	schedule *graph.Schedule
	linker   *linker
	node     graph.Node // a field, so that it serves as arith.Attrs without allocating
	fed      []int32    // by endpoint: its slot if it is fed, else unfed
	nodes    []placement
	free     []int32
	waiting  map[graph.ID]bool // the nodes that may wait for a Send
}

const unfed = -1

// A placement says where a node's outputs are, and when they can be overwritten.
type placement struct {
	slot, count int32
	readers     int32
	pinned      bool // read in another iteration or frame, or after the run
}

func compile(g *graph.Graph, schedule *graph.Schedule, l *linker, feeds, results []graph.Endpoint) (*routine, error) {
	c := &compiler{
		routine: &routine{
			g: g, size: firstArgument + len(feeds),
			code:     make([]instruction, 0, len(schedule.Steps)),
			operands: make([]int32, 0, 2*len(schedule.Steps)),
			loops:    make([]loop, len(schedule.Frames)),
		},
		schedule: schedule, linker: l, nodes: make([]placement, g.Len()),
	}
	c.placeFeeds(feeds)
	c.countReaders(results)
	c.findWaiting()
	for _, step := range schedule.Steps {
		switch step.Kind {
		case flow.Begin:
			c.describeLoop(step.ID)
			c.code = append(c.code, instruction{op: opBegin, extra: step.ID})
		case flow.End:
			c.loops[step.ID].length += len(c.code)
			c.code = append(c.code, instruction{op: opEnd, extra: step.ID, node: schedule.Frames[step.ID].Enters[0]})
		default:
			if c.node = g.Node(step.ID); c.node.Class() == flow.Argument {
				continue
			}
			if err := c.emit(); err != nil {
				return nil, spec.AtNode(c.node.Name(), err)
			}
			if g.HasReferences() {
				c.readInputs()
			}
		}
	}
	for _, result := range results {
		c.results = append(c.results, c.slotOfValue(result))
	}
	c.rehearseDeadLoops()
	c.wire(len(feeds))
	return c.routine, nil
}

func (c *compiler) placeFeeds(feeds []graph.Endpoint) {
	if len(feeds) == 0 {
		return
	}
	c.fed = make([]int32, c.g.Endpoints())
	for i := range c.fed {
		c.fed[i] = unfed
	}
	for i, feed := range feeds {
		c.fed[c.g.Index(feed)] = int32(firstArgument + i)
		if runsWhenFed(c.g.Node(feed.Node)) {
			c.fed[c.g.Index(graph.Endpoint{Node: feed.Node, Port: spec.ControlPort})] = 0
		}
	}
}

// runsWhenFed reports whether feeding n releases the nodes that wait on it.
func runsWhenFed(n graph.Node) bool { return n.Class() == flow.Argument || n.Op() == "Placeholder" }

func (c *compiler) isFed(e graph.Endpoint) bool { return c.fed != nil && c.fed[c.g.Index(e)] != unfed }

func (c *compiler) countReaders(results []graph.Endpoint) {
	for _, step := range c.schedule.Steps {
		if step.Kind != flow.Visit {
			continue
		}
		n := c.g.Node(step.ID)
		for _, e := range n.Edges() {
			if !c.isFed(e) {
				c.nodes[e.Node].readers++
			}
		}
		// These are placed now, because a back edge is read before it is written.
		if class := n.Class(); class == flow.Enter || class == flow.Exit || class == flow.NextIteration {
			c.nodes[n.ID].pinned = true
			c.place(n)
		}
	}
	for _, result := range results {
		c.nodes[result.Node].readers++
	}
}

// place gives n its slots. The last of a Switch is its control output, which is
// live either way; for other nodes the first output stands in for that.
func (c *compiler) place(n graph.Node) {
	p := &c.nodes[n.ID]
	p.count = int32(max(1, len(n.OutputTypes())))
	if class := n.Class(); class == flow.Switch || class == flow.SwitchN || class == flow.NextIteration {
		p.count++
	}
	if last := len(c.free) - 1; last >= 0 && p.count == 1 && !p.pinned {
		p.slot, c.free = c.free[last], c.free[:last]
		return
	}
	p.slot = int32(c.size)
	c.size += int(p.count)
}

// releaseIfUnread lets later nodes overwrite a node's outputs, so that a run
// holds on only to tensors that it still needs. A wiring tells tokens apart by
// their slots, so there none is shared.
func (c *compiler) releaseIfUnread(id graph.ID) {
	if p := &c.nodes[id]; p.readers == 0 && !p.pinned && c.waiting == nil {
		for i := range p.count {
			c.free = append(c.free, p.slot+i)
		}
	}
}

func (c *compiler) slotOf(e graph.Endpoint) int32 {
	if c.isFed(e) {
		return c.fed[c.g.Index(e)]
	}
	p := &c.nodes[e.Node]
	if e.Port != spec.ControlPort {
		return p.slot + e.Port
	}
	if class := c.g.Node(e.Node).Class(); class == flow.Switch || class == flow.SwitchN {
		return p.slot + p.count - 1
	}
	return p.slot
}

func (c *compiler) emit() error {
	n, edges := c.node, c.node.Edges()
	p := &c.nodes[n.ID]
	if !p.pinned {
		c.place(n)
	}
	c.code = append(c.code, instruction{
		node: n.ID, out: p.slot, outCount: p.count,
		first: int32(len(c.operands)), data: int32(len(n.Inputs())), count: int32(len(edges)),
	})
	in := &c.code[len(c.code)-1]
	for _, e := range edges {
		c.operands = append(c.operands, c.slotOf(e))
		if !c.isFed(e) {
			c.nodes[e.Node].readers--
			c.releaseIfUnread(e.Node)
		}
	}
	c.releaseIfUnread(n.ID)
	if len(edges) > 0 {
		in.a = c.operands[in.first]
	}
	if len(edges) > 1 {
		in.b = c.operands[in.first+1]
	}
	return c.selectOp(in)
}

func (c *compiler) describeLoop(id int32) {
	frame, l := &c.schedule.Frames[id], &c.loops[id]
	l.length = -len(c.code) // until the end is known
	for _, enter := range frame.Enters {
		l.enters = append(l.enters, c.nodes[enter].slot)
		if !c.g.Node(enter).Attr("is_constant").GetB() {
			l.firstOnly = append(l.firstOnly, c.nodes[enter].slot)
		}
	}
	for _, exit := range frame.Exits {
		l.exits = append(l.exits, c.nodes[exit].slot)
	}
	for _, next := range frame.NextIterations {
		l.carried = append(l.carried, c.nodes[next].slot)
	}
}
