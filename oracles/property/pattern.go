package property

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/spec"
)

var (
	// plumbing are the ops that say nothing of a case, or nothing beyond its features.
	plumbing = strings.Fields("Const Placeholder Identity NoOp Exit NextIteration LoopCond")
	// fillers are the ops that any conditional or loop needs in order to show a fault.
	fillers = strings.Fields("Sub Neg Less Greater LogicalAnd LogicalNot AddV2")
	// fallible is what makes a generated program fail.
	fallible = strings.Fields("assert Div Mod FloorDiv FloorMod")
	// leftovers are the features that a case often takes on by being reduced.
	leftovers = append((feature.PassThrough | feature.RepeatedResult | feature.NoArguments | feature.NoResults |
		feature.ConstantSelector).Names(),
		"repeated-operand", "repeated-fetch", "fed-fetch", "no-feeds")
)

// PatternOf returns the telling features of a case and, if p is Detailed, its details
// and ops.
func (p *Property) PatternOf(c *corpus.Case) []string {
	features, used := p.plainPattern(c)
	if !p.hasDetails(c) {
		return features
	}
	return slices.Concat(features, feature.DetailsOf(c, func(string) bool { return true }), used)
}

// Shows returns a test for whether PatternOf(c) has all of some names. It works out
// only what it is asked about, and the details last.
func (p *Property) Shows(c *corpus.Case) func(names []string) bool {
	plain := sync.OnceValue(func() []string {
		features, used := p.plainPattern(c)
		return append(features, used...)
	})
	in := &feature.Inspection{Case: c}
	return func(names []string) bool {
		var wanted []feature.Detail
		for _, name := range names {
			if slices.Contains(plain(), name) {
				continue
			}
			at := slices.IndexFunc(feature.Details, func(d feature.Detail) bool { return d.Name == name })
			if at < 0 || !p.hasDetails(c) {
				return false
			}
			wanted = append(wanted, feature.Details[at])
		}
		return !slices.ContainsFunc(wanted, func(d feature.Detail) bool { return !d.Holds(in) })
	}
}

func (p *Property) hasDetails(c *corpus.Case) bool {
	return p.Detailed && p.Telling != 0 && c.Graph != nil
}

// plainPattern is PatternOf without the details, some of which take a run of the model.
func (p *Property) plainPattern(c *corpus.Case) (features, used []string) {
	if p.Telling != 0 {
		features = (feature.Of(c) & p.Telling).Names()
	}
	if !p.hasDetails(c) {
		return features, nil
	}
	for n := range subgraph.EveryNode(c.Graph) {
		if feature.OfNode(n) == 0 && !slices.Contains(plumbing, n.GetOp()) {
			used = append(used, n.GetOp())
		}
	}
	slices.Sort(used)
	return features, slices.Compact(used)
}

// GistOf is PatternOf for a reduced case. It lacks the ops that only fill out
// control flow. Of a run that must fail it keeps only what fails, wherever that stands.
func (p *Property) GistOf(c *corpus.Case) []string {
	pattern := p.PatternOf(c)
	if culprits := slices.DeleteFunc(slices.Clone(pattern),
		func(name string) bool { return !slices.Contains(fallible, name) }); p.Detailed && c.Error == spec.InvalidArgument && len(culprits) > 0 {
		return culprits
	}
	if feature.Of(c)&(feature.Functional|feature.HasSwitch|feature.HasSwitchN|feature.HasMerge) == 0 {
		return pattern
	}
	return slices.DeleteFunc(pattern, func(name string) bool { return slices.Contains(fillers, name) })
}

// Leftovers returns the features that a reduced case may have by mere chance.
func (p *Property) Leftovers() []string {
	if p.Detailed {
		return leftovers
	}
	return nil
}
