package model

import (
	"strconv"

	"github.com/tfconform/conform/spec"
)

// A Watch notes where the graph's own nodes were dead. It names edges as "node:port"
// and "^node".
type Watch struct {
	// Dead tells of each edge whether it was dead every time.
	Dead map[string]bool
	// AtMismatch gives the inputs that were dead when a node first mismatched.
	AtMismatch map[string][]string
}

func (e edge) String() string {
	if e.port == spec.ControlPort {
		return "^" + e.from.name
	}
	return e.from.name + ":" + strconv.Itoa(e.port)
}

func (r *runner) watchFiring(f firing) {
	note := func(e edge, t token) {
		_, isFed := r.feed(e)
		wasDead, fired := r.Watch.Dead[e.String()]
		r.Watch.Dead[e.String()] = t.dead && !isFed && (wasDead || !fired)
	}
	note(edge{f.node, spec.ControlPort}, f.control)
	for port, t := range f.outputs {
		note(edge{f.node, port}, t)
	}
}

func (w *Watch) mismatch(n *node, in []token) {
	for i, t := range in {
		if t.dead {
			w.AtMismatch[n.name] = append(w.AtMismatch[n.name], n.inputs[i].String())
		}
	}
}
