// Package guard holds graphs and runs to the limits of package limits.
package guard

import (
	"cmp"
	"fmt"

	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// CheckSize holds a graph to Nodes and Functions.
func CheckSize(g *pb.GraphDef) error {
	nodes, functions := len(g.GetNode()), g.GetLibrary().GetFunction()
	for _, f := range functions {
		nodes += len(f.GetNodeDef())
	}
	return cmp.Or(limits.Nodes.Check(nodes), limits.Functions.Check(len(functions)))
}

// CheckAttrs holds attrs to AttrDepth. Each function that a value names is a level.
func CheckAttrs(attrs pb.Attrs) error { return checkAttrs(attrs, 0) }

func checkAttrs(attrs pb.Attrs, depth int) error {
	for _, value := range attrs {
		for ref := range value.Funcs() {
			if err := limits.AttrDepth.Check(depth + 1); err != nil {
				return err
			}
			if err := checkAttrs(ref.GetAttr(), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckCalls holds a run of nodes to InlinedNodes before it starts, since a few
// functions that each call the next twice would never end. It counts the largest
// branch of a conditional, one iteration of a loop and one level of a recursion.
// find returns nil for a name that is no function's.
func CheckCalls(nodes []*pb.NodeDef, find func(name string) *pb.FunctionDef) error {
	c, total := callCounter{find, map[string]int{}}, 0
	for _, n := range nodes {
		total += c.node(n)
		if err := limits.InlinedNodes.Check(total); err != nil {
			return fmt.Errorf("node %q: %w", n.GetName(), err)
		}
	}
	return nil
}

type callCounter struct {
	find  func(string) *pb.FunctionDef
	sizes map[string]int
}

func (c callCounter) node(n *pb.NodeDef) int {
	named := func(attr string) int { return c.function(n.Attr[attr].GetFunc().GetName()) }
	switch n.GetOp() {
	case "If", "StatelessIf":
		return 1 + max(named("then_branch"), named("else_branch"))
	case "While", "StatelessWhile":
		return 1 + named("cond") + named("body")
	case "PartitionedCall", "StatefulPartitionedCall", "SymbolicGradient":
		return 1 + named("f")
	case "Case", "StatelessCase":
		largest := 0
		for ref := range n.Attr["branches"].Funcs() {
			largest = max(largest, c.function(ref.GetName()))
		}
		return 1 + largest
	}
	return 1 + c.function(n.GetOp())
}

func (c callCounter) function(name string) int {
	size, known := c.sizes[name]
	if !known {
		c.sizes[name] = 0
		for _, n := range c.find(name).GetNodeDef() {
			size = min(size+c.node(n), limits.InlinedNodes.Get()+1)
		}
		c.sizes[name] = size
	}
	return size
}

// CheckRoomForCases returns an ErrPassed if Elements is too low to generate cases. The
// generators compute with tensors, and have no way to fail.
func CheckRoomForCases() error {
	const needed = 4096
	if err := limits.Elements.Check(needed); err != nil {
		return fmt.Errorf("%w; generated cases need %d", err, needed)
	}
	return nil
}
