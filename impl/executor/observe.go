package executor

import "github.com/tfconform/conform/impl/graph"

// An Observer is called before a node runs, and what it returns afterwards. Dead
// nodes do not run. It may be called from several goroutines at once.
type Observer func(n graph.Node) (finished func())

// runObserved steps through code, so that runs without an observer pay nothing.
func (m *machine) runObserved(r *routine, code []instruction, slots []slot) error {
	for pc := 0; pc < len(code); pc++ {
		in := &code[pc]
		if in.op == opEnd {
			if l := &r.loops[in.extra]; l.advance(slots) {
				pc -= l.length
				if err := m.step.Context.Err(); err != nil {
					return m.blame(r.g.Node(in.node).Name(), err)
				}
			}
			continue
		}
		finished := func() {}
		if r.fires(in, slots) {
			if err := m.spend(bytesPerObservation); err != nil {
				return m.blame(r.g.Node(in.node).Name(), err)
			}
			finished = m.observe(r.g.Node(in.node))
		}
		err := m.interpret(r, code[pc:pc+1], slots)
		if finished(); err != nil {
			return err
		}
	}
	return nil
}

// fires reports whether in stands for a node that is about to run live.
func (r *routine) fires(in *instruction, slots []slot) bool {
	operands := r.inputsAndControls(in)
	var arrived state
	for _, at := range operands {
		arrived |= slots[at].state
	}
	switch in.op {
	case opBegin, opDataflow, opRead:
		return false
	case opControlTrigger:
		return arrived&absent != absent
	case opMerge:
		var out [2]slot
		merge(operands, int(in.data), slots, out[:])
		return out[0].state == live
	}
	return arrived == live
}
