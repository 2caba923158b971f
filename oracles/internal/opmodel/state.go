package opmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A State lets the models of programs and graphs use lists, optionals and variables. The zero
// State has no variable yet.
type State struct{ machine *machine }

// IsOfContainer reports whether a State runs an op.
func IsOfContainer(name string) bool {
	_, isAccess := arith.Accesses[name]
	return isAccess || listRules[name] != nil || optionalRules[name] != nil || variableRules[name] != nil
}

var accumulating = []string{
	"AssignAddVariableOp", "AssignSubVariableOp",
	"ResourceScatterAdd", "ResourceScatterSub", "ResourceScatterNdAdd", "ResourceScatterNdSub",
}

// Accumulates reports whether an op adds its operand to what a container holds, or subtracts it.
func Accumulates(name string) bool { return slices.Contains(accumulating, name) }

// Run calls an op of a container.
func (s *State) Run(name string, attrs arith.Attrs, in []spec.Tensor) ([]spec.Tensor, error) {
	if s.machine == nil {
		s.machine = newMachine()
	}
	written := pb.Attrs{}
	for _, attr := range ops.Lookup(name).Def.Attr {
		written[attr.Name] = attrs.Attr(attr.Name)
	}
	c := call{Call: op.Call{Op: name, Attrs: written}, machine: s.machine, in: slices.Clone(in)}
	return ruleOf(c)(c)
}

// Cost returns how many elements' worth of memory it takes to make a value. A list is copied whole.
func Cost(value spec.Tensor) int {
	const perItem = 4
	if value.IsOpaque() {
		if l, isList := value.Elements().(list); isList {
			return perItem * len(l.items)
		}
	}
	return value.Size()
}
