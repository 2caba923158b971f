package model

import (
	"sync"

	"github.com/tfconform/conform/internal/core/slab"
	"github.com/tfconform/conform/spec"
)

// An arena lends a run its memory. The truth about one graph takes dozens of runs,
// which would otherwise spend most of their time in the garbage collector.
type arena struct {
	tokens  slab.Slab[token]
	inboxes slab.Slab[inbox]
	firings slab.Slab[firing]
	args    slab.Slab[spec.Tensor]
	marks   slab.Slab[bool]
	values  slab.Slab[value]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) release() {
	a.tokens.Reset()
	a.inboxes.Reset()
	a.firings.Reset()
	a.args.Reset()
	a.marks.Reset()
	a.values.Reset()
	arenas.Put(a)
}

// A store lends a graph its memory, since most graphs are run only once.
type store struct {
	nodes   slab.Slab[node]
	dtypes  slab.Slab[spec.DType]
	edges   slab.Slab[edge]
	readers slab.Slab[reader]
}

var stores = sync.Pool{New: func() any { return new(store) }}

// Release ends the use of g, so that its memory can serve another graph. It may be left out.
func (g *Graph) Release() {
	s := g.store
	*g = Graph{}
	s.nodes.Reset()
	s.dtypes.Reset()
	s.edges.Reset()
	s.readers.Reset()
	stores.Put(s)
}
