// Package lists makes new lists from old ones, which it never changes.
package lists

import "iter"

// Map returns f of each element.
func Map[From, To any](list []From, f func(From) To) []To {
	mapped := make([]To, len(list))
	for i, element := range list {
		mapped[i] = f(element)
	}
	return mapped
}

// MapSeq yields f of each value.
func MapSeq[From, To any](values iter.Seq[From], f func(From) To) iter.Seq[To] {
	return func(yield func(To) bool) {
		for value := range values {
			if !yield(f(value)) {
				return
			}
		}
	}
}

// Without returns a copy of list that lacks element i.
func Without[E any](list []E, i int) []E { return append(list[:i:i], list[i+1:]...) }

// With returns a copy of list whose element i is v.
func With[E any](list []E, i int, v E) []E { return append(append(list[:i:i], v), list[i+1:]...) }

// Times returns the results of so many calls of draw.
func Times[E any](count int, draw func() E) []E {
	return Map(make([]E, count), func(E) E { return draw() })
}
