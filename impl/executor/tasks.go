package executor

// No fixed order is safe around a Recv: its Send may come later in the same
// graph, or from a run that in turn waits for this one. So a frame in which a node
// may wait is run as dataflow, and each such node gets a goroutine.

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/tfconform/conform/spec"
)

// maxForks is how many goroutines one run may have at a time. A recursion that
// branches goes breadth first here, so the limit on depth would come too late.
const maxForks = 50_000

// A task is one instruction, or one whole loop.
type task struct {
	code       []instruction
	waits      bool
	inputs     int   // how many edges come from other tasks
	successors []int // one for each such edge
}

func (r *routine) mayWait() bool { return len(r.tasks) > 0 }

// divide turns the code of a frame into one opTasks, if any of it may wait.
func (c *compiler) divide(code []instruction) []instruction {
	if c.waiting == nil || !slices.ContainsFunc(code, c.mayWaitAt) {
		return code
	}
	var tasks []task
	writer := map[int32]int{} // by slot
	for len(code) > 0 {
		id, t := len(tasks), task{code: code[:1]}
		var reads []int32
		if code[0].op == opBegin {
			l := &c.loops[code[0].extra]
			t.code, reads = code[:l.length+1], slices.Clone(l.firstOnly)
		}
		for _, in := range t.code {
			reads = append(reads, c.operands[in.first:][:in.count]...)
			for i := range in.outCount {
				writer[in.out+i] = id
			}
		}
		for _, at := range reads {
			if source, ok := writer[at]; ok && source != id {
				tasks[source].successors = append(tasks[source].successors, id)
				t.inputs++
			}
		}
		code, t.waits = code[len(t.code):], slices.ContainsFunc(t.code, c.mayWaitAt)
		if last := len(t.code) - 1; t.waits && last > 0 {
			t.code = slices.Concat(t.code[:1], c.divide(t.code[1:last]), t.code[last:])
			c.loops[t.code[0].extra].length = len(t.code) - 1
		}
		tasks = append(tasks, t)
	}
	c.tasks = append(c.tasks, tasks)
	return []instruction{{op: opTasks, extra: int32(len(c.tasks) - 1)}}
}

func (c *compiler) mayWaitAt(in instruction) bool { return in.op < opMerge && c.waiting[in.node] }

type finishedTask struct {
	id  int
	err error
}

// runTasks returns the first error, once no task is running.
func (m *machine) runTasks(r *routine, tasks []task, slots []slot) (err error) {
	outerContext := m.step.Context
	ctx, stop := context.WithCancel(outerContext)
	m.step.Context = ctx
	defer func() { m.step.Context = outerContext }()
	defer stop()

	if m.forks == nil {
		m.forks = new(atomic.Int32)
	}
	var ready []int
	arrived, finished := make([]int, len(tasks)), make(chan finishedTask)
	for id := range tasks {
		if tasks[id].inputs == 0 {
			ready = append(ready, id)
		}
	}
	for running := 0; running > 0 || err == nil && len(ready) > 0; {
		var f finishedTask
		if err != nil || len(ready) == 0 {
			f = <-finished
			running--
		} else if f.id, ready = ready[0], ready[1:]; tasks[f.id].waits {
			running++
			go m.fork().runTask(r, f.id, tasks[f.id].code, slots, finished)
			continue
		} else {
			f.err = m.run(r, tasks[f.id].code, slots)
		}
		if err == nil && f.err != nil {
			err = f.err
			stop()
		}
		for _, next := range tasks[f.id].successors {
			if arrived[next]++; arrived[next] == tasks[next].inputs {
				ready = append(ready, next)
			}
		}
	}
	return err
}

// fork returns a machine for another goroutine of the same run.
func (m *machine) fork() *machine {
	m.forks.Add(1)
	return &machine{step: m.step, observe: m.observe, outer: m.outer + m.depth, forks: m.forks}
}

func (m *machine) runTask(r *routine, id int, code []instruction, slots []slot, finished chan<- finishedTask) {
	f := finishedTask{id: id}
	if m.forks.Load() > maxForks {
		f.err = spec.LimitErrorf("more than %d nodes wait for a Recv at once", maxForks)
	} else {
		f.err = m.run(r, code, slots)
	}
	m.forks.Add(-1)
	finished <- f
}
