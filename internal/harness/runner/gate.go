package runner

// Whether a failure is old is settled by what the same case did before, wherever that is known.

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/oracles"
)

// A standing says what a failing case did before.
type standing uint8

const (
	isUnrecorded standing = iota // so it is judged by its likeness to the accepted faults
	isOld                        // it failed in the same way
	isNew                        // it did not, whatever it resembles
)

// withStanding asks the previous build about a failure, or else the record.
func (s *Search) withStanding(ctx context.Context, t trial) trial {
	if t.Status == oracles.Failed || t.Status == oracles.Passed && s.Record != nil && !s.options.Adaptive {
		t.fingerprint = t.given.Fingerprint()
	}
	switch {
	case t.Status != oracles.Failed:
	case s.options.Previous != nil:
		t.standing = s.askPrevious(ctx, t)
	default:
		t.standing = s.options.Ledger.standingOf(s.property, t)
	}
	return t
}

func (s *Search) askPrevious(ctx context.Context, t trial) standing {
	ctx, _ = retry.WithLog(ctx) // its crashes are not the subject's
	before := s.property.Replay(ctx, s.options.Previous, t.given)
	if before.Kind != t.Kind || !(trial{Outcome: before}).failsLike(t) {
		return isNew
	}
	if t.Kind != oracles.Wrong || before.Message() == t.Message() {
		return isOld
	}
	// Another wrong value is another fault, unless the old one gives a new value each time.
	again := s.property.Replay(ctx, s.options.Previous, t.given)
	if again.Message() != before.Message() {
		return isOld
	}
	return isNew
}

func (l *Ledger) standingOf(p *oracles.Property, t trial) standing {
	record := l.recordOf(p)
	if record == nil {
		return isUnrecorded
	}
	switch before := record.failureOf(t.fingerprint); {
	case record.Passed[t.fingerprint]:
		return isNew
	case before == "" || !l.showing.hasAll(record.Faults):
		return isUnrecorded
	case isSameKind(before, t.Kind):
		return isOld
	}
	return isNew
}

func (l *Ledger) hasPassed(p *oracles.Property, c *corpus.Case) bool {
	record := l.recordOf(p)
	return record != nil && record.Passed[c.Fingerprint()]
}

// isSameKind grants that what eats memory without end may die or time out, whichever comes first.
func isSameKind(a, b oracles.Kind) bool { return a == b || isSlow(a) && isSlow(b) }

func (l *Ledger) recordOf(p *oracles.Property) *Record {
	if l == nil {
		return nil
	}
	return l.records[p.ID]
}

// Guard serves a search whose own cases are not on record. It checks recorded cases that look
// like an accepted fault and passed all the same, and so shows if that fault has grown.
func (s *Search) Guard(ctx context.Context) {
	record := s.options.Ledger.recordOf(s.property)
	if record == nil || record.Seed == s.options.Seed && !s.options.Adaptive || !s.Applies() {
		return
	}
	guards := s.guardsOf(ctx, record)
	s.step(ctx, new(int), len(guards), func(int) int { return roundSize }, func(ctx context.Context, i int) trial {
		t := s.checkDrawing(ctx, guards[i])
		t.isGuard, t.discarded = true, 0
		return t
	})
}

const mostGuards = 100 // of one fault

func (s *Search) guardsOf(ctx context.Context, record *Record) (guards []drawing) {
	// So many positions in a row off the record mean other generators, or another declaration.
	const mostMisses = 50
	recorded := &Search{Result: Result{ID: s.ID}, options: Options{Seed: record.Seed}, drafts: s.drafts}
	wanting, counts := s.options.Ledger.known(s.property), map[*Finding]int{}
	for position, misses := 0, 0; position < record.Cases && misses < mostMisses && ctx.Err() == nil; position++ {
		wanting = slices.DeleteFunc(wanting, func(f *Finding) bool { return counts[f] >= mostGuards })
		if len(wanting) == 0 {
			break
		}
		d, fingerprint := recorded.drawRecorded(position, record)
		if d.given == nil {
			misses++
			continue
		}
		misses = 0
		if alike := s.lookingLike(d.given, wanting); record.Passed[fingerprint] && len(alike) > 0 {
			guards = append(guards, d)
			for _, f := range alike {
				counts[f]++
			}
		}
	}
	return guards
}

// drawRecorded returns the case at a position that a record has, if it is among the first draws.
func (s *Search) drawRecorded(position int, record *Record) (drawing, string) {
	const mostAttempts = 20
	d := s.drawDecided(position, 0)
	for ; d.given != nil && d.attempt < mostAttempts; d = s.drawDecided(position, d.attempt+1) {
		if fingerprint := d.given.Fingerprint(); record.has(fingerprint) {
			return d, fingerprint
		}
	}
	return drawing{}, ""
}

// lookingLike returns the faults that might excuse a failure of c.
func (s *Search) lookingLike(c *corpus.Case, faults []*Finding) []*Finding {
	shows := s.property.Shows(c)
	return slices.DeleteFunc(slices.Clone(faults), func(f *Finding) bool {
		return f.Cause != c.Cause && f.Wording == "" || !shows(f.Features)
	})
}
