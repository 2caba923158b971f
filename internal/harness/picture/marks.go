package picture

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Marks show one run on a graph's own nodes.
type Marks struct {
	Feeds   map[string]spec.Tensor
	Fetches []Fetch
	Dead    map[string]bool // by "node:port" and "^node"
	Wrong   string          // one of the fetches, or else a node
}

// A Fetch is drawn as a node of its own.
type Fetch struct {
	Tensor string
	Want   string // a line for its label
}

// Each mark differs in more than colour, and has a class for a page's style sheet.
const (
	wrongStyle    = `, class=wrong, color="#cf222e", fillcolor="#ffe0e0", penwidth=2.5`
	deadNodeStyle = `, class=dead, style="rounded,dotted", color="#8250df", fontcolor="#8250df", penwidth=1.5`
	deadEdgeStyle = `, class=dead, style=dotted, color="#8250df", fontcolor="#8250df", penwidth=2`
)

func (m Marks) nodeStyle(name string) string {
	switch isFetch := slices.ContainsFunc(m.Fetches, func(f Fetch) bool { return f.Tensor == name }); {
	case name == m.Wrong && name != "" && !isFetch:
		return wrongStyle
	case m.Dead["^"+name]:
		return deadNodeStyle
	}
	return ""
}

func (m Marks) fetchStyle(f Fetch) string {
	if f.Tensor == m.Wrong {
		return ", shape=note, style=filled" + wrongStyle
	}
	return ", shape=note, style=filled"
}

func (m Marks) edgeStyle(input string) string {
	switch isControl := subgraph.IsControl(input); {
	case isControl && m.Dead[input]:
		return deadEdgeStyle + ", arrowhead=empty"
	case !isControl && m.Dead[spec.WithPort(input)]:
		return deadEdgeStyle
	}
	return ""
}

// values returns lines for what n is fed, and for the value of a Const.
func (m Marks) values(n *pb.NodeDef) (lines []string) {
	// A tensor that is written briefly may be huge, so only scalars are read.
	if tensor := n.GetAttr()["value"].GetTensor(); n.GetOp() == "Const" && len(tensor.GetTensorShape().GetDim()) == 0 {
		if value, err := spec.TensorFromProto(tensor); err == nil {
			lines = append(lines, brief(value.String()))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Feeds)) {
		if subgraph.NodeOf(name) == n.GetName() {
			lines = append(lines, brief("fed "+m.Feeds[name].String()))
		}
	}
	return lines
}

func brief(text string) string {
	if short := fmt.Sprintf("%.40s", text); short != text {
		return short + "…"
	}
	return text
}
