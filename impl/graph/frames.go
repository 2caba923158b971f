package graph

import (
	"fmt"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// A framer works out the loop structure of a Schedule.
type framer struct {
	*Schedule
	g      *Graph
	cut    []bool
	runsIn []int32 // by node: the frame of its inputs, or noVertex if left out
	byName map[string]int32
}

func (f *framer) isCut(e Endpoint) bool { return f.cut != nil && f.cut[f.g.Index(e)] }

func (f *framer) sourceFrame(e Endpoint) int32 {
	if f.isCut(e) {
		return 0
	}
	return f.frameOf[e.Node]
}

func (f *framer) describe(frame int32) string {
	if frame == 0 {
		return "outside all loops"
	}
	return fmt.Sprintf("in loop %q", f.Frames[frame].Name)
}

func (f *framer) assignFrames(order []ID) error {
	f.frameOf, f.runsIn, f.byName = make([]int32, f.g.Len()), make([]int32, f.g.Len()), map[string]int32{}
	for id := range f.runsIn {
		f.runsIn[id] = noVertex
	}
	for _, id := range order {
		if err := f.assign(f.g.Node(id)); err != nil {
			return err
		}
	}
	hasLoopCond := make([]bool, len(f.Frames))
	for _, id := range order {
		n, frame := f.g.Node(id), f.runsIn[id]
		for _, e := range n.Edges() {
			if source := f.sourceFrame(e); source != frame {
				return n.Errorf(spec.InvalidArgument, "it runs %s, but its input %q is %s",
					f.describe(frame), f.g.Node(e.Node).Name(), f.describe(source))
			}
		}
		if n.Class() == flow.LoopCond && frame != 0 {
			if hasLoopCond[frame] {
				return n.Errorf(spec.InvalidArgument, "it is the second LoopCond %s", f.describe(frame))
			}
			hasLoopCond[frame] = true
		}
	}
	return nil
}

func (f *framer) assign(n Node) error {
	var frame int32
	for _, e := range n.Edges() {
		if !f.g.isBackEdge(e.Node, n.ID) {
			frame = f.sourceFrame(e)
			break
		}
	}
	f.runsIn[n.ID], f.frameOf[n.ID] = frame, frame
	own := &f.Frames[frame]
	own.members = append(own.members, n.ID)
	switch class := n.Class(); {
	case class == flow.Enter:
		return f.enter(n, frame)
	case class != flow.Exit && class != flow.NextIteration:
	case frame == 0:
		return n.Errorf(spec.InvalidArgument, "%s is outside all loops", n.Op())
	case class == flow.Exit:
		own.Exits, f.frameOf[n.ID] = append(own.Exits, n.ID), own.Parent
	default:
		own.NextIterations = append(own.NextIterations, n.ID)
	}
	return nil
}

func (f *framer) enter(n Node, parent int32) error {
	name := n.Attr("frame_name").GetS()
	if len(name) == 0 {
		return n.Errorf(spec.InvalidArgument, "frame_name is empty")
	}
	if limit := n.Attr("parallel_iterations").GetI(); limit < 1 {
		return n.Errorf(spec.InvalidArgument, "parallel_iterations is %d; it must be at least 1", limit)
	}
	frame, exists := f.byName[string(name)]
	if !exists {
		frame = int32(len(f.Frames))
		f.Frames = append(f.Frames, Frame{Name: string(name), Parent: parent})
		f.Frames[parent].members = append(f.Frames[parent].members, int32(f.g.Len())+frame)
		f.byName[f.Frames[frame].Name] = frame
	}
	child := &f.Frames[frame]
	if child.Parent != parent {
		return n.Errorf(spec.InvalidArgument, "loop %q is entered both from %s and from %s", name, f.describe(parent), f.describe(child.Parent))
	}
	child.Enters, f.frameOf[n.ID] = append(child.Enters, n.ID), frame
	return nil
}

// groupLoops sorts the nodes with each frame as one more vertex, which depends
// on its Enters and members, and which the readers of its Exits depend on.
func (f *framer) groupLoops() error {
	nodes := int32(f.g.Len())
	sorted := make([][]int32, len(f.Frames))
	for i := range sorted {
		sorted[i] = make([]int32, 0, len(f.Frames[i].members))
	}
	onCycle := sortTopologically(int(nodes)+len(f.Frames), f.dependency, func(v int32) {
		switch {
		case v > nodes:
			parent := f.Frames[v-nodes].Parent
			sorted[parent] = append(sorted[parent], v)
		case v < nodes && f.runsIn[v] != noVertex:
			sorted[f.runsIn[v]] = append(sorted[f.runsIn[v]], v)
		}
	})
	if onCycle != noVertex {
		if onCycle >= nodes {
			onCycle = f.Frames[onCycle-nodes].Enters[0]
		}
		return spec.AtNode(f.g.Node(onCycle).Name(), spec.Unsupportedf("a loop that cannot start before it ends, as when it waits on its own Exits or two loops feed each other"))
	}
	f.flatten(sorted, 0)
	return nil
}

func (f *framer) dependency(v, i int32) (int32, bool) {
	nodes := int32(f.g.Len())
	if v >= nodes {
		frame := &f.Frames[v-nodes]
		if int(i) < len(frame.Enters) {
			return frame.Enters[i], true
		}
		if rest := int(i) - len(frame.Enters); rest < len(frame.members) {
			return frame.members[rest], true
		}
		return noVertex, false
	}
	edges := f.g.Node(v).Edges()
	if int(i) == len(edges) || f.runsIn[v] == noVertex {
		return noVertex, false
	}
	switch source := edges[i].Node; {
	case f.isCut(edges[i]) || f.g.isBackEdge(source, v):
		return noVertex, true
	case f.g.nodes[source].class == flow.Exit:
		return nodes + f.runsIn[source], true
	default:
		return source, true
	}
}

func (f *framer) flatten(sorted [][]int32, frame int32) {
	for _, v := range sorted[frame] {
		if child := v - int32(f.g.Len()); child > 0 {
			f.Steps = append(f.Steps, flow.Step{Kind: flow.Begin, ID: child})
			f.flatten(sorted, child)
			f.Steps = append(f.Steps, flow.Step{Kind: flow.End, ID: child})
		} else {
			f.Steps = append(f.Steps, flow.Step{Kind: flow.Visit, ID: v})
		}
	}
}
