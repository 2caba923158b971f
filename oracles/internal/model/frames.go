package model

import "slices"

func (r *runner) newIteration(f *frame) *iteration {
	at := &iteration{frame: f, number: len(f.iterations), inboxes: r.inboxes.Take(len(r.nodes))}
	f.iterations = append(f.iterations, at)
	for _, constant := range f.constants {
		r.send(constant, at)
	}
	return at
}

// route sends a firing to the iteration where it belongs.
func (r *runner) route(f firing, at *iteration) error {
	n, own := f.node, at.frame
	switch {
	case n.op == "Enter":
		r.enter(f, at)
	case n.op != "Exit" && n.op != "NextIteration":
		r.send(f, at)
	case at == r.root:
		return illFormed(n.name, "%s is outside all loops", n.op)
	case n.op == "Exit" && f.control.dead:
		at.deadExits = append(at.deadExits, f)
	case n.op == "Exit":
		r.exit(f, own)
	case !f.control.dead:
		if at.number+1 == len(own.iterations) {
			r.newIteration(own)
		}
		r.send(f, own.iterations[at.number+1])
	}
	return nil
}

func (r *runner) exit(f firing, from *frame) {
	if slices.Contains(from.exited, f.node) {
		r.Racy = true // its readers may see either token
		return
	}
	from.exited = append(from.exited, f.node)
	r.Met.ZeroTripLoop = r.Met.ZeroTripLoop || !f.control.dead && len(from.iterations) == 1
	r.send(f, from.parent)
}

func (r *runner) enter(f firing, at *iteration) {
	name := f.node.frame
	child := at.children[name]
	if child == nil {
		child = &frame{parent: at}
		for _, n := range r.nodes {
			if n.op == "Enter" && r.needed[n.id] && n.frame == name {
				child.waitingFor++
			}
		}
		if at.children == nil {
			at.children = map[string]*frame{}
		}
		at.children[name], r.frames = child, append(r.frames, child)
		r.newIteration(child)
	}
	child.waitingFor--
	if !f.node.Attr("is_constant").GetB() {
		r.send(f, child.iterations[0])
		return
	}
	child.constants = append(child.constants, f)
	for _, each := range child.iterations {
		r.send(f, each)
	}
}

// finishAFrame is called when nothing is ready. It ends one frame that has all its
// Enters and no unfinished frame inside, and reports whether there was one.
func (r *runner) finishAFrame() bool {
	for i, f := range slices.Backward(r.frames) {
		inside := func(other *frame) bool { return other.parent.frame == f }
		if f.waitingFor > 0 || slices.ContainsFunc(r.frames[i+1:], inside) {
			continue
		}
		r.frames = slices.Delete(r.frames, i, i+1)
		for _, exit := range f.iterations[len(f.iterations)-1].deadExits {
			r.exit(exit, f)
		}
		return true
	}
	return false
}

// pilesUpFrames reports whether more loops lack an Enter than are just being entered. The
// iterations around them never finish, so a limit on those would end the run.
func (r *runner) pilesUpFrames() bool {
	const many = 32
	return len(slices.DeleteFunc(slices.Clone(r.frames), func(f *frame) bool { return f.waitingFor == 0 })) > many
}
