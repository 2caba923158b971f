package oracles

import (
	"fmt"
	"path"
	"slices"

	"github.com/tfconform/conform/oracles/dataset"
	"github.com/tfconform/conform/oracles/deadness"
	"github.com/tfconform/conform/oracles/execution"
	"github.com/tfconform/conform/oracles/funcruntime"
	"github.com/tfconform/conform/oracles/function"
	"github.com/tfconform/conform/oracles/gradient"
	"github.com/tfconform/conform/oracles/library"
	"github.com/tfconform/conform/oracles/lowering"
	"github.com/tfconform/conform/oracles/property"
)

// All lists every property, in the order of reports. A fault is best shown by the most elementary
// property that meets it, so those come first.
var All = slices.Concat(
	execution.Properties,
	lowering.Properties,
	deadness.Properties,
	function.Properties,
	library.Properties,
	funcruntime.Properties,
	gradient.Properties,
	dataset.Properties,
)

// Select returns the properties whose ids match any of the glob patterns, and
// all if there is none. A pattern that matches nothing is an error.
func Select(patterns ...string) ([]*property.Property, error) {
	if len(patterns) == 0 {
		return All, nil
	}
	selected := map[*property.Property]bool{}
	for _, pattern := range patterns {
		found := false
		for _, p := range All {
			matches, err := path.Match(pattern, p.ID)
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", pattern, err)
			}
			selected[p], found = selected[p] || matches, found || matches
		}
		if !found {
			return nil, fmt.Errorf("no property matches %q; an id is like %q, and a pattern like %q", pattern,
				matchesModel.ID, "function.*")
		}
	}
	return slices.DeleteFunc(slices.Clone(All), func(p *property.Property) bool { return !selected[p] }), nil
}

// Lookup returns the property with this id, or nil.
func Lookup(id string) *property.Property {
	if at := slices.IndexFunc(All, func(p *property.Property) bool { return p.ID == id }); at >= 0 {
		return All[at]
	}
	return nil
}

// These replay the saved cases that name no property.
var (
	matchesModel = Lookup("execution.matches-model")
	reruns       = Lookup("execution.reruns")
	conservative = Lookup("deadness.conservative")
)
