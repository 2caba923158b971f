package deadness

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Deadness, []*property.Property{conservative, survivesOddGraphs})

// The scores of deadness.conservative: of the nodes with several inputs that never
// mismatch, the share that the analysis leaves unflagged.
const (
	Precision          = "precision"
	precisionWithLoops = "precision_with_loops" // on the graphs that have a loop
)

var conservative = &property.Property{
	ID:      "deadness.conservative",
	Claim:   "Deadness analysis flags every node that some run gives a live and a dead input.",
	Clauses: []string{"deadness.1"},
	Needs:   []spec.Capability{spec.Deadness},
	Scored:  true,
	Drafts: judge.AnyOf(
		judge.Weighted(4, nil, property.Drafts(program.Flows, programMismatches)),
		judge.Weighted(1, nil, property.Drafts(program.LogicalFlows, programMismatches)),
	),
	FromRun: mismatchCase,
	Fits:    func(c *corpus.Case) bool { return c.Graph != nil && c.Mismatching != nil },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		if err := judge.Admits(s, c); err != nil {
			return property.FailedWith("", err)
		}
		flagged, err := s.MayMismatch(ctx, c.Graph)
		if err != nil {
			return property.FailedWith("deadness analysis", err)
		}
		isFlagged := setOf(flagged)
		missed := slices.DeleteFunc(slices.Clone(c.Mismatching), func(name string) bool { return isFlagged[name] })
		if len(missed) == 0 {
			return property.Outcome{Scores: precision(c, isFlagged)}
		}
		o := property.Wrongf(fail.WrongValue,
			"deadness analysis does not flag node %q, which gets a live and a dead input",
			missed[0]).
			Phrased("deadness analysis misses a mismatch at %s")
		o.At, o.Site, o.Signature = missed[0], siteInLoops(c, missed[0]), "unsound"
		if witness := c.Witnesses[missed[0]]; witness != "" {
			o.Summary += " when " + witness
		}
		o.Detail = "(-must be flagged +is flagged)\n" +
			cmp.Diff(slices.Sorted(slices.Values(c.Mismatching)), slices.Sorted(slices.Values(flagged)))
		return o
	},

	Reproducer: repro.WitnessesMismatch,
}

var survivesOddGraphs = &property.Property{
	ID:      "deadness.survives-ill-formed-graphs",
	Claim:   "Deadness analysis answers or refuses an ill-formed graph; it does not crash or hang.",
	Clauses: []string{"deadness.2"},
	Needs:   []spec.Capability{spec.Deadness},
	Drafts: property.Drafts(program.WithSeed(program.Flows), func(v program.Seeded) (*corpus.Case, bool) {
		g, flaw := v.FlawedGraph()
		return &corpus.Case{Run: spec.Run{Graph: g}, Cause: flaw}, flaw != ""
	}),
	Fits: func(c *corpus.Case) bool { return c.Graph != nil && (c.Property != "" || c.Error != spec.OK) },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		if err := judge.Admits(s, c); err != nil {
			return property.FailedWith("", err)
		}
		_, err := s.MayMismatch(ctx, c.Graph)
		switch {
		case err == nil:
			return property.Outcome{}
		case judge.IsAnswer(err):
			return judge.RefusesOnlyTheFlaw(ctx, "deadness analysis", func(ctx context.Context) error {
				_, err := s.MayMismatch(ctx, &pb.GraphDef{Node: []*pb.NodeDef{{Name: "nothing", Op: "NoOp"}}})
				return err
			})
		}
		o := property.FailedWith("deadness analysis", err)
		if c.Cause != "" {
			o.Summary += ", on " + c.Cause
		}
		return o
	},

	Reproducer: repro.AnalysesDeadness,
}

// siteInLoops tells the ways apart in which a loop can lead to a node's mismatch.
func siteInLoops(c *corpus.Case, name string) string {
	g, err := model.NewGraph(c.Graph)
	if err != nil || feature.Of(c)&feature.HasFrame == 0 || len(c.Feeds) > mostFeedsTried {
		return ""
	}
	for feeds := range valuations(c.Run) {
		trace, err := g.Run(feeds, nil, []string{name}, model.Options{MostFirings: answers.FlowFirings})
		if err == nil && trace.IsDecided() && trace.Starved == 0 && slices.Contains(trace.Mismatched, name) {
			if g.InLoop(name) {
				return "inside-a-loop"
			}
			return "after-a-loop"
		}
	}
	return "an-input-never-arrives"
}

// mostFeedsTried is as many feeds as a generated graph has. A saved one may have more.
const mostFeedsTried = 6

func precision(c *corpus.Case, isFlagged map[string]bool) []property.Score {
	if !c.Exact {
		return nil
	}
	all, mismatches, hasLoop := property.Score{Name: Precision}, setOf(c.Mismatching), false
	for _, n := range c.Graph.GetNode() {
		hasLoop = hasLoop || n.GetOp() == "Enter"
		if len(n.GetInput()) < 2 || n.Op == "Merge" || mismatches[n.Name] {
			continue
		}
		if all.Of++; !isFlagged[n.Name] {
			all.Hits++
		}
	}
	if hasLoop {
		return []property.Score{all, {Name: precisionWithLoops, Hits: all.Hits, Of: all.Of}}
	}
	return []property.Score{all}
}

func programMismatches(p program.Program) (*corpus.Case, bool) { return mismatchCase(p.Run()) }

// mismatchCase runs the whole graph under every value of its predicates and
// indices. The case is exact if no run had to be left out.
func mismatchCase(run spec.Run) (*corpus.Case, bool) {
	g, err := model.NewGraph(run.Graph)
	if err != nil {
		return nil, false
	}
	c := &corpus.Case{Run: spec.Run{Graph: run.Graph, Feeds: run.Feeds}, Exact: true, Mismatching: []string{},
		Witnesses: map[string]string{}}
	everything := g.NodeNames()
	for feeds := range valuations(run) {
		trace, err := g.Run(feeds, nil, everything, model.Options{MostFirings: answers.FlowFirings})
		if err != nil {
			return nil, false
		}
		if !trace.IsDecided() {
			c.Exact = false // not every implementation would run it this way
			continue
		}
		for _, name := range trace.Mismatched {
			if len(c.Mismatching) == 0 {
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
	// Without a mismatch the case serves only the scores, so it must have a Switch to be of use.
	return c, len(c.Mismatching) > 0 || c.Exact && feature.Of(c)&(feature.HasSwitch|feature.HasSwitchN) != 0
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

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
