// Package slab lends short lists from one long one. Checking a case makes thousands,
// which would otherwise keep the allocator and the garbage collector busy.
package slab

// A Slab is ready for use as it is.
type Slab[T any] struct {
	items []T
	used  int
}

// Take returns count zero values, which are valid until Reset.
func (s *Slab[T]) Take(count int) []T {
	if s.used+count > len(s.items) {
		s.items, s.used = make([]T, max(2*len(s.items), count)), 0
	}
	s.used += count
	return s.items[s.used-count : s.used : s.used]
}

// Reset takes back all that was lent.
func (s *Slab[T]) Reset() {
	clear(s.items[:s.used])
	s.used = 0
}
