package oracles

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

var deadnessProperties = []*Property{conservative}

var conservative = &Property{
	ID:      "deadness.conservative",
	Claim:   "Deadness analysis flags every node that some run gives a live and a dead input.",
	Clauses: []string{"deadness.1"},
	Needs:   []spec.Capability{spec.Deadness},
	Drafts:  drafts(generators.Flows, mismatchCase),
	Fits:    func(c *corpus.Case) bool { return c.Graph != nil && c.Mismatching != nil },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		if err := s.takes(c.Graph); err != nil {
			return failedWith("", err)
		}
		flagged, err := s.mayMismatch(ctx, c.Graph)
		if err != nil {
			return failedWith("deadness analysis", err)
		}
		isFlagged := func(name string) bool { return slices.Contains(flagged, name) }
		missed := slices.DeleteFunc(slices.Clone(c.Mismatching), isFlagged)
		if len(missed) == 0 {
			return Outcome{}
		}
		o := wrong("unsound", "deadness analysis does not flag node %q, which gets a live and a dead input", missed[0])
		if witness := c.Witnesses[missed[0]]; witness != "" {
			o.Summary += " when " + witness
		}
		o.Detail = "(-must be flagged +is flagged)\n" +
			cmp.Diff(slices.Sorted(slices.Values(c.Mismatching)), slices.Sorted(slices.Values(flagged)))
		return o
	},
}

// mismatchCase runs the whole graph under every value of its predicates and
// indices. A graph in which nothing mismatches could show no unsound answer.
func mismatchCase(p generators.Program) (*corpus.Case, bool) {
	run := p.Run()
	g, err := model.NewGraph(run.Graph)
	if err != nil {
		return nil, false
	}
	c := &corpus.Case{Run: spec.Run{Graph: run.Graph}, Witnesses: map[string]string{}}
	everything := g.NodeNames()
	for feeds := range valuations(run) {
		trace, err := g.Run(feeds, nil, everything, generatedFirings)
		if err != nil || trace.Racy || trace.Stalled || trace.Inexact {
			continue // not every implementation would run it this way
		}
		for _, name := range trace.Mismatched {
			if c.Mismatching == nil {
				c.Feeds = maps.Clone(feeds)
			}
			if slices.Contains(c.Mismatching, name) {
				continue
			}
			if c.Mismatching = append(c.Mismatching, name); len(feeds) > 0 {
				c.Witnesses[name] = describeFeeds(feeds)
			}
		}
	}
	return c, len(c.Mismatching) > 0
}

// choices gives the values to try for a feed. An int32 is an index or a trip
// count, and no generated _SwitchN has more than four ways.
func choices(feed spec.Tensor) []spec.Tensor {
	switch feed.DType() {
	case spec.Bool:
		return []spec.Tensor{spec.Scalar(false), spec.Scalar(true)}
	case spec.Int32:
		return []spec.Tensor{spec.Scalar[int32](0), spec.Scalar[int32](1), spec.Scalar[int32](2), spec.Scalar[int32](3)}
	}
	return []spec.Tensor{feed}
}

// valuations yields one map again and again, with every combination of choices.
func valuations(run spec.Run) iter.Seq[map[string]spec.Tensor] {
	names, given := run.SortedFeeds()
	feeds := map[string]spec.Tensor{}
	return func(yield func(map[string]spec.Tensor) bool) {
		var from func(i int) bool
		from = func(i int) bool {
			if i == len(names) {
				return yield(feeds)
			}
			return !slices.ContainsFunc(choices(given[i]), func(value spec.Tensor) bool {
				feeds[names[i]] = value
				return !from(i + 1)
			})
		}
		from(0)
	}
}

func describeFeeds(feeds map[string]spec.Tensor) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		_, value, _ := strings.Cut(feeds[name].String(), " ")
		parts = append(parts, fmt.Sprintf("%s = %s", strings.TrimSuffix(name, ":0"), value))
	}
	return strings.Join(parts, ", ")
}
