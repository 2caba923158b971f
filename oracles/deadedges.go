package oracles

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

// DeadEdges runs a case on the model. It returns the tensors ("node:port") and
// control outputs ("^node") of the graph's own nodes that are dead in every
// iteration, and the feeds under which they are. Those are the case's, unless
// it takes others to give the node named mismatching a live and a dead input.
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
		trace, _ := g.Run(feeds, c.Fetches, targets, model.Options{MostFirings: generatedFirings, Dead: dead}) // it is valid up to any error
		maps.DeleteFunc(dead, func(_ string, isDead bool) bool { return !isDead })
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
