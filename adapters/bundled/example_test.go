package bundled_test

import (
	"fmt"

	"github.com/tfconform/conform/adapters/bundled"
)

// After Install, Command gives the arguments for adapters.Start.
func ExampleLookup() {
	adapter, ok := bundled.Lookup("tfjs")
	fmt.Println(adapter.Summary, ok)
	// Output: TensorFlow.js 4.22.0 on its CPU backend true
}
