package title

// What a case has that could be at fault.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	generated "github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A role says how likely a node is to be at fault, from the most to the least.
type role int

const (
	computes role = iota
	steers        // control flow and calls
	forwards
	provides // constants and inputs
)

const (
	call      = "function call"
	wiredLoop = "Switch/Merge loop"
)

// constructs names what each op of control flow is part of.
var constructs = map[string]string{
	"If": "If", "StatelessIf": "If", "While": "While", "StatelessWhile": "While",
	"Case": "Case", "StatelessCase": "Case",
	"PartitionedCall": call, "StatefulPartitionedCall": call, spec.GradientOp: spec.GradientOp,
	"Switch": "Switch", "_SwitchN": "_SwitchN", "Merge": "Merge",
	"Enter": wiredLoop, "Exit": wiredLoop, "NextIteration": wiredLoop, "LoopCond": wiredLoop,
}

var plumbing = map[string]role{
	"Identity": forwards, "IdentityN": forwards, "NoOp": forwards, "Const": provides, "Placeholder": provides,
}

// places words a function's part by the attr that names it.
var places = map[string]string{
	"then_branch": "an If branch", "else_branch": "an If branch", "branches": "a Case branch",
	"body": "a While body", "cond": "a While condition",
}

type node struct {
	*pb.NodeDef
	role  role
	label string // its op, or its construct
	// If it is in a function, holder is the label of what runs that, and place the part that it plays there.
	holder, place string
}

type program struct {
	*corpus.Case
	nodes []node
}

func programOf(c *corpus.Case) *program {
	p, functions := &program{Case: c}, subgraph.Functions(c.Graph.GetLibrary())
	add := func(defs []*pb.NodeDef, holder, place string) {
		for _, def := range defs {
			n := node{def, plumbing[def.GetOp()], def.GetOp(), holder, place}
			if construct, ok := constructs[n.label]; ok {
				n.role, n.label = steers, construct
			} else if functions[n.label] != nil {
				n.role, n.label = steers, call
			} else if ops.Lookup(n.label) == nil {
				n.label = fmt.Sprintf("%.40q", n.label)
			}
			p.nodes = append(p.nodes, n)
		}
	}
	add(c.Graph.GetNode(), "", "")
	for i := 0; i < len(p.nodes); i++ { // each function is added where it is first named
		n := p.nodes[i]
		for _, name := range slices.Sorted(n.Mentions()) {
			add(functions[name].GetNodeDef(), n.label, n.placeOf(name))
			if functions[name] != nil {
				functions[name] = &pb.FunctionDef{}
			}
		}
	}
	return p
}

func (n node) placeOf(function string) string {
	if n.GetOp() == spec.GradientOp {
		return "a gradient"
	}
	isIt := func(f *pb.NameAttrList) bool { return f != nil && f.GetName() == function }
	for _, attr := range slices.Sorted(maps.Keys(places)) {
		value := n.GetAttr()[attr]
		if isIt(value.GetFunc()) || slices.ContainsFunc(value.GetList().GetFunc(), isIt) {
			return places[attr]
		}
	}
	return "a function"
}

func (p *program) having(r role) []node {
	return slices.DeleteFunc(slices.Clone(p.nodes), func(n node) bool { return n.role != r })
}

// computesAny reports whether the site is empty, or names an op that computes.
func (p *program) computesAny(site []string) bool {
	return len(site) == 0 || slices.ContainsFunc(p.having(computes), func(n node) bool { return n.isAt(site) })
}

func (n node) isAt(site []string) bool {
	return slices.Contains(site, n.GetOp()) || slices.Contains(site, n.label)
}

// suspects words the site or the case, as in "int32 Div", "While" and "float32 Neg in an If branch".
func (p *program) suspects(site []string) string {
	working, steering := p.having(computes), p.having(steers)
	if len(site) > 0 {
		working = slices.DeleteFunc(working, func(n node) bool { return !n.isAt(site) })
		others := slices.DeleteFunc(slices.Clone(site), func(name string) bool {
			return slices.ContainsFunc(working, func(n node) bool { return n.GetOp() == name })
		})
		return joined(" with ", operations(working), listed(others))
	}
	around := constructLabels(steering)
	if slices.Contains(around, "While") || slices.Contains(around, wiredLoop) {
		counts := func(n node) bool { return slices.Contains(generated.CountingOps, n.label) }
		working = slices.DeleteFunc(working, counts)
	}
	if len(working) == 0 {
		return cmp.Or(listed(around), operations(p.having(forwards)), operations(p.having(provides)), "an empty graph")
	}
	const mostBeforeAConstruct = 2
	if len(around) > 0 && len(labels(working)) > mostBeforeAConstruct {
		return listed(around) + " with " + listed(labels(working))
	}
	if commonPlace(working) != "" { // which names its construct
		around = slices.DeleteFunc(around, func(label string) bool { return label == working[0].holder })
	}
	return joined(" with ", operations(working), listed(around))
}

// culprit names the node that a failure points at, or else the case's constructs, with an article.
func (p *program) culprit(at string, site []string) string {
	names := constructLabels(p.having(steers))
	if i := slices.IndexFunc(p.nodes, func(n node) bool { return n.GetName() == at }); i >= 0 {
		names = []string{fmt.Sprintf("%.40s", p.nodes[i].GetOp())}
		if slices.ContainsFunc(p.nodes, func(n node) bool { return n.label == wiredLoop }) {
			names[0] += " in a graph with a loop"
		}
	} else if len(site) > 0 {
		names = site
	}
	text := cmp.Or(listed(names), "graph")
	if strings.ContainsAny(text[:1], "AEIOU") {
		return "an " + text
	}
	return "a " + text
}

// operations gives the ops, with their dtype and their place where they share those.
func operations(nodes []node) string {
	if len(nodes) == 0 {
		return ""
	}
	dtype := common(nodes, node.dtype)
	return joined(" in ", joined(" ", dtype, listed(labels(nodes))), commonPlace(nodes))
}

func commonPlace(nodes []node) string { return common(nodes, func(n node) string { return n.place }) }

func common(nodes []node, of func(node) string) string {
	if slices.ContainsFunc(nodes, func(n node) bool { return of(n) != of(nodes[0]) }) {
		return ""
	}
	return of(nodes[0])
}

// dtype is that of the data that the node works on, if it says.
func (n node) dtype() string {
	for _, attr := range []string{"T", "dtype", "element_dtype", "Tparams", "SrcT", "Tidx"} {
		if dtype := n.GetAttr()[attr].GetType(); dtype != 0 {
			return spec.DTypeName(dtype)
		}
	}
	return ""
}

func labels(nodes []node) (distinct []string) {
	for _, n := range nodes {
		distinct = append(distinct, n.label)
	}
	slices.Sort(distinct)
	return slices.Compact(distinct)
}

// constructLabels leaves out the Switch and Merge that every wired loop has.
func constructLabels(nodes []node) []string {
	all := labels(nodes)
	if !slices.Contains(all, wiredLoop) {
		return all
	}
	return slices.DeleteFunc(all, func(label string) bool { return label == "Switch" || label == "Merge" })
}

// listed joins the first few names with "+", which keeps them one subject of a verb.
func listed(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s + %d more", strings.Join(names[:most], " + "), len(names)-most)
	}
	return strings.Join(names, " + ")
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
