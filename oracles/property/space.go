package property

import (
	"fmt"
	"sync"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/uniform"
	"github.com/tfconform/conform/internal/families/space"
)

// A Space is a finite set of structures, numbered from 0, that a search takes one by one.
type Space struct {
	// Of names the members, in the plural.
	Of   string
	Size int
	// Edition changes whenever a number comes to mean another member.
	Edition string
	// Declared lists the members that are not known to lie outside the settings.
	Declared func(generators.Settings) []int
	// Member draws what a member leaves open, such as its values.
	Member func(index int, settings generators.Settings) *rapid.Generator[Draft]
}

// Enumerating gives p the members of a space as its cases, and returns p. The space is built when it is first needed.
func Enumerating[C reducible[C]](
	build func() space.Space[C], toCase func(C) (*corpus.Case, bool), p *Property,
) *Property {
	p.Space = sync.OnceValue(func() *Space {
		s := build()
		return &Space{
			Of:       s.Of,
			Size:     s.Size,
			Edition:  fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprint(s.Size, s.Axes))),
			Declared: s.Declared,
			Member: func(index int, settings generators.Settings) *rapid.Generator[Draft] {
				return rapid.Map(s.Member(index, settings), func(value C) Draft { return draft[C]{value, toCase} })
			},
		}
	})
	p.Drafts = func(settings generators.Settings) *rapid.Generator[Draft] {
		declared := sync.OnceValue(func() []int { return p.Space().Declared(settings) })
		return rapid.Custom(func(t *rapid.T) Draft {
			index := 0 // which the subject declines, if it declares no member
			if members := declared(); len(members) > 0 {
				index = members[uniform.Below(t, len(members))]
			}
			return p.Space().Member(index, settings).Draw(t, "member")
		})
	}
	return p
}
