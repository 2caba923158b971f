package judge

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/uniform"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/property"
)

// LooseCase makes a case that holds only messages.
func LooseCase(l function.Loose) (*corpus.Case, bool) {
	return &corpus.Case{Messages: []proto.Message{l.Message}}, true
}

// NoSavedCase is the Fits of a property whose findings another one replays.
func NoSavedCase(*corpus.Case) bool { return false }

// Holds is the Fits of a property whose cases are so many messages of one type.
func Holds[M proto.Message](count int) func(*corpus.Case) bool {
	return func(c *corpus.Case) bool { return len(corpus.MessagesOf[M](c)) == count }
}

// AnyOf draws from one of several kinds of draft, of those whose needs are declared.
func AnyOf(kinds ...DraftKind) func(generators.Settings) *rapid.Generator[property.Draft] {
	return func(settings generators.Settings) *rapid.Generator[property.Draft] {
		var choices []*rapid.Generator[property.Draft]
		for _, kind := range kinds {
			if settings.Takes(kind.needs...) {
				choices = append(choices,
					slices.Repeat([]*rapid.Generator[property.Draft]{kind.drafts(settings)}, kind.weight)...)
			}
		}
		return uniform.Evenly(choices)
	}
}

// A DraftKind is one of the choices of AnyOf.
type DraftKind struct {
	weight int
	needs  []string // ops and features
	drafts func(generators.Settings) *rapid.Generator[property.Draft]
}

// Weighted makes a kind that is drawn in proportion to its weight, if its ops and features are declared.
func Weighted(weight int, needs []string, drafts func(generators.Settings) *rapid.Generator[property.Draft]) DraftKind {
	return DraftKind{weight, needs, drafts}
}
