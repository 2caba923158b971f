package function_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/function"
)

func Example() {
	first := function.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: function.equality-is-equivalence [equality]
}
