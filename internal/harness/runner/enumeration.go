package runner

// Which member of a property's space stands at each position of a seed's stream.

import (
	"math/rand/v2"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles/property"
)

// An enumeration is the declared members of a space in one seed's order. The stream goes
// through them again and again, with other values each time.
type enumeration struct {
	space    *property.Space
	settings generators.Settings
	declared int // how many members are
	order    []int
}

// drawFor has the search draw what the settings allow.
func (s *Search) drawFor(settings generators.Settings) {
	s.drafts = s.property.Drafts(settings)
	if s.property.Space == nil {
		return
	}
	space := s.property.Space()
	order := space.Declared(settings)
	s.members = &enumeration{space: space, settings: settings, declared: len(order), order: order}
	if len(order) == 0 {
		s.members.order = []int{0} // whose check says what is not declared
	}
	random := rand.New(rand.NewPCG(s.hash("/order"), 0))
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
}

// ownAttempts is how many draws a position gives to its own member. The rest go to stand-ins,
// so that a member without a case costs the search none of its budget.
const ownAttempts = 12

func (s *Search) memberAt(position, attempt int) int {
	order := s.members.order
	if attempt < ownAttempts {
		return order[position%len(order)]
	}
	return order[s.hash("/stand-in", position, attempt)%uint64(len(order))]
}

// beginShare keeps an earlier share only if its numbers still mean the same members.
func (s *Search) beginShare() {
	if s.members == nil {
		s.Space = nil
		return
	}
	fresh := NewShare(s.members.space)
	if s.members.declared < len(fresh.fates) {
		for index := range fresh.fates {
			fresh.fates[index] = memberUndeclared
		}
		for _, index := range s.members.order[:s.members.declared] {
			fresh.fates[index] = memberUntried
		}
	}
	fresh.add(s.Space)
	s.Space = fresh
}

// A memberNote is what one draw has shown of a member.
type memberNote struct {
	index int
	fate  memberFate
}

// noteUndecided concerns the position's own member, if its first drawing is already a stand-in's.
func (s *Search) noteUndecided(position int, first drawing) []memberNote {
	if s.members == nil || first.given != nil && first.attempt < ownAttempts {
		return nil
	}
	return []memberNote{{s.memberAt(position, 0), memberUndecided}}
}

// noteChecked adds how the check of a drawing has ended.
func (s *Search) noteChecked(notes []memberNote, position int, d drawing, o property.Outcome) []memberNote {
	if s.members == nil {
		return nil
	}
	return append(notes, memberNote{s.memberAt(position, d.attempt), memberFateOf(o)})
}

func memberFateOf(o property.Outcome) memberFate {
	switch {
	case o.Status == property.Passed:
		return memberPassed
	case o.Status == property.Failed:
		return memberFailed
	case o.Status == property.Vacuous:
		return memberUndecided
	case o.IsUndeclared():
		return memberUndeclared
	}
	return memberUnanswered
}
