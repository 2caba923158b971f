// Package space describes finite sets of cases, which are enumerated and not drawn.
package space

import (
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/steering"
)

// A Space numbers some structures from 0.
type Space[C any] struct {
	// Of names the members, in the plural.
	Of   string
	Size int
	// Axes prints as all that the numbering depends on.
	Axes any
	// Needs names ops and features without which no case of a member can be sent. It may leave some out.
	Needs func(index int) []string
	// Member draws what a member leaves open. Each of its cases has the member's whole structure.
	Member func(index int, settings steering.Settings) *rapid.Generator[C]
}

// Declared lists the members whose needs the settings meet.
func (s Space[C]) Declared(settings steering.Settings) []int {
	members := make([]int, 0, s.Size)
	takesAll := len(settings.Subject.Ops)+len(settings.Subject.Lacks) == 0
	for index := range s.Size {
		if takesAll || settings.Takes(s.Needs(index)...) {
			members = append(members, index)
		}
	}
	return members
}

// Digits read an index as one choice after another.
type Digits int

// Next takes one of the choices.
func Next[E any](digits *Digits, choices []E) E {
	choice := choices[int(*digits)%len(choices)]
	*digits /= Digits(len(choices))
	return choice
}
