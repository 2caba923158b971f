package execution_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/execution"
)

func Example() {
	first := execution.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: execution.arithmetic [execution]
}
