package oracles

import "github.com/tfconform/conform/spec"

// CanMutate reports whether the model can answer some variations of a run.
func CanMutate(run spec.Run) bool {
	mutations := matchesModel.Mutations([]spec.Run{run})
	for seed := range 100 {
		if _, decided := mutations.Example(seed).Case(); decided {
			return true
		}
	}
	return false
}
