package generators_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/spec"
)

// Programs keep to what an implementation declares, and one seed gives one program.
func ExamplePrograms() {
	mine := spec.Description{Ops: []string{"AddV2", "Identity"}, DTypes: []spec.DType{spec.Int32}}
	programs := generators.Programs(generators.Settings{Subject: mine})
	seen := map[string]bool{}
	for seed := range 100 {
		for _, n := range programs.Example(seed).Run().Graph.Node {
			seen[n.Op] = true
		}
	}
	fmt.Println(slices.Sorted(maps.Keys(seen)))
	// Output: [AddV2 Const Identity Placeholder]
}
