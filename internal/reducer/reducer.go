// Package reducer shrinks a failing case by edits to its own structure.
package reducer

import "iter"

// Reducible is a value that can list strictly simpler ones.
type Reducible[C any] interface{ Smaller() iter.Seq[C] }

// Reduce returns the simplest value that it reaches from start through values
// that fail. It stops as soon as fails says to.
func Reduce[C Reducible[C]](start C, fails func(C) (failed, stop bool)) C {
	// After a success the search goes on from the same position, since the edits
	// before it have just been refused. It ends with a whole pass of refusals.
	current, resumeAt := start, 0
	for {
		position, improved := 0, false
		for candidate := range current.Smaller() {
			if position >= resumeAt {
				failed, stop := fails(candidate)
				if failed {
					current, improved = candidate, true
				}
				if stop {
					return current
				}
				if failed {
					break
				}
			}
			position++
		}
		switch {
		case improved:
			resumeAt = position
		case resumeAt > 0:
			resumeAt = 0
		default:
			return current
		}
	}
}
