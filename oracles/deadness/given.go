package deadness

import (
	"errors"
	"fmt"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
)

// MismatchesIn runs every node on the model with these feeds, and returns the case
// for deadness.conservative that names the nodes which got a live and a dead input.
func MismatchesIn(run spec.Run) (*corpus.Case, error) {
	const mostNodes = 5000 // each iteration of the model has a slot for every node
	c := &corpus.Case{Run: spec.Run{Graph: run.Graph, Feeds: run.Feeds}, Mismatching: []string{}}
	if c.Nodes() > mostNodes {
		return nil, fmt.Errorf("the model runs no graph of more than %d nodes", mostNodes)
	}
	if err := answers.CheckFrames(run.Graph); err != nil {
		return nil, err
	}
	g, _ := model.NewGraph(run.Graph) // CheckFrames has made it too
	trace, err := g.Run(run.Feeds, nil, g.NodeNames(), model.Options{MostFirings: answers.FlowFirings + 2*c.Nodes()})
	if err != nil {
		return nil, fmt.Errorf("on the model: %w", err)
	}
	// However floats round, this is a run that an implementation may make.
	if trace.Inexact = false; !trace.IsDecided() {
		return nil, errors.New("what is live hangs on the schedule")
	}
	c.Mismatching = append(c.Mismatching, trace.Mismatched...)
	return c, nil
}
