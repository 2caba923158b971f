package executor

// No fixed order is safe around a Recv: its Send may come later in the same graph,
// in a later iteration, or from a run that in turn waits for this one. So a routine
// in which a node may wait is wired for dataflow, which dataflow.go runs.

// A wiring says where each token of a routine goes.
type wiring struct {
	frames  []wiredFrame // the first is the root
	readers [][]port     // by the slot that a token has in the flat code
	given   int32        // the slots below this hold the arguments
}

// A wiredFrame describes the iterations of one loop. Each has slots of its own, and
// in them each node has its own inputs and outputs.
type wiredFrame struct {
	loop
	nodes    []wiredNode
	size     int32
	parent   int32
	position int // among the parent's children
	children int
	parallel int     // how many iterations may be under way
	leaving  []int32 // the Exits among nodes
}

type wiredNode struct {
	instruction       // in the slots of an iteration
	source      int32 // its first output in the flat code
	entered     int32 // the frame to which an Enter leads
	isConstant  bool  // of an Enter
	waits       bool
}

// A port is one input of a node.
type port struct{ node, input int32 }

func (r *routine) mayWait() bool { return r.wiring != nil }

// wire turns the code into one opDataflow, if any of it may wait.
func (c *compiler) wire(arguments int) {
	if c.waiting == nil {
		return
	}
	w := &wiring{
		frames:  make([]wiredFrame, len(c.loops)),
		readers: make([][]port, c.size),
		given:   int32(firstArgument + arguments),
	}
	w.frames[0].size = firstArgument
	var current int32
	for _, in := range c.code {
		switch in.op {
		case opBegin:
			parent := &w.frames[current]
			frame := &w.frames[in.extra]
			frame.loop, frame.size = c.loops[in.extra], firstArgument
			frame.parent, frame.position = current, parent.children
			parent.children++
			current = in.extra
		case opEnd:
			current = w.frames[current].parent
		default:
			c.wireNode(w, &w.frames[current], in)
		}
	}
	c.wiring, c.code = w, []instruction{{op: opDataflow}}
}

func (c *compiler) wireNode(w *wiring, frame *wiredFrame, in instruction) {
	id := int32(len(frame.nodes))
	n := wiredNode{instruction: in, source: in.out, waits: c.waiting[in.node] && in.op < opMerge}
	n.first = int32(len(c.operands))
	for i, source := range c.inputsAndControls(&in) {
		w.readers[source] = append(w.readers[source], port{id, int32(i)})
		c.operands = append(c.operands, frame.size+int32(i))
	}
	if in.count > 0 {
		n.a = frame.size
	}
	if in.count > 1 {
		n.b = frame.size + 1
	}
	n.out = frame.size + in.count
	frame.size = n.out + in.outCount
	switch node := c.g.Node(in.node); in.op {
	case opEnter:
		n.entered, n.isConstant = c.schedule.FrameOf(in.node), node.Attr("is_constant").GetB()
		entered := &w.frames[n.entered]
		entered.parallel = max(entered.parallel, int(node.Attr("parallel_iterations").GetI()))
	case opExit:
		frame.leaving = append(frame.leaving, id)
	}
	frame.nodes = append(frame.nodes, n)
}

func (r *routine) inputsAndControls(in *instruction) []int32 { return r.operands[in.first:][:in.count] }
