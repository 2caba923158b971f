package funcruntime_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/funcruntime"
)

func Example() {
	first := funcruntime.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: runtime.run-gives-results [runtime]
}
