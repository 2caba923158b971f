package executor

import (
	"context"
	"fmt"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Rerun imports a graph once and takes the steps in order. They all share its variables,
// and those with the same endpoints share a Program.
func Rerun(ctx context.Context, def *pb.GraphDef, steps []spec.Step) ([]spec.StepResult, error) {
	g, err := graph.Import(def)
	if err != nil {
		return nil, err
	}
	s := &session{graph: g, programs: map[string]*Program{}}
	results := make([]spec.StepResult, len(steps))
	for i, step := range steps {
		results[i].Values, results[i].Err = s.take(ctx, step)
	}
	return results, ctx.Err()
}

type session struct {
	graph     *graph.Graph
	programs  map[string]*Program // by their endpoints
	resources kernels.Resources
}

func (s *session) take(ctx context.Context, step spec.Step) ([]spec.Tensor, error) {
	names, values := spec.Run{Feeds: step.Feeds}.SortedFeeds()
	program, err := s.programFor(Endpoints{Feeds: names, Fetches: step.Fetches, Targets: step.Targets})
	if err != nil {
		return nil, err
	}
	return program.fetch(ctx, values, step.Fetches)
}

func (s *session) programFor(endpoints Endpoints) (*Program, error) {
	key := fmt.Sprintf("%q", endpoints)
	if program := s.programs[key]; program != nil {
		return program, nil
	}
	program, err := Prepare(s.graph, endpoints)
	if err != nil {
		return nil, err
	}
	program.resources = &s.resources
	s.programs[key] = program
	return program, nil
}
