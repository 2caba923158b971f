// Package flow has the terms in which the packages of the reference, and conform check, speak of
// control flow: the class of an op, and the steps of a schedule.
package flow

import "github.com/tfconform/conform/spec"

// A Class groups the ops that play one part in control flow.
type Class uint8

// The classes. Those from If on run functions.
const (
	Ordinary Class = iota
	Argument
	Switch
	SwitchN
	Merge
	Enter
	Exit
	NextIteration
	LoopCond
	ControlTrigger
	Recv
	If
	Case
	While
	PartitionedCall
	DirectCall
	Gradient
)

// IsFunctional reports whether nodes of this class run functions.
func (c Class) IsFunctional() bool { return c >= If }

// ClassOf returns the class of a primitive op.
func ClassOf(op string) Class {
	switch op {
	case "Switch", "RefSwitch":
		return Switch
	case "_SwitchN":
		return SwitchN
	case "Merge", "RefMerge", "_XlaMerge":
		return Merge
	case "Enter", "RefEnter":
		return Enter
	case "Exit", "RefExit":
		return Exit
	case "NextIteration", "RefNextIteration":
		return NextIteration
	case "LoopCond":
		return LoopCond
	case "ControlTrigger":
		return ControlTrigger
	case "_Recv", "_HostRecv":
		return Recv
	case "If", "StatelessIf":
		return If
	case "Case", "StatelessCase":
		return Case
	case "While", "StatelessWhile":
		return While
	case "PartitionedCall", "StatefulPartitionedCall":
		return PartitionedCall
	case spec.GradientOp:
		return Gradient
	}
	return Ordinary
}
