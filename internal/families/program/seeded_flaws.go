package program

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// FlawedGraph returns the graph with one flaw, and says which; or "" if the graph
// has no place for the flaw that was chosen.
func (v Seeded) FlawedGraph() (*pb.GraphDef, string) {
	g, random := v.Run().Graph, v.random(0)
	flaw := flaws[random.IntN(len(flaws))]
	// From either end, so that the choice outlasts the deletion of other steps.
	nodes := slices.Clone(g.Node)
	if random.IntN(2) == 0 {
		slices.Reverse(nodes)
	}
	if slices.ContainsFunc(nodes, func(n *pb.NodeDef) bool { return flaw.apply(g, n) }) {
		return g, flaw.what
	}
	return g, ""
}

// A flaw's apply reports whether it suits the node.
var flaws = []struct {
	what  string
	apply func(g *pb.GraphDef, n *pb.NodeDef) bool
}{
	{"a Merge with two back edges", onOp("NextIteration", func(g *pb.GraphDef, n *pb.NodeDef) {
		twin := addTwin(g, n)
		for _, merge := range g.Node {
			if merge.Op == "Merge" && merge.Input[1%len(merge.Input)] == n.Name {
				merge.Input, merge.Attr["N"] = slices.Insert(merge.Input, 2, twin.Name), pb.IntAttr(3)
			}
		}
	})},
	{"a frame with two LoopConds", onOp("LoopCond", func(g *pb.GraphDef, n *pb.NodeDef) { addTwin(g, n) })},
	{"a frame without a name", onOp("Enter", func(_ *pb.GraphDef, n *pb.NodeDef) { n.Attr["frame_name"] = pb.StringAttr("") })},
	{"an input from another frame", onOp("LoopCond", func(g *pb.GraphDef, n *pb.NodeDef) { n.Input = append(n.Input, "^"+g.Node[0].Name) })},
	{"an op of the user's own", onOp("Switch", func(_ *pb.GraphDef, n *pb.NodeDef) { n.Op = "UsersOwn" })},
	{"an Exit outside all loops", onOp("Neg", func(_ *pb.GraphDef, n *pb.NodeDef) { n.Op = "Exit" })},
	{"a NextIteration that is no back edge", onOp("Identity", func(_ *pb.GraphDef, n *pb.NodeDef) { n.Op = "NextIteration" })},
	{"a constant predicate that is no scalar", onOp("Switch", func(g *pb.GraphDef, n *pb.NodeDef) { selectBy(g, n, spec.Vector(true, false)) })},
	{"a constant index that is no scalar", onOp("_SwitchN", func(g *pb.GraphDef, n *pb.NodeDef) { selectBy(g, n, spec.Vector[int32]()) })},
}

func onOp(op string, change func(*pb.GraphDef, *pb.NodeDef)) func(*pb.GraphDef, *pb.NodeDef) bool {
	return func(g *pb.GraphDef, n *pb.NodeDef) bool {
		if n.Op != op {
			return false
		}
		change(g, n)
		return true
	}
}

func addTwin(g *pb.GraphDef, n *pb.NodeDef) *pb.NodeDef {
	twin := &pb.NodeDef{Name: n.Name + "_twin", Op: n.Op, Input: n.Input, Attr: n.Attr}
	g.Node = append(g.Node, twin)
	return twin
}

func selectBy(g *pb.GraphDef, n *pb.NodeDef, selector spec.Tensor) {
	n.Input[1] = "selector"
	g.Node = append(g.Node, &pb.NodeDef{Name: n.Input[1], Op: "Const", Attr: pb.Attrs{
		"dtype": pb.TypeAttr(selector.DType()), "value": pb.TensorAttr(selector.Proto()),
	}})
}
