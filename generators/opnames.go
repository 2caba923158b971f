package generators

import (
	"iter"
	"slices"
	"strings"

	"pgregory.net/rapid"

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

// OpNames generates runs of TensorFlow's ops, so long that a default search meets
// nearly all. One op of each is among those that the subject's tape runs.
func OpNames(settings Settings) *rapid.Generator[Names] {
	const length = 8
	all, taped := ops.Names(), tapedNames(settings)
	return rapid.Custom(func(t *rapid.T) Names {
		d := dice{t}
		names, first := Names{pick(d, taped...)}, d.below(len(all))
		for i := range length {
			names = append(names, all[(first+i)%len(all)])
		}
		return names
	})
}

// UnknownOpNames generates names that are close to an op's.
func UnknownOpNames(settings Settings) *rapid.Generator[Names] {
	taped := tapedNames(settings)
	return rapid.Custom(func(t *rapid.T) Names {
		d := dice{t}
		op := pick(d, taped...)
		return Names{pick(d, op+"V99", "Not"+op, strings.ToLower(op), op[:max(0, len(op)-1)], op+" ", op+":0", "", "__inference_"+op+"_1")}
	})
}

func tapedNames(settings Settings) []string {
	if len(settings.Subject.TapeOps) > 0 {
		return settings.Subject.TapeOps
	}
	return mapSlice(tapedRows(), func(row operationRow) string { return row.ops })
}
