package model

// A nesting is the frames that a tensor lies in, innermost first. Nil is the root.
type nesting struct {
	name  string
	outer *nesting
}

// CheckFrames fails unless every cycle passes from a NextIteration into a Merge,
// each node's inputs share a frame, and each frame has a name, one parent and one
// LoopCond at most; or if one of the fetches lies in a frame.
func (g *Graph) CheckFrames(fetches ...string) error {
	s := newStructure()
	loopConds := map[*nesting]int{}
	for _, n := range g.nodes {
		first, err := s.inputsOf(n)
		if err != nil {
			return err
		}
		for _, e := range n.inputs {
			other, err := s.outputsOf(e.from)
			if err != nil {
				return err
			}
			if first != other {
				return illFormed(n.name, "its inputs come from different frames")
			}
		}
		frame, err := s.outputsOf(n)
		if err != nil {
			return err
		}
		if n.op == "LoopCond" && frame != nil {
			if loopConds[frame]++; loopConds[frame] > 1 {
				return illFormed(n.name, "frame %q has a second LoopCond", frame.name)
			}
		}
	}
	for _, name := range fetches {
		if e, ok := g.edge(name); ok && s.outputsIn[e.from] != nil {
			return illFormed(e.from.name, "it is fetched from inside a loop")
		}
	}
	return nil
}

type structure struct {
	frames    map[string]*nesting
	outputsIn map[*node]*nesting
	open      map[*node]bool
}

func newStructure() structure {
	return structure{map[string]*nesting{}, map[*node]*nesting{}, map[*node]bool{}}
}

// inputsOf returns the frame of n's first input that is not a back edge. It visits
// the others too, to meet any cycle.
func (s structure) inputsOf(n *node) (first *nesting, err error) {
	found := false
	for _, e := range n.inputs {
		if n.op == "Merge" && e.from.op == "NextIteration" {
			continue
		}
		frame, err := s.outputsOf(e.from)
		if err != nil {
			return nil, err
		}
		if !found {
			first, found = frame, true
		}
	}
	return first, nil
}

func (s structure) outputsOf(n *node) (*nesting, error) {
	if frame, known := s.outputsIn[n]; known {
		return frame, nil
	}
	if s.open[n] {
		return nil, illFormed(n.name, "it lies on a cycle without a back edge")
	}
	s.open[n] = true
	frame, err := s.inputsOf(n)
	switch {
	case err != nil:
		return nil, err
	case n.op == "Enter":
		name := n.frame
		if s.frames[name] == nil {
			s.frames[name] = &nesting{name, frame}
		}
		if name == "" || s.frames[name].outer != frame {
			return nil, illFormed(n.name, "frame %q has no name or two parents", name)
		}
		frame = s.frames[name]
	case (n.op == "Exit" || n.op == "NextIteration") && frame == nil:
		return nil, illFormed(n.name, "%s is outside all loops", n.op)
	case n.op == "Exit":
		frame = frame.outer
	}
	s.outputsIn[n] = frame
	return frame, nil
}

// InLoop reports whether the named node runs inside a frame.
func (g *Graph) InLoop(name string) bool {
	n := g.byName[name]
	if n == nil {
		return false
	}
	frame, _ := newStructure().inputsOf(n) // an ill-formed graph has no loop to speak of
	return frame != nil
}
