package executor

import (
	"slices"
	"unsafe"
)

// A loopRun is one execution of a loop in a dataflow, or of its root.
type loopRun struct {
	frame       *wiredFrame
	outer       *iteration // nil for the root
	first, last *iteration // of those under way; first is nil once the loop is over
	underWay    int
	constants   []token
	left        []int32 // the Exits that have given their token
	isEager     bool    // whether the dataflow lists it so
}

type iteration struct {
	loop           *loopRun
	frame          *wiredFrame
	previous, next *iteration // previous is nil once it is over
	slots          []slot
	progress       []progress // by node
	inner          []*loopRun
	unfinished     int     // nodes and inner loops
	carried        []token // what its NextIterations have given
	continues      bool    // whether one of those is live
}

// progress counts the tokens that have reached a node.
type progress struct {
	inputs, controls                   int32
	hasLiveData, isStarted, isFinished bool
}

// begin starts the next iteration of l.
func (d *dataflow) begin(l *loopRun) {
	frame := l.frame
	it := &iteration{
		loop: l, frame: frame, previous: l.last,
		slots:      slices.Repeat([]slot{{state: absent}}, int(frame.size)),
		progress:   make([]progress, len(frame.nodes)),
		inner:      make([]*loopRun, frame.children),
		unfinished: len(frame.nodes) + frame.children + 1,
	}
	it.slots[0].state = live
	d.fail(d.m.spend(len(it.slots)*bytesPerSlot + int(unsafe.Sizeof(*it))))
	l.last = it
	l.underWay++
	neverArriving := frame.firstOnly
	if it.previous == nil {
		l.first, neverArriving = it, frame.carried
	} else {
		it.previous.next = it
		d.deliverAll(it, it.previous.carried)
	}
	for _, source := range neverArriving {
		d.deliver(it, token{source, slot{state: absent}})
	}
	d.deliverAll(it, l.constants)
	for id := range frame.nodes {
		if frame.nodes[id].count == 0 {
			d.ready = append(d.ready, activation{it, int32(id)})
		}
	}
	d.countDown(it)
}

func (d *dataflow) deliverAll(it *iteration, tokens []token) {
	for _, t := range tokens {
		d.deliver(it, t)
	}
}

// enter starts a loop at the first of its Enters, whatever the others wait for.
func (d *dataflow) enter(outer *iteration, n *wiredNode, t token) {
	frame := &d.frames[n.entered]
	l := outer.inner[frame.position]
	if l == nil {
		l = &loopRun{frame: frame, outer: outer}
		outer.inner[frame.position] = l
		d.begin(l)
	}
	if !n.isConstant {
		// If a node reads the token, the first iteration cannot have ended.
		if l.first != nil {
			d.deliver(l.first, t)
		}
		return
	}
	l.constants = append(l.constants, t)
	for it := l.first; it != nil; it = it.next {
		d.deliver(it, t)
	}
}

func (d *dataflow) carry(it *iteration, t token) {
	it.carried = append(it.carried, t)
	if it.next != nil {
		d.deliver(it.next, t)
	} else if t.state == live {
		it.continues = true
		d.markEager(it.loop)
	}
}

// leave gives out the token of an Exit, unless an earlier iteration has.
func (d *dataflow) leave(exit activation) {
	l, n := exit.loop, exit.node()
	if !slices.Contains(l.left, exit.id) {
		l.left = append(l.left, exit.id)
		d.deliver(l.outer, token{n.source, exit.slots[n.out]})
	}
}

// countDown notes that a part of it has finished, and ends the iterations that are complete.
func (d *dataflow) countDown(it *iteration) {
	it.unfinished--
	l := it.loop
	for l.first != nil && l.first.unfinished == 0 {
		ended := l.first
		if ended.continues && ended.next == nil {
			d.begin(l) // which counts down in turn
			return
		}
		l.first = ended.next
		l.underWay--
		if l.first != nil {
			l.first.previous = nil
			d.markEager(l)
		} else if l.outer != nil {
			for _, exit := range l.frame.leaving {
				d.leave(activation{ended, exit})
			}
			d.countDown(l.outer)
		}
	}
}

func (l *loopRun) canOverlap() bool { return l.last.continues && l.underWay < l.frame.parallel }

func (d *dataflow) markEager(l *loopRun) {
	if l.isEager || !l.canOverlap() {
		return
	}
	// A run that never has to wait would otherwise keep every loop that it has run.
	if len(d.eager) == cap(d.eager) {
		d.eager = slices.DeleteFunc(d.eager, func(listed *loopRun) bool { return listed.first == nil })
	}
	l.isEager = true
	d.eager = append(d.eager, l)
}

// runAhead begins an iteration before the last has ended, if any loop allows it. It is the
// last resort, so that iterations overlap only where all else waits.
func (d *dataflow) runAhead() bool {
	for len(d.eager) > 0 {
		l := d.eager[0]
		d.eager, l.isEager = d.eager[1:], false
		if l.canOverlap() {
			d.begin(l)
			return true
		}
	}
	return false
}
