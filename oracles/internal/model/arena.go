package model

import (
	"sync"

	"github.com/tfconform/conform/spec"
)

// An arena lends a run its memory. The truth about one graph takes dozens of runs,
// which would otherwise spend most of their time in the garbage collector.
type arena struct {
	tokens  slab[token]
	inboxes slab[inbox]
	firings slab[firing]
	args    slab[spec.Tensor]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (a *arena) release() {
	a.tokens.reset()
	a.inboxes.reset()
	a.firings.reset()
	a.args.reset()
	arenas.Put(a)
}

type slab[T any] struct {
	items []T
	used  int
}

// take returns count zero values, which are valid until reset.
func (s *slab[T]) take(count int) []T {
	if s.used+count > len(s.items) {
		s.items, s.used = make([]T, max(2*len(s.items), count, 256)), 0
	}
	s.used += count
	return s.items[s.used-count : s.used : s.used]
}

func (s *slab[T]) reset() {
	clear(s.items[:s.used])
	s.used = 0
}
