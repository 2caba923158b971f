// Package picture draws graphs with Graphviz.
package picture

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"unicode"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec/pb"
)

// MaxNodes is the most nodes that are laid out; dot takes minutes on more.
const MaxNodes = 2000

var fillByOp = map[string]string{
	"Switch": "lightblue", "_SwitchN": "lightblue", "Merge": "palegreen",
	"Enter": "khaki", "Exit": "khaki", "NextIteration": "khaki", "LoopCond": "khaki",
	"Placeholder": "gainsboro", "Const": "gainsboro",
}

// DOT returns g in Graphviz's language, with a box around each function. Control
// edges are dashed. It takes g as it is, so an ill-formed one can be looked at.
func DOT(g *pb.GraphDef) []byte { return Marked(g, Marks{}) }

// Marked is DOT with what happens in one run.
func Marked(g *pb.GraphDef, marks Marks) []byte {
	d := &drawing{}
	d.WriteString("digraph {\nranksep=0.3\nnode [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, fontsize=11, height=0.3]\nedge [fontname=Helvetica, fontsize=10]\n")
	d.scope(subgraph.Top(g), marks)
	for i, f := range g.GetLibrary().GetFunction() {
		fmt.Fprintf(d, "subgraph cluster_%d {\nfontname=Helvetica; fontsize=11; style=rounded; color=gray60; label=%s\n", i, quote(f.GetSignature().GetName()))
		d.scope(subgraph.Body(f), Marks{})
		d.WriteString("}\n")
	}
	d.WriteString("}\n")
	return d.Bytes()
}

// Nodes are numbered, so that users' text occurs only inside labels.
type drawing struct {
	bytes.Buffer
	nodes int
}

func (d *drawing) node(attrs string, lines ...string) int {
	d.nodes++
	fmt.Fprintf(d, "%d [label=%s%s]\n", d.nodes, quote(lines...), attrs)
	return d.nodes
}

func (d *drawing) scope(s subgraph.Scope, marks Marks) {
	const terminal = ", shape=ellipse, style=solid"
	nodes, f := s.Nodes, s.Function
	byName, numbers := map[string]int{}, make([]int, len(nodes))
	for _, arg := range f.GetSignature().GetInputArg() {
		byName[arg.GetName()] = d.node(terminal, arg.GetName())
	}
	for i, n := range nodes {
		attrs := ""
		if fill, ok := fillByOp[n.GetOp()]; ok {
			attrs = ", fillcolor=" + fill
		}
		lines := []string{n.GetName(), n.GetOp()}
		for _, callee := range subgraph.References(n) {
			lines[1] += " " + callee.GetName()
		}
		numbers[i] = d.node(attrs+marks.nodeStyle(n.GetName()), append(lines, marks.values(n)...)...)
		byName[n.GetName()] = numbers[i]
	}
	connect := func(input string, to int) {
		source, _, _ := s.Split(input)
		if byName[source] == 0 {
			byName[source] = d.node(", color=red", source, "(missing)")
		}
		style, port := "solid", strings.TrimPrefix(input[len(source):], ":")
		if subgraph.IsControl(input) {
			style, port = "dashed", ""
		}
		fmt.Fprintf(d, "%d -> %d [style=%s, label=%s%s]\n", byName[source], to, style, quote(port), marks.edgeStyle(input))
	}
	for i, n := range nodes {
		for _, input := range n.GetInput() {
			connect(input, numbers[i])
		}
	}
	for _, fetch := range marks.Fetches {
		connect(fetch.Tensor, d.node(marks.fetchStyle(fetch), "fetch "+fetch.Tensor, brief(fetch.Want)))
	}
	for _, result := range f.GetSignature().GetOutputArg() {
		connect(f.Ret[result.GetName()], d.node(terminal, result.GetName()))
	}
	for _, output := range f.GetSignature().GetControlOutput() {
		connect("^"+f.ControlRet[output], d.node(terminal, output))
	}
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quote(lines ...string) string {
	for i, line := range lines {
		lines[i] = escaper.Replace(strings.Map(func(r rune) rune {
			if !unicode.IsPrint(r) {
				return unicode.ReplacementChar
			}
			return r
		}, line))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}

// Render lays a drawing out with dot, in a format such as "svg". If PATH has no
// dot, the error is exec.ErrNotFound.
func Render(ctx context.Context, dot []byte, format string) ([]byte, error) {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, "dot", "-T"+format)
	command.Stdin, command.Stderr = bytes.NewReader(dot), &complaints
	image, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("running Graphviz's dot: %w %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	return image, nil
}
