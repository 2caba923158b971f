package lowering_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/lowering"
)

func Example() {
	first := lowering.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: lowering.preserves-results [lowering]
}
