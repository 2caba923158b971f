package function_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/function"
)

// The two functions of a pair differ in one thing, which is named.
func ExampleDifferent() {
	pair, changes := function.Different(generators.Settings{}).Example(1).Pair()
	fmt.Println(function.Identical(pair[0], pair[1]), len(changes))
	// Output: false 1
}
