package runner

import "sync"

// roundSize is the most cases that are checked before their results are taken in.
const roundSize = 250

// roundAt gives the size of the round at a position of the stream. The first are
// short, so that a search soon goes around a fault that shows in many cases.
func roundAt(position int) int { return min(max(position/2, 16), roundSize) }

// A roundControl lets one case end its round early.
type roundControl int

const (
	goOn roundControl = iota
	endAfter
	endBefore
)

// runRound runs up to count cases on so many goroutines. It returns the results
// up to the lowest case that ended the round, whichever finished first.
func runRound[R any](count, jobs int, run func(i int) (R, roundControl)) []R {
	results := make([]R, count)
	var mutex sync.Mutex
	next, end := 0, count
	work := func() {
		mutex.Lock()
		for next < end {
			i := next
			next++
			mutex.Unlock()
			result, control := run(i)
			mutex.Lock()
			switch results[i] = result; control {
			case endAfter:
				end = min(end, i+1)
			case endBefore:
				end = min(end, i)
			}
		}
		mutex.Unlock()
	}
	var helpers sync.WaitGroup
	for range min(jobs, count) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return results[:end]
}
