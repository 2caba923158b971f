package deadness

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

// DeadEdges runs a case on the model. It returns the tensors ("node:port") and
// control outputs ("^node") of the graph's own nodes that are dead in every
// iteration, or when the node named mismatching gets a live and a dead input. The
// feeds are the case's, unless it takes others to show that mismatch.
func DeadEdges(c *corpus.Case, mismatching string) (dead map[string]bool, feeds map[string]spec.Tensor) {
	g, err := model.NewGraph(c.Graph)
	if err != nil {
		return nil, c.Feeds
	}
	targets := c.Targets
	if len(c.Fetches)+len(targets) == 0 {
		targets = g.NodeNames()
	}
	shows := func(feeds map[string]spec.Tensor) bool {
		dead = map[string]bool{}
		watch := &model.Watch{Dead: dead, AtMismatch: map[string][]string{}}
		trace, _ := g.Run(feeds, c.Fetches, targets, model.Options{MostFirings: answers.GeneratedFirings, Watch: watch}) // it is valid up to any error
		maps.DeleteFunc(dead, func(_ string, isDead bool) bool { return !isDead })
		for _, input := range watch.AtMismatch[mismatching] {
			dead[input] = true
		}
		return slices.Contains(trace.Mismatched, mismatching)
	}
	if shows(c.Feeds) || !slices.Contains(c.Mismatching, mismatching) || len(c.Feeds) > mostFeedsTried {
		return dead, c.Feeds
	}
	for feeds := range valuations(c.Run) {
		if shows(feeds) {
			return dead, feeds
		}
	}
	shows(c.Feeds)
	return dead, c.Feeds
}

// Witness returns feeds under which the named node gets a live and a dead input,
// or the case's own if the model finds none.
func Witness(c *corpus.Case, name string) map[string]spec.Tensor {
	g, err := model.NewGraph(c.Graph)
	if err != nil || len(c.Feeds) > mostFeedsTried {
		return c.Feeds
	}
	for feeds := range valuations(c.Run) {
		trace, err := g.Run(feeds, nil, g.NodeNames(), model.Options{MostFirings: answers.FlowFirings})
		if err == nil && trace.IsDecided() && slices.Contains(trace.Mismatched, name) {
			return maps.Clone(feeds)
		}
	}
	return c.Feeds
}
