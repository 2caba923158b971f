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

// A scope knows how to write its tensors.
type scope struct {
	subgraph.Scope
	feeds     map[string]spec.Tensor // by "node:port"
	inlined   map[string]string      // the literals that stand for constants
	isIndexed map[string]bool        // some output of the node besides its first is used
}

func newGraphScope(c *corpus.Case) *scope {
	s := &scope{Scope: subgraph.Top(c.Graph), feeds: c.FeedsWithPorts()}
	s.index(nil, slices.Concat(c.Fetches, c.Targets, c.Mismatching, slices.Collect(maps.Keys(s.feeds))))
	return s
}

func newFunctionScope(f *pb.FunctionDef) *scope {
	s := &scope{Scope: subgraph.Body(f)}
	s.index(s.Returned(), slices.Collect(maps.Values(f.GetControlRet())))
	return s
}

// index takes the tensors that are read from outside, and those that are named there.
func (s *scope) index(read, named []string) {
	s.inlined, s.isIndexed = map[string]string{}, map[string]bool{}
	needsName := map[string]bool{}
	for _, n := range s.Nodes {
		needsName[n.GetName()] = needsName[n.GetName()] || s.ByName[n.GetName()] != n // a name given twice must show
		read = append(read, n.GetInput()...)
	}
	isRead := map[string]bool{}
	for i, input := range slices.Concat(read, named) {
		source, _, port := s.Split(input)
		isRead[source] = true
		needsName[source] = needsName[source] || port != 0 || i >= len(read)
		s.isIndexed[source] = s.isIndexed[source] || port > 0
	}
	for source, n := range s.ByName {
		isPlain := len(n.GetInput()) == 0 && n.GetDevice() == ""
		if literal, isSmall := literalOf(n); isSmall && isPlain && isRead[source] && !needsName[source] {
			s.inlined[source] = literal
		}
	}
}

// operand writes an output of a node that has several as "node[1]".
func (s *scope) operand(input string) string {
	source, output, index := s.Split(input)
	if literal, ok := s.inlined[source]; ok {
		return literal
	}
	text, hasSeveral := name(source), s.isIndexed[source]
	if signature := signatureOf(s.ByName[source]); signature != nil && len(signature.Outputs) > 1 {
		hasSeveral = true
		if output != "" {
			text, hasSeveral = text+"."+name(output), index > 0
		}
	} else if n := s.ByName[source]; n != nil && signature == nil && output != "" { // a function's result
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
	for _, root := range s.Nodes {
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
			n := s.Source(top.inputs[0])
			top.inputs = top.inputs[1:]
			if n != nil && !seen[n] && n.GetOp() != "NextIteration" {
				seen[n], stack = true, append(stack, visit{n, n.GetInput()})
			}
		}
	}
	return ordered
}
