package dataset_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/dataset"
)

func Example() {
	first := dataset.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: dataset.short-circuit-is-sound [short-circuit]
}
