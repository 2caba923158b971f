package runner

// An adapter's process leaves the CPU's caches cold after each check. Cases that are drawn
// several in a row therefore cost much less than those drawn one between two checks.

import "sync"

const drawnAtOnce = 16

// drawAhead draws the next group of cases, if the shard's case i begins one. None is past end.
func (s *Search) drawAhead(i, end int) {
	if !s.subject.Supervised || i%drawnAtOnce != 0 {
		return
	}
	var group []func() drawing
	for next := i + drawnAtOnce; next < min(i+2*drawnAtOnce, end); next++ {
		position := s.options.Shard.position(next)
		draw := sync.OnceValue(func() drawing { return s.drawDecided(position, 0) })
		s.ahead.Store(position, draw) // another job may come to need it first
		group = append(group, draw)
	}
	for _, draw := range group {
		draw()
	}
}

// firstDrawing may have been drawn ahead.
func (s *Search) firstDrawing(position int) drawing {
	if draw, ok := s.ahead.LoadAndDelete(position); ok {
		return draw.(func() drawing)()
	}
	return s.drawDecided(position, 0)
}
