package executor

import "github.com/tfconform/conform/spec"

// choose returns which of count ways a scalar index selects: the last if it is
// out of range.
func choose(index spec.Tensor, count int) (int, error) {
	if !index.IsScalar() {
		return 0, spec.Errorf(spec.InvalidArgument, "the index must be a scalar, not of shape %v", index.Shape())
	}
	if i := int(spec.Item[int32](index)); i >= 0 && i < count {
		return i, nil
	}
	return count - 1, nil
}

// route runs a Switch or a _SwitchN. The last of out is its control output.
func route(op opcode, value, selector spec.Tensor, out []slot) (err error) {
	taken, control := 0, len(out)-1
	switch {
	case op == opSwitchN:
		taken, err = choose(selector, control)
	case !selector.IsScalar():
		err = spec.Errorf(spec.InvalidArgument, "the predicate must be a scalar, not of shape %v", selector.Shape())
	case spec.Item[bool](selector):
		taken = 1
	}
	for i := range out {
		out[i].state = dead
	}
	out[taken], out[control].state = slot{tensor: value}, live
	return err
}

// merge runs a Merge whose first data operands are data inputs.
func merge(operands []int32, data int, slots, out []slot) {
	result := dead
	for _, control := range operands[data:] {
		if slots[control].state == absent {
			out[0].state, out[1].state = absent, absent
			return
		}
	}
	enteredDead := false
	for i, input := range operands[:data] {
		switch in := &slots[input]; in.state {
		case live:
			out[0], out[1] = *in, slot{tensor: spec.Scalar(int32(i))}
			return
		case absent:
			result = absent
		case deadEnter:
			enteredDead = true
		}
	}
	if enteredDead {
		result = dead
	}
	out[0].state, out[1].state = result, result
}

// start begins a loop, and reports whether it is over already.
func (l *loop) start(slots []slot) (isOver bool) {
	setStates(slots, l.carried, absent)
	if l.diesWhole && areAll(slots, l.enters, deadEnter) {
		setStates(slots, l.exits, dead)
		return true
	}
	setStates(slots, l.exits, absent)
	return false
}

// advance ends an iteration, and reports whether there is another.
func (l *loop) advance(slots []slot) (again bool) {
	for _, at := range l.carried {
		slots[at] = slots[at+1]
		again = again || slots[at].state == live
	}
	if !again {
		return false
	}
	setStates(slots, l.firstOnly, absent)
	return true
}
