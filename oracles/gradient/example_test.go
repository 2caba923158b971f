package gradient_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/gradient"
)

func Example() {
	first := gradient.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: gradient.registry-keeps-answers [gradient]
}
