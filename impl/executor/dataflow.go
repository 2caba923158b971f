package executor

// Every edge carries one token in each iteration: live, dead or absent, as in the flat
// code. A node runs when its tokens are there, and one that may wait gets a goroutine.

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tfconform/conform/spec"
)

// maxForks is how many goroutines one run may have at a time. A recursion that
// branches goes breadth first here, so the limit on depth would come too late.
const maxForks = 50_000

// A dataflow is one run of a wired routine.
type dataflow struct {
	*wiring
	m       *machine
	r       *routine
	results []slot // the routine's own slots, which get the tokens of the root

	ready     []activation
	outOfTurn []activation // transfers that wait for those of earlier iterations
	eager     []*loopRun   // those whose next iteration could overlap the last

	events  chan event
	running int // goroutines
	busy    int // goroutines that have not yet had to wait
	err     error
	stop    context.CancelFunc
}

// An activation is one node in one iteration.
type activation struct {
	*iteration
	id int32
}

func (a activation) node() *wiredNode { return &a.frame.nodes[a.id] }

// An event says that a goroutine has begun to wait or, with a node, that it has ended.
type event struct {
	finished activation
	err      error
}

// runDataflow returns the first error, once no node is running.
func (m *machine) runDataflow(r *routine, slots []slot) error {
	outerContext := m.step.Context
	ctx, stop := context.WithCancel(outerContext)
	m.step.Context = ctx
	defer func() { m.step.Context = outerContext }()
	defer stop()
	if m.forks == nil {
		m.forks = new(atomic.Int32)
	}
	d := &dataflow{wiring: r.wiring, m: m, r: r, results: slots, events: make(chan event), stop: stop}
	root := &loopRun{frame: &d.frames[0]}
	for source := range d.given {
		root.constants = append(root.constants, token{source, slots[source]})
	}
	d.begin(root)
	for hasWork := true; hasWork && d.err == nil; {
		hasWork = d.advance()
	}
	for d.running > 0 {
		d.handle(<-d.events)
	}
	return d.err
}

// advance does one thing, and reports whether there was anything to do.
func (d *dataflow) advance() bool {
	select {
	case e := <-d.events:
		d.handle(e)
		return true
	default:
	}
	switch {
	case len(d.ready) > 0:
		next := d.ready[0]
		d.ready = d.ready[1:]
		d.start(next)
	case d.resumeTransfers():
	case d.busy == 0 && d.runAhead():
	case d.running == 0:
		return false
	default:
		if d.busy == 0 && d.m.step.OnWait != nil {
			d.m.step.OnWait()
		}
		d.handle(<-d.events)
	}
	return true
}

func (d *dataflow) fail(err error) {
	if err != nil && d.err == nil {
		d.err = err
		d.stop()
	}
}

func (d *dataflow) handle(e event) {
	if e.finished.iteration == nil {
		d.busy--
		return
	}
	d.running--
	d.finish(e.finished, e.err)
}

func (d *dataflow) start(a activation) {
	n := a.node()
	if (n.op == opSend || n.op == opRecv) && !d.hasTurn(a) {
		d.outOfTurn = append(d.outOfTurn, a)
		return
	}
	code := []instruction{n.instruction}
	if !n.waits || !d.r.fires(&n.instruction, a.slots) {
		d.finish(a, d.m.run(d.r, code, a.slots))
		return
	}
	d.running++
	d.busy++
	m := d.m.fork()
	m.step.OnWait = sync.OnceFunc(func() { d.events <- event{} })
	go func() {
		e := event{finished: a}
		if m.forks.Load() > maxForks {
			e.err = spec.LimitErrorf("more than %d nodes wait for a Recv at once", maxForks)
		} else {
			e.err = m.run(d.r, code, a.slots)
		}
		m.forks.Add(-1)
		m.step.OnWait()
		d.events <- e
	}()
}

// fork returns a machine for another goroutine of the same run.
func (m *machine) fork() *machine {
	m.forks.Add(1)
	return &machine{
		step: m.step, observe: m.observe, outer: m.outer + m.depth,
		forks: m.forks, memory: m.memory.Fork(),
	}
}

// finish passes on the outputs of a node that has run.
func (d *dataflow) finish(a activation, err error) {
	if d.fail(err); d.err != nil {
		return
	}
	n := a.node()
	a.progress[a.id].isFinished = true
	switch n.op {
	case opEnter:
		d.enter(a.iteration, n, token{n.source, a.slots[n.out]})
	case opNextIteration:
		d.carry(a.iteration, token{n.source, a.slots[n.out+1]})
	case opExit:
		if a.slots[n.out].state == live {
			d.leave(a)
		}
	default:
		for i := range n.outCount {
			d.deliver(a.iteration, token{n.source + i, a.slots[n.out+i]})
		}
	}
	d.countDown(a.iteration)
}

// A token is a value on its way from a slot of the flat code to those that read it.
type token struct {
	source int32
	slot
}

func (d *dataflow) deliver(it *iteration, t token) {
	if it.loop.outer == nil {
		d.results[t.source] = t.slot
	}
	for _, reader := range d.readers[t.source] {
		n, p := &it.frame.nodes[reader.node], &it.progress[reader.node]
		it.slots[n.a+reader.input] = t.slot
		p.inputs++
		if reader.input >= n.data {
			p.controls++
		} else if t.state == live {
			p.hasLiveData = true
		}
		canMerge := n.op == opMerge && p.hasLiveData && p.controls == n.count-n.data
		if !p.isStarted && (p.inputs == n.count || canMerge) {
			p.isStarted = true
			d.ready = append(d.ready, activation{it, reader.node})
		}
	}
}

// resumeTransfers readies the Sends and Recvs whose turn has come, if there are any.
func (d *dataflow) resumeTransfers() bool {
	d.outOfTurn = slices.DeleteFunc(d.outOfTurn, func(a activation) bool {
		hasTurn := d.hasTurn(a)
		if hasTurn {
			d.ready = append(d.ready, a)
		}
		return hasTurn
	})
	return len(d.ready) > 0
}

// hasTurn reports whether a's node is done in all earlier iterations. A rendezvous pairs
// tensors by their order, which iterations that overlap must therefore keep.
func (d *dataflow) hasTurn(a activation) bool {
	var path []int // from a's frame outwards
	for it := a.iteration; it != nil; it = it.loop.outer {
		if it.previous != nil && !it.previous.isDoneWith(a.id, path) {
			return false
		}
		path = append(path, it.frame.position)
	}
	return true
}

// isDoneWith reports whether a node will run no more in it, or in the loop within it to
// which path leads.
func (it *iteration) isDoneWith(node int32, path []int) bool {
	for _, position := range slices.Backward(path) {
		inner := it.inner[position]
		if inner == nil || inner.last.continues || len(inner.last.carried) < len(inner.frame.carried) {
			return false
		}
		it = inner.last
	}
	return it.progress[node].isFinished
}
