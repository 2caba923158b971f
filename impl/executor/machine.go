package executor

import (
	"sync/atomic"

	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec"
)

// A state is what has arrived on an edge in the current iteration. States
// combine by OR: absent outranks dead, which outranks live.
type state uint8

const (
	live   state = 0
	dead   state = 1
	absent state = 3
	// deadEnter is dead to all but a Merge, which does not wait for more.
	deadEnter state = dead | 4
)

type slot struct {
	tensor spec.Tensor // meaningful only when live
	state  state
}

// A machine holds the slots of one run, a set per level of calls.
type machine struct {
	step    kernels.Step
	observe Observer
	levels  [][]slot
	depth   int
	outer   int // levels of calls on the machines that wait for this one
	used    int // how many levels hold tensors
	scratch []spec.Tensor
	memory  guard.Meter
	forks   *atomic.Int32 // how many goroutines the run has; nil until it needs one

	// What the step of a Program's run points to.
	container  kernels.Resources
	rendezvous kernels.Rendezvous
}

func (m *machine) push(r *routine) []slot {
	if m.depth == len(m.levels) {
		m.levels = append(m.levels, nil)
	}
	level := &m.levels[m.depth]
	if cap(*level) < r.size {
		*level = make([]slot, r.size)
	}
	*level = (*level)[:max(len(*level), r.size)]
	m.depth++
	m.used = max(m.used, m.depth)
	return *level
}

// reset drops the run's tensors and keeps the memory.
func (m *machine) reset() {
	for i, level := range m.levels[:m.used] {
		clear(level)
		m.levels[i] = level[:0]
	}
	clear(m.scratch[:cap(m.scratch)])
	m.forks = nil
	m.step, m.observe, m.depth, m.outer, m.used = kernels.Step{}, nil, 0, 0, 0
	m.container, m.rendezvous, m.memory = kernels.Resources{}, kernels.Rendezvous{}, guard.Meter{}
}

func (r *routine) inputs(in *instruction) []int32 { return r.operands[in.first:][:in.data] }

func (m *machine) gather(at []int32, slots []slot) []spec.Tensor {
	m.scratch = m.scratch[:0]
	for _, i := range at {
		m.scratch = append(m.scratch, slots[i].tensor)
	}
	return m.scratch
}

// run executes code, which is all of r's or one node of its wiring.
func (m *machine) run(r *routine, code []instruction, slots []slot) error {
	if m.observe != nil {
		return m.runObserved(r, code, slots)
	}
	return m.interpret(r, code, slots)
}

func (m *machine) interpret(r *routine, code []instruction, slots []slot) (err error) {
	for pc := 0; pc < len(code); pc++ {
		in := &code[pc]
		a, b, out := &slots[in.a], &slots[in.b], &slots[in.out]
		arrived := a.state | b.state
		for i := in.first + 2; i < in.first+in.count; i++ {
			arrived |= slots[r.operands[i]].state
		}
		arrived &= absent
		if arrived != live && in.op < opMerge {
			for i := range in.outCount {
				slots[in.out+i].state = arrived
			}
			continue
		}
		switch in.op {
		case opUnary:
			out.state = live
			if out.tensor, err = in.kernel.Unary(a.tensor); err == nil && out.tensor.HasArray() {
				err = m.spend(out.tensor.Bytes())
			}
		case opBinary:
			out.state = live
			if out.tensor, err = in.kernel.Binary(a.tensor, b.tensor); err == nil && out.tensor.HasArray() {
				err = m.spend(out.tensor.Bytes())
			} else if err == nil && a.tensor.HasArray() { // a reduction, which may have taken long
				err = m.step.Context.Err()
			}
		case opStoppable:
			out.state = live
			out.tensor, err = in.kernel.Stoppable(m.step.Context, m.gather(r.inputs(in), slots))
			if err == nil && out.tensor.HasArray() {
				err = m.spend(out.tensor.Bytes())
			}
		case opVariadic:
			out.state = live
			if out.tensor, err = in.kernel.Variadic(m.gather(r.inputs(in), slots)); err == nil && out.tensor.HasArray() {
				err = m.spend(out.tensor.Bytes())
			}
		case opConst:
			out.tensor, out.state = r.constants[in.extra], live
		case opIdentity:
			out.tensor, out.state = a.tensor, live
		case opIdentityN:
			copySlots(slots[in.out:], slots, r.inputs(in))
		case opNoOp:
			out.state = live
		case opKernel:
			err = m.runKernel(r, in, slots)
		case opRead:
			err = r.readings[in.extra].run(r.inputs(in), slots, slots[in.out:])
		case opSwitch, opSwitchN:
			err = route(in.op, a.tensor, b.tensor, slots[in.out:][:in.outCount])
		case opIf, opCase, opWhile, opCall:
			err = m.runFunctional(r, in, slots)
		case opRecv:
			err = m.receive(r, in, out)
		case opSend:
			err = m.send(r.keys[in.extra], a.tensor, arrived)
			out.state = arrived
		case opDataflow:
			if err := m.runDataflow(r, slots); err != nil {
				return err
			}
		case opMerge:
			merge(r.operands[in.first:][:in.count], int(in.data), slots, slots[in.out:][:2])
		case opEnter:
			if out.tensor, out.state = a.tensor, arrived; arrived == dead {
				out.state = deadEnter
			}
		case opExit:
			// Every iteration but one gives a dead Exit; the live one stands.
			if out.state != live {
				out.tensor, out.state = a.tensor, arrived
			}
		case opNextIteration:
			staged := &slots[in.out+1]
			if staged.tensor, staged.state = a.tensor, live; arrived != live {
				staged.state = absent
			}
		case opControlTrigger:
			if out.state = live; arrived == absent {
				out.state = absent
			}
		case opBegin:
			if l := &r.loops[in.extra]; l.start(slots) {
				pc += l.length
			}
		case opEnd:
			if l := &r.loops[in.extra]; l.advance(slots) {
				pc, err = pc-l.length, m.step.Context.Err()
			}
		}
		if err != nil {
			return m.blame(r.g.Node(in.node).Name(), err)
		}
	}
	return nil
}

func copySlots(to, from []slot, at []int32) {
	for i, source := range at {
		to[i] = slot{tensor: from[source].tensor}
	}
}

func (m *machine) runKernel(r *routine, in *instruction, slots []slot) error {
	// Not afterwards, so that a cancellation which this kernel sets off is left to the next node.
	if err := m.step.Context.Err(); err != nil {
		return err
	}
	types := r.g.Node(in.node).OutputTypes()
	m.scratch = append(m.gather(r.inputs(in), slots), make([]spec.Tensor, len(types))...)
	outputs := m.scratch[in.data:]
	m.step.Depth, m.step.Memory = m.outer+m.depth, &m.memory
	if err := r.kernels[in.extra](&m.step, m.scratch[:in.data:in.data], outputs); err != nil {
		return err
	}
	slots[in.out].state = live // the control output, if there is no other
	bytes := bytesPerKernel
	for i, output := range outputs {
		bytes += output.Bytes()
		if output.DType() != types[i] && output.DType() != spec.BaseDType(types[i]) {
			return spec.Errorf(spec.Internal, "the kernel gave %v for output %d, which is %s", output, i, spec.DTypeName(types[i]))
		}
		slots[in.out+int32(i)] = slot{tensor: output}
	}
	return m.countMemory(bytes)
}
