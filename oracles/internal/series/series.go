// Package series answers several runs of one graph.
package series

import (
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/rerun"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Case answers each variation by its first candidate that has one right answer, and leaves out one
// without any. It returns false unless there are two runs, of which the last must succeed.
func Case(s rerun.Series) (*corpus.Case, bool) {
	if !isSound(s.Base) {
		return nil, false
	}
	var cases []*corpus.Case
	for _, v := range s.Variations {
		for run := range v.Candidates(s.Base) {
			if c, ok := answer(s, run); ok {
				cases = append(cases, c)
				break
			}
		}
	}
	for len(cases) > 0 && cases[len(cases)-1].Error != spec.OK {
		cases = cases[:len(cases)-1]
	}
	if len(cases) < 2 {
		return nil, false
	}
	var runs []spec.Run
	for _, c := range cases {
		runs = append(runs, c.Run)
		c.Graph = nil
	}
	last := cases[len(cases)-1]
	last.Graph, last.Prior = s.GraphFor(runs), cases[:len(cases)-1]
	return last, true
}

// isSound rules out the ill-formed graphs that reducing may give, and those that can tell whether
// they have run before. The model leaves any other read of an earlier run's state unanswered.
func isSound(base spec.Run) bool {
	for n := range subgraph.EveryNode(base.Graph) {
		if slices.Contains([]string{"VarIsInitializedOp", "IsVariableInitialized"}, n.GetOp()) {
			return false
		}
	}
	return answers.CheckFrames(base.Graph, base.Fetches...) == nil && !subgraph.HasStrayBackEdge(base.Graph)
}

func answer(s rerun.Series, run spec.Run) (*corpus.Case, bool) {
	if s.Reshapes(run) && !fitsEveryWay(run) {
		return nil, false
	}
	if c, ok := answers.GraphCase(run); ok {
		return c, keepsLoopShapes(run)
	}
	if surelyFails(run) {
		return &corpus.Case{Run: run, Error: spec.InvalidArgument}, true
	}
	return nil, false
}

func fitsEveryWay(run spec.Run) bool {
	g, err := model.NewGraph(run.Graph)
	if err != nil {
		return false
	}
	defer g.Release()
	return g.FitsEveryWay(run.Feeds, answers.FlowFirings)
}

// keepsLoopShapes reports whether a run honours the promise that a While makes by having no output_shapes.
func keepsLoopShapes(run spec.Run) bool {
	promises := func(n *pb.NodeDef) bool {
		return (n.GetOp() == "While" || n.GetOp() == "StatelessWhile") && n.Attr["output_shapes"] == nil
	}
	nodes := slices.Collect(subgraph.EveryNode(run.Graph))
	if !slices.ContainsFunc(nodes, promises) {
		return true
	}
	trace, _ := answers.RunModel(run, model.Options{MostFirings: answers.FlowFirings}) // it has been answered
	return !trace.Met.ShapeChangingLoop
}
