package wrong

// These count the trips of a While, for Trips.

// StridesMissInclusiveBound takes <= and >= for < and >, unless the counter moves by 1.
func StridesMissInclusiveBound(l *loop) (int, bool) {
	h, ok := l.onlyHeader()
	h.inclusive = false
	return h.trips(), ok && h.stride > 1
}

// DescentRoundsDown loses the last trip of a falling counter whose step does not divide its range.
func DescentRoundsDown(l *loop) (int, bool) {
	h, ok := l.onlyHeader()
	return h.distance / h.stride, ok && h.descends && !h.inclusive && h.distance > 0
}

// RotatedLoopRunsOnce tests a rising counter after the body, behind a guard that only sees a start at the bound.
func RotatedLoopRunsOnce(l *loop) (int, bool) {
	h, ok := l.onlyHeader()
	return 1, ok && !h.descends && h.distance < 0
}

// longestUnrolled is the most trips for which a loop is written out in full.
const longestUnrolled = 32

// UnrollingIgnoresBreak writes out a short loop that rises to a constant, and drops the rest of its condition.
func UnrollingIgnoresBreak(l *loop) (int, bool) {
	if len(l.headers) != 1 || l.otherExits == 0 {
		return 0, false
	}
	h := l.headers[0]
	return h.trips(), !h.descends && h.bound < 0 && h.trips() <= longestUnrolled
}

// UnrollingLosesRemainder runs a long loop four trips at a time, and forgets those that are left.
func UnrollingLosesRemainder(l *loop) (int, bool) {
	h, ok := l.onlyHeader()
	return h.trips() / 4 * 4, ok && h.trips() > longestUnrolled
}

// MaximumIterationsIsIgnored takes tf.function's first two variables for mere bookkeeping, if there is another header.
func MaximumIterationsIsIgnored(l *loop) (int, bool) {
	if len(l.headers) != 2 || l.otherExits > 0 {
		return 0, false
	}
	for i, h := range l.headers {
		if h.counter == 0 && h.bound == 1 {
			return l.headers[1-i].trips(), true
		}
	}
	return 0, false
}
