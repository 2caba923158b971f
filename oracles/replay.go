package oracles

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// CanReplay says what keeps Replay from taking a case, or returns nil.
func CanReplay(c *corpus.Case) error {
	for _, earlier := range c.Earlier {
		if earlier.Property != c.Property {
			return fmt.Errorf("%s is of another property", earlier.Name)
		}
		if err := CanReplay(earlier); err != nil {
			return fmt.Errorf("%s: %w", earlier.Name, err)
		}
	}
	if len(c.Prior) > 0 {
		return canReplayRuns(c)
	}
	if c.Property == "" || c.Property == matchesModel.ID {
		if c.Graph == nil {
			return errors.New(`a case without a graph needs a "property"`)
		}
		if len(c.Fetches)+len(c.Targets) == 0 && c.Mismatching == nil {
			return errors.New(`the case has no "fetches", "targets" or "mismatching"`)
		}
		return checkNames(c)
	}
	switch p := Lookup(c.Property); {
	case p == nil:
		return fmt.Errorf("property %q is unknown", c.Property)
	case !p.Fits(c):
		return fmt.Errorf("the case lacks what property %s checks", c.Property)
	}
	return checkNames(c)
}

func canReplayRuns(c *corpus.Case) error {
	if !reruns.Takes(c) {
		return fmt.Errorf(`a case with "prior_runs" is for %s, and needs a "want" or an "error" for each run`, reruns.ID)
	}
	for i, run := range c.Runs() {
		if err := checkNames(run); err != nil {
			return fmt.Errorf("run %d: %w", i+1, err)
		}
	}
	return nil
}

// checkNames keeps a slip in case.json from being blamed on the implementation.
func checkNames(c *corpus.Case) error {
	if c.Error != spec.OK {
		return nil
	}
	nodes := subgraph.NodesByName(c.Graph)
	fed, values := c.SortedFeeds()
	for i, name := range slices.Concat(fed, c.Fetches, c.Targets, c.Mismatching) {
		nodeName, _ := spec.SplitTensorName(name)
		n := nodes[nodeName]
		if n == nil {
			return fmt.Errorf("case.json names %q, but the graph has no node %q", name, nodeName)
		}
		if dtype := n.GetAttr()["dtype"].GetType(); i < len(fed) && n.GetOp() == "Placeholder" &&
			dtype != values[i].DType() {
			return fmt.Errorf("node %q is %s, but case.json feeds it %v", nodeName, spec.DTypeName(dtype), values[i])
		}
		if i < len(fed) && n.GetOp() != "Placeholder" && len(c.Mismatching) > 0 {
			return fmt.Errorf(`node %q is fed but is no Placeholder, so deadness analysis cannot be held to "mismatching"`, nodeName)
		}
	}
	return nil
}

// Replay checks one saved case, which CanReplay must accept. A case that names its property, or has
// prior runs, is checked by that property alone. Any other is run, after lowering unless lowerFirst
// is nil, and its outputs are returned; its mismatching nodes must be flagged.
func Replay(
	ctx context.Context, s *property.Subject, c *corpus.Case, lowerFirst *spec.LowerOptions,
) (property.Outcome, []spec.Tensor) {
	if len(c.Prior) > 0 {
		return reruns.Replay(ctx, s, c), nil
	}
	if p := Lookup(c.Property); p != nil && p != matchesModel {
		return p.Replay(ctx, s, c), nil
	}
	for _, earlier := range c.Earlier {
		Replay(ctx, s, earlier, lowerFirst)
	}
	s, c, err := property.Confine(s, c)
	if err != nil {
		return property.FailedWith("", err), nil
	}
	if len(c.Fetches)+len(c.Targets) == 0 {
		return conservative.Check(ctx, s, c), nil
	}
	o, got := replayRun(ctx, s, c, lowerFirst)
	if conservative.Fits(c) && s.Has(spec.Deadness) && (o.Status == property.Passed || !s.Has(spec.Execution)) {
		o = conservative.Check(ctx, s, c)
	}
	return o, got
}

func replayRun(
	ctx context.Context, s *property.Subject, c *corpus.Case, lowerFirst *spec.LowerOptions,
) (property.Outcome, []spec.Tensor) {
	if lowerFirst == nil {
		return judge.RunCase(ctx, s, c)
	}
	lowered, o := judge.LowerWith(ctx, s, c, *lowerFirst)
	if lowered == nil {
		return o, nil
	}
	got, err := judge.Execute(ctx, s, *lowered)
	return judge.Compare("the lowered graph", c, got, err), got
}
