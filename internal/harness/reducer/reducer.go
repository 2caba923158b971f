// Package reducer shrinks a failing case by edits to its own structure.
package reducer

import (
	"iter"
	"sync"
)

// reducible is a value that can list strictly simpler ones.
type reducible[C any] interface{ Smaller() iter.Seq[C] }

// Reduce returns the simplest value that it reaches from start through values
// that fail. It stops as soon as fails says to.
func Reduce[C reducible[C]](start C, fails func(C) (failed, stop bool)) C {
	return ReduceAhead(start, 1, func(c C) (func() C, bool) { return func() C { return c }, true }, fails)
}

// ReduceAhead is Reduce with the slow part run on several candidates at once. prepare
// returns that part, or false to pass a candidate over. judge sees the results in
// order, up to the first that fails, so the outcome does not depend on jobs.
func ReduceAhead[C reducible[C], R any](
	start C, jobs int, prepare func(C) (func() R, bool), judge func(R) (failed, stop bool),
) C {
	// After a success the search goes on from the same position, since the edits
	// before it have just been refused. It ends with a whole pass of refusals.
	current, resumeAt := start, 0
	for {
		improved, passedOver := false, resumeAt
		for tried := range results(current, resumeAt, jobs, prepare) {
			failed, stop := judge(tried.result)
			if failed {
				current, resumeAt, improved = tried.candidate, tried.position, true
			}
			if stop {
				return current
			}
			if failed {
				break
			}
		}
		if !improved {
			if resumeAt = 0; passedOver == 0 {
				return current
			}
		}
	}
}

type attempt[C, R any] struct {
	position  int
	candidate C
	run       func() R
	result    R
}

// results tries the values smaller than c from a position on, jobs at a time.
func results[C reducible[C], R any](c C, from, jobs int, prepare func(C) (func() R, bool)) iter.Seq[*attempt[C, R]] {
	return func(yield func(*attempt[C, R]) bool) {
		var batch []*attempt[C, R]
		flush := func() bool {
			var others sync.WaitGroup
			for _, a := range batch[1:] {
				others.Go(func() { a.result = a.run() })
			}
			batch[0].result = batch[0].run()
			others.Wait()
			for _, a := range batch {
				if !yield(a) {
					return false
				}
			}
			batch = batch[:0]
			return true
		}
		position := -1
		for candidate := range c.Smaller() {
			if position++; position < from {
				continue
			}
			if run, ok := prepare(candidate); ok {
				if batch = append(batch, &attempt[C, R]{position: position, candidate: candidate, run: run}); len(batch) >= jobs && !flush() {
					return
				}
			}
		}
		if len(batch) > 0 {
			flush()
		}
	}
}
