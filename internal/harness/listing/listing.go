// Package listing shows a case's program as a few lines of Python-like source. The
// source is for reading only: the case's files stay the full record.
package listing

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// What one listing may cost a reader.
const (
	mostLines   = 80  // of functions and nodes
	mostEnds    = 12  // lines of fetches and targets
	longestLine = 400 // characters
)

// Of returns the functions, the feeds and nodes, and then what is fetched and wanted. For
// a case without a graph it returns the functions in its messages, which may be none.
// The graph need not be well formed.
func Of(c *corpus.Case) string {
	var lines []string
	for _, f := range Functions(c) {
		lines = append(append(lines, functionLines(f)...), "")
	}
	top := newGraphScope(c)
	nodes := slices.Concat(top.feedLines(), top.nodeLines())
	// The graph's own nodes are cut last, since they say what the functions are for.
	lines = cut(lines, max(mostLines-len(nodes), mostLines/2))
	lines = slices.Concat(lines, cut(nodes, mostLines-len(lines)), cut(top.endLines(c), mostEnds))
	lines = append(lines, cut(priorLines(c), mostEnds)...)
	for i, line := range lines {
		lines[i] = clipped(line, longestLine)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Functions returns those of a case's graph, or else those that its messages hold.
func Functions(c *corpus.Case) []*pb.FunctionDef {
	if c.Graph != nil {
		return c.Graph.GetLibrary().GetFunction()
	}
	functions := corpus.MessagesOf[*pb.FunctionDef](c)
	for _, library := range corpus.MessagesOf[*pb.FunctionDefLibrary](c) {
		functions = append(functions, library.GetFunction()...)
	}
	return functions
}

// priorLines says what the runs before the case's own are fed.
func priorLines(c *corpus.Case) (lines []string) {
	for i, run := range c.Prior {
		line := fmt.Sprintf("# prior run %d fetches %q", i+1, run.Fetches)
		names, values := run.SortedFeeds()
		for k, fed := range names {
			line += fmt.Sprintf(", %q = %v", fed, values[k])
		}
		if run.Error != spec.OK {
			line += ", and fails"
		}
		lines = append(lines, line)
	}
	return lines
}

func cut(lines []string, most int) []string {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], fmt.Sprintf("# … %d more lines", len(lines)-most+1))
}

func clipped(text string, longest int) string {
	if short := fmt.Sprintf("%.*s", longest, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

func functionLines(f *pb.FunctionDef) []string {
	body, signature := newFunctionScope(f), f.GetSignature()
	var lines, parameters, results []string
	if attrs := shownAttrs(f.GetAttr(), nil); len(attrs) > 0 {
		lines = append(lines, "@attrs("+strings.Join(attrs, ", ")+")")
	}
	for _, arg := range signature.GetInputArg() {
		parameters = append(parameters, name(arg.GetName())+": "+argType(arg))
	}
	lines = append(lines, fmt.Sprintf("def %s(%s):", name(signature.GetName()), strings.Join(parameters, ", ")))

	for _, arg := range signature.GetOutputArg() {
		results = append(results, body.operand(f.GetRet()[arg.GetName()]))
	}
	for _, control := range slices.Sorted(maps.Keys(f.GetControlRet())) {
		results = append(results, "^"+name(f.ControlRet[control]))
	}
	for _, line := range append(body.nodeLines(), strings.TrimSpace("return "+strings.Join(results, ", "))) {
		lines = append(lines, "    "+line)
	}
	return lines
}

func argType(arg *pb.OpDef_ArgDef) string {
	text := spec.DTypeName(arg.GetType())
	if attr := arg.GetTypeAttr() + arg.GetTypeListAttr(); attr != "" {
		text = "$" + name(attr)
	}
	if count := arg.GetNumberAttr(); count != "" {
		text = "$" + name(count) + " * " + text
	}
	return text
}

func (s *scope) feedLines() (lines []string) {
	for _, tensor := range slices.Sorted(maps.Keys(s.feeds)) {
		value := s.feeds[tensor]
		lines = append(lines, fmt.Sprintf("%s: %s = %s  # fed", s.operand(tensor), typeOf(value), elements(value)))
	}
	return lines
}

func (s *scope) nodeLines() (lines []string) {
	for _, n := range s.inOrder() {
		_, isInlined := s.inlined[n.GetName()]
		_, isFed := s.feeds[n.GetName()+":0"]
		if isInlined || isFed && n.GetOp() == "Placeholder" && len(n.GetInput()) == 0 {
			continue
		}
		lines = append(lines, name(n.GetName())+" = "+s.call(n))
	}
	return lines
}

func (s *scope) call(n *pb.NodeDef) string {
	var arguments, controls []string
	attrs := n.GetAttr()
	if value, isSmall := literalOf(n); isSmall {
		arguments, attrs = append(arguments, value), nil
	}
	for _, input := range n.GetInput() {
		if subgraph.IsControl(input) {
			controls = append(controls, "^"+name(subgraph.NodeOf(input)))
		} else {
			arguments = append(arguments, s.operand(input))
		}
	}
	arguments = slices.Concat(arguments, shownAttrs(attrs, signatureOf(n)), controls)
	if device := n.GetDevice(); device != "" {
		arguments = append(arguments, "device="+quoted(device))
	}
	return name(n.GetOp()) + "(" + strings.Join(arguments, ", ") + ")"
}

func (s *scope) endLines(c *corpus.Case) (lines []string) {
	if c.Graph == nil {
		return nil
	}
	for i, tensor := range c.Fetches {
		line := "fetch(" + s.operand(tensor) + ")"
		if i < len(c.Want) {
			line += "  # want " + wanted(c.Want[i])
		}
		lines = append(lines, line)
	}
	for _, target := range c.Targets {
		lines = append(lines, "run("+name(target)+")")
	}
	if c.Error != spec.OK {
		lines = append(lines, "# want the error "+c.Error.String())
	}
	for _, node := range c.Mismatching {
		lines = append(lines, "# "+name(node)+" can get a live and a dead input")
	}
	return lines
}

func wanted(t spec.Tensor) string {
	if t.IsDead() {
		return "dead"
	}
	return typeOf(t) + " " + elements(t)
}
