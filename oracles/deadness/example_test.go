package deadness_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/deadness"
)

func Example() {
	first := deadness.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: deadness.conservative [deadness]
}
