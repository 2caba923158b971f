package model

import (
	"strconv"

	"github.com/tfconform/conform/spec"
)

// noteDead keeps Options.Dead up to date with one firing.
func (r *runner) noteDead(f firing) {
	note := func(name string, e edge, t token) {
		_, isFed := r.feed(e)
		wasDead, fired := r.Dead[name]
		r.Dead[name] = t.dead && !isFed && (wasDead || !fired)
	}
	note("^"+f.node.name, edge{f.node, spec.ControlPort}, f.control)
	for port, t := range f.outputs {
		note(f.node.name+":"+strconv.Itoa(port), edge{f.node, port}, t)
	}
}
