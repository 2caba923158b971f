package op

import (
	"iter"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/ops"
)

// Names are some names of ops.
type Names []string

// Smaller lists each name alone.
func (n Names) Smaller() iter.Seq[Names] {
	if len(n) == 1 {
		n = nil
	}
	return slices.Chunk(n, 1)
}

// KnownNames generates runs of TensorFlow's ops, so long that a default search meets
// nearly all. One op of each is among those that the subject's tape runs.
func KnownNames(settings steering.Settings) *rapid.Generator[Names] {
	const length = 8
	all, taped := ops.Names(), tapedNames(settings)
	return rapid.Custom(func(t *rapid.T) Names {
		d := dice.New(t)
		names, first := Names{dice.Pick(d, taped...)}, d.Below(len(all))
		for i := range length {
			names = append(names, all[(first+i)%len(all)])
		}
		return names
	})
}

// UnknownNames generates names that are close to an op's.
func UnknownNames(settings steering.Settings) *rapid.Generator[Names] {
	taped := tapedNames(settings)
	return rapid.Custom(func(t *rapid.T) Names {
		d := dice.New(t)
		op := dice.Pick(d, taped...)
		return Names{dice.Pick(d, op+"V99", "Not"+op, strings.ToLower(op), op[:max(0, len(op)-1)], op+" ", op+":0", "", "__inference_"+op+"_1")}
	})
}

func tapedNames(settings steering.Settings) []string {
	if len(settings.Subject.TapeOps) > 0 {
		return settings.Subject.TapeOps
	}
	return lists.Map(tapedRows(), func(row operationRow) string { return row.Name })
}
