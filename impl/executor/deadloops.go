package executor

// A loop's last iteration is dead, and so are the loops within it. Sweeping those
// would make a nest of loops take time in the square of its depth.

import "slices"

// rehearseDeadLoops sets diesWhole by running each inner loop dead, the innermost first.
func (c *compiler) rehearseDeadLoops() {
	if c.waiting != nil {
		return
	}
	var slots []slot
	lastActive := -1 // the last instruction that does something though its inputs are dead
	for pc := range c.code {
		in := &c.code[pc]
		if in.op == opControlTrigger || in.op == opSend {
			lastActive = pc
		}
		if in.op != opEnd || c.schedule.Frames[in.extra].Parent == 0 {
			continue
		}
		l := &c.loops[in.extra]
		if lastActive > pc-l.length {
			continue
		}
		if slots == nil {
			slots = make([]slot, c.size)
		}
		setStates(slots, l.enters, deadEnter)
		err := new(machine).interpret(c.routine, c.code[pc-l.length:pc+1], slots)
		l.diesWhole = err == nil && areAll(slots, l.exits, dead)
	}
}

func setStates(slots []slot, positions []int32, s state) {
	for _, at := range positions {
		slots[at].state = s
	}
}

func areAll(slots []slot, positions []int32, s state) bool {
	return !slices.ContainsFunc(positions, func(at int32) bool { return slots[at].state != s })
}
