package graph

import (
	"fmt"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// A Schedule lists nodes so that each follows its inputs, back edges aside, and
// the nodes of each loop lie together between a Begin and an End. One sweep over
// a loop's steps is one iteration. An Enter comes before its loop's Begin, and
// an Exit before the End.
type Schedule struct {
	Steps  []flow.Step
	Frames []Frame // the first is the root

	frameOf []int32 // by node: where its outputs arrive; nil if there is no loop
}

// A Frame is one loop, or the root.
type Frame struct {
	Name                          string
	Parent                        int32
	Enters, Exits, NextIterations []ID

	members []int32 // nodes that run in the frame, then as Len()+id its child frames
}

// FrameOf returns the frame in which a node's outputs arrive; 0 is the root.
func (s *Schedule) FrameOf(id ID) int32 {
	if s.frameOf == nil {
		return 0
	}
	return s.frameOf[id]
}

// Schedule orders all nodes, and checks that their frames are well formed.
func (g *Graph) Schedule() (*Schedule, error) { return g.schedule(g.order, nil) }

// ScheduleFor is Schedule for roots and their ancestors alone. Edges from an
// endpoint that is marked in cut, by Index, are not followed; cut may be nil.
func (g *Graph) ScheduleFor(roots []ID, cut []bool) (*Schedule, error) {
	kept, count := make([]bool, g.Len()), 0
	for pending := append(make([]ID, 0, 32), roots...); len(pending) > 0; {
		id := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; kept[id] {
			continue
		}
		kept[id] = true
		count++
		for _, e := range g.Node(id).Edges() {
			if !kept[e.Node] && (cut == nil || !cut[g.Index(e)]) {
				pending = append(pending, e.Node)
			}
		}
	}
	order := make([]ID, 0, count)
	for _, id := range g.order {
		if kept[id] {
			order = append(order, id)
		}
	}
	return g.schedule(order, cut)
}

// ScheduleCall is Schedule for the nodes that a call runs.
func (b *Body) ScheduleCall() (*Schedule, error) {
	roots := b.Effects()
	for _, result := range b.Results {
		roots = append(roots, result.Node)
	}
	s, err := b.ScheduleFor(roots, nil)
	for i := 0; err == nil && i < len(b.Results); i++ {
		err = s.CheckOutermost(b.Node(b.Results[i].Node))
	}
	if err != nil {
		return nil, fmt.Errorf("function %q: %w", b.Name, err)
	}
	return s, nil
}

// CheckOutermost fails if n gives its outputs inside a loop, where they have no
// single value to fetch or return.
func (s *Schedule) CheckOutermost(n Node) error {
	if frame := s.FrameOf(n.ID); frame != 0 {
		return n.Errorf(spec.InvalidArgument, "its value is wanted outside loop %q, but passes through no Exit", s.Frames[frame].Name)
	}
	return nil
}

func (g *Graph) schedule(order []ID, cut []bool) (*Schedule, error) {
	s := &Schedule{Frames: make([]Frame, 1), Steps: make([]flow.Step, 0, len(order))}
	if !g.Has(flow.Enter) && !g.Has(flow.Exit) && !g.Has(flow.NextIteration) {
		for _, id := range order {
			s.Steps = append(s.Steps, flow.Step{Kind: flow.Visit, ID: id})
		}
		return s, nil
	}
	f := &framer{Schedule: s, g: g, cut: cut}
	if err := f.assignFrames(order); err != nil {
		return nil, err
	}
	if err := f.groupLoops(); err != nil {
		return nil, err
	}
	return s, nil
}
