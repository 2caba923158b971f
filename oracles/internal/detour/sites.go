// Package detour names the places in a graph where a fault can sit, and rewrites a run so
// that it avoids one.
package detour

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// oddities are the features that reducing takes out of a case unless its failure needs them.
// Each comes before those that it implies or needs.
var oddities = []string{
	"variable", "control-trigger",
	spec.PolymorphicFunction, "noinline", spec.NonBoolPredicate, spec.NonScalarPredicate, "index-out-of-range",
	"fed-computed-tensor", "frame-in-function", "control-into-merge", "control-into-loop-merge", "control-into-exit",
	"enter-read-in-body", "control-from-switchn", "control-from-switch", "merge-index",
	spec.ShapeChangingLoop, "moved-loop-variable",
}

// containers are named as the scripts of execution.containers name them.
var containers = []string{"TensorList", "TensorArray", "Stack", "Optional"}

// constructs go from the likeliest to be at fault to those that mostly make a fault visible.
var constructs = []string{
	"call", "case", "if", "while", "frame", "switchn", "merge", "switch", "assert", controlInput,
}

const controlInput = "control-input"

// Sites are those that a case has. Each list has the likeliest first.
type Sites struct {
	Oddities, Ops, Constructs []string
}

// SitesOf returns the sites of a case, which has none without a graph.
func SitesOf(c *corpus.Case) (sites Sites) {
	if c.Graph == nil {
		return sites
	}
	for n := range subgraph.EveryNode(c.Graph) {
		if site := opSite(n); site != "" && !slices.Contains(sites.Ops, site) {
			sites.Ops = append(sites.Ops, site)
		}
	}
	sites.Oddities, sites.Constructs = feature.Among(c, oddities...), feature.Among(c, constructs...)
	if slices.Equal(sites.Constructs, []string{controlInput}) { // which then makes no other fault visible
		sites.Oddities, sites.Constructs = append(sites.Oddities, controlInput), nil
	}
	if len(feature.Among(c, "while", "frame", spec.Recursion)) > 0 {
		// Any change of these changes the loop.
		counts := func(op string) bool { return slices.Contains(program.CountingOps, op) }
		sites.Ops = slices.DeleteFunc(sites.Ops, counts)
	}
	return sites
}

// All lists the sites in the order of the fields.
func (s Sites) All() []string { return slices.Concat(s.Oddities, s.Ops, s.Constructs) }

// Has reports whether a case has a site.
func Has(c *corpus.Case, site string) bool {
	if c.Graph == nil || site == "" {
		return false
	}
	if !IsOp(site) {
		return len(feature.Among(c, site)) > 0
	}
	for n := range subgraph.EveryNode(c.Graph) {
		if opSite(n) == site {
			return true
		}
	}
	return false
}

// IsOddity reports whether a site is narrower than a construct, and is no op.
func IsOddity(site string) bool { return slices.Contains(oddities, site) }

// IsOp reports whether a site is an op that computes, or the ops of a container.
func IsOp(site string) bool { return site != "" && opSite(&pb.NodeDef{Op: site}) == site }

// opSite is empty for a node that only provides, forwards or steers values.
func opSite(n *pb.NodeDef) string {
	for _, container := range containers {
		if strings.HasPrefix(strings.TrimPrefix(n.GetOp(), "Empty"), container) {
			return container
		}
	}
	switch n.GetOp() {
	case "Const", "Placeholder", "Identity", "NoOp", "Assert", spec.GradientOp, "_Send", "_Recv",
		"Switch", "_SwitchN", "Merge", "Enter", "Exit", "NextIteration", "LoopCond", "ControlTrigger",
		"VarHandleOp", "AssignVariableOp", "AssignAddVariableOp", "ReadVariableOp":
		return ""
	}
	if feature.IsFunctional(n) {
		return ""
	}
	return n.GetOp()
}
