package library_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/library"
)

func Example() {
	first := library.Properties[0]
	fmt.Println(first.ID, first.Needs)
	// Output: callframe.passes-arguments [call-frame]
}
