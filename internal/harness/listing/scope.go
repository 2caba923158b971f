package listing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A scope is a graph's top level or a function's body.
type scope struct {
	nodes     []*pb.NodeDef
	byName    map[string]*pb.NodeDef
	isBody    bool
	feeds     map[string]spec.Tensor // by "node:port"
	inlined   map[string]string      // the literals that stand for constants
	isIndexed map[string]bool        // some output of the node besides its first is used
}

func newGraphScope(c *corpus.Case) *scope {
	s := &scope{nodes: c.Graph.GetNode(), feeds: c.FeedsWithPorts()}
	s.index(nil, slices.Concat(c.Fetches, c.Targets, c.Mismatching, slices.Collect(maps.Keys(s.feeds))))
	return s
}

func newFunctionScope(f *pb.FunctionDef) *scope {
	s := &scope{nodes: f.GetNodeDef(), isBody: true}
	s.index(slices.Collect(maps.Values(f.GetRet())), slices.Collect(maps.Values(f.GetControlRet())))
	return s
}

// index takes the tensors that are read from outside, and those that are named there.
func (s *scope) index(read, named []string) {
	s.byName, s.inlined, s.isIndexed = map[string]*pb.NodeDef{}, map[string]string{}, map[string]bool{}
	needsName := map[string]bool{}
	for _, n := range s.nodes {
		needsName[n.GetName()] = s.byName[n.GetName()] != nil // a name that is given twice must show
		s.byName[n.GetName()] = n
		read = append(read, n.GetInput()...)
	}
	isRead := map[string]bool{}
	for i, input := range slices.Concat(read, named) {
		source, _, port := s.split(input)
		isRead[source] = true
		needsName[source] = needsName[source] || port != 0 || i >= len(read)
		s.isIndexed[source] = s.isIndexed[source] || port > 0
	}
	for source, n := range s.byName {
		isPlain := len(n.GetInput()) == 0 && n.GetDevice() == ""
		if literal, isSmall := literalOf(n); isSmall && isPlain && isRead[source] && !needsName[source] {
			s.inlined[source] = literal
		}
	}
}

func (s *scope) split(input string) (source, output string, index int) {
	if s.isBody {
		return subgraph.SplitBodyInput(input)
	}
	source, index = spec.SplitTensorName(input)
	return source, "", index
}

// operand writes an output of a node that has several as "node[1]".
func (s *scope) operand(input string) string {
	source, output, index := s.split(input)
	if literal, ok := s.inlined[source]; ok {
		return literal
	}
	text, hasSeveral := name(source), s.isIndexed[source]
	if signature := signatureOf(s.byName[source]); signature != nil && len(signature.Outputs) > 1 {
		hasSeveral = true
		if output != "" {
			text, hasSeveral = text+"."+name(output), index > 0
		}
	} else if n := s.byName[source]; n != nil && signature == nil && output != "" { // a function's result
		text += "." + name(output)
	}
	if hasSeveral {
		text += fmt.Sprintf("[%d]", index)
	}
	return text
}

func signatureOf(n *pb.NodeDef) *ops.Signature { return ops.Lookup(n.GetOp()) }

// inOrder puts each node after its inputs, but for the edges that close a cycle, and
// else keeps the file's order.
func (s *scope) inOrder() (ordered []*pb.NodeDef) {
	type visit struct {
		node   *pb.NodeDef
		inputs []string // still to follow
	}
	seen := map[*pb.NodeDef]bool{}
	for _, root := range s.nodes {
		if seen[root] {
			continue
		}
		seen[root] = true
		for stack := []visit{{root, root.GetInput()}}; len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.inputs) == 0 {
				ordered, stack = append(ordered, top.node), stack[:len(stack)-1]
				continue
			}
			source, _, _ := s.split(top.inputs[0])
			top.inputs = top.inputs[1:]
			if n := s.byName[source]; n != nil && !seen[n] && n.GetOp() != "NextIteration" {
				seen[n], stack = true, append(stack, visit{n, n.GetInput()})
			}
		}
	}
	return ordered
}
