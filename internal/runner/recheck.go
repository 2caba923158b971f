package runner

import (
	"context"
	"errors"
	"slices"

	"github.com/tfconform/conform/corpus"
)

// remembered is how many of the cases before a failure may be replayed to repeat it.
const remembered = 32

// recheck reports whether a finding shows again in a fresh process. If it does so
// only after other cases, the fewest that it needs become part of it. A failure that
// does not repeat at all stays unexplained.
func (s *Search) recheck(ctx context.Context, f *Finding, original, reduced trial) bool {
	// The host has repeated a crash or hang already.
	if isSlow(f.Kind) || !s.subject.CanRestart() || ctx.Err() != nil {
		return true
	}
	var trouble error
	repeatsAfter := func(earlier []*corpus.Case) bool {
		fresh, release, err := s.subject.Fresh(ctx)
		if trouble = errors.Join(trouble, err); err != nil {
			return false
		}
		defer release()
		c := *reduced.given
		c.Earlier = earlier
		return trial{Outcome: s.property.Replay(ctx, fresh, &c)}.failsLike(reduced)
	}
	if repeatsAfter(nil) || ctx.Err() != nil {
		return true
	}
	earlier := append(s.casesBefore(original.position), original.given, reduced.given)
	if !repeatsAfter(earlier) {
		s.Reason = "a failure did not repeat in a fresh process: " + f.Summary
		if trouble != nil {
			s.Reason = "a failure could not be checked again: " + trouble.Error()
		}
		return false
	}
	for len(earlier) > 1 {
		halves := slices.Collect(slices.Chunk(earlier, (len(earlier)+1)/2))
		at := slices.IndexFunc([][]*corpus.Case{halves[1], halves[0]}, repeatsAfter)
		if at < 0 {
			break
		}
		earlier = halves[1-at]
	}
	for _, c := range earlier {
		f.Case.Earlier = append(f.Case.Earlier, &corpus.Case{
			Property: f.Case.Property, Run: c.Run, Want: c.Want, Bounds: c.Bounds, Error: c.Error, Exact: c.Exact,
			Mismatching: c.Mismatching, Messages: c.Messages,
		})
	}
	f.Summary += ", but only after earlier requests"
	return true
}

// casesBefore returns cases like those that the subject got before a position.
func (s *Search) casesBefore(position int) (cases []*corpus.Case) {
	for before := max(0, position-remembered); before < position; before++ {
		draft, _ := s.draw(before, 0)
		if c, decided := draft.Case(); decided {
			cases = append(cases, c)
		}
	}
	return cases
}
