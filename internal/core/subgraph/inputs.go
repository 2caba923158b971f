package subgraph

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// NodeOf returns the node that an input of a graph's node names.
func NodeOf(input string) string {
	node, _ := spec.SplitTensorName(input)
	return node
}

// SplitBodyInput parses an input within a function: "node:output:index", "node:output",
// "argument:index", "argument" or "^node". The index is 0 if there is none.
func SplitBodyInput(input string) (source, output string, index int) {
	name, index := spec.SplitTensorName(input)
	source, output, _ = strings.Cut(name, ":")
	return source, output, index
}

// IsControl reports whether input is a control input.
func IsControl(input string) bool { return strings.HasPrefix(input, "^") }

// DataInputs returns n's inputs up to the first control input.
func DataInputs(n *pb.NodeDef) []string {
	if first := slices.IndexFunc(n.GetInput(), IsControl); first >= 0 {
		return n.Input[:first]
	}
	return n.GetInput()
}

// ControlInputs returns the rest.
func ControlInputs(n *pb.NodeDef) []string { return n.GetInput()[len(DataInputs(n)):] }

// WithInputs returns a node like n with these inputs: n itself if it has them.
func WithInputs(n *pb.NodeDef, inputs []string) *pb.NodeDef {
	if slices.Equal(n.GetInput(), inputs) {
		return n
	}
	return &pb.NodeDef{Name: n.Name, Op: n.Op, Device: n.Device, Attr: n.Attr, Input: inputs}
}

// HasStrayBackEdge reports whether another node than a Merge reads a NextIteration.
// Nothing says what that means, and TensorFlow's executor may crash on it.
func HasStrayBackEdge(g *pb.GraphDef) bool {
	top := Top(g)
	return slices.ContainsFunc(top.Nodes, func(n *pb.NodeDef) bool {
		return n.GetOp() != "Merge" && slices.ContainsFunc(n.GetInput(), top.IsBackEdge)
	})
}
