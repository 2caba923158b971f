package gradient_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/gradient"
	"github.com/tfconform/conform/generators/op"
	"github.com/tfconform/conform/spec"
)

// The gradient of a call is a run of one SymbolicGradient, with a fetch for each argument.
func ExamplePointOf() {
	mine := spec.Description{Differentiates: []string{"Mul"}}
	point := gradient.PointOf(op.Smooth(generators.Settings{Subject: mine}).Example(1))
	fmt.Println(point.F.Name, point.Gradient(gradient.Weights(point.Args[:1])).Fetches)
	// Output: Mul [gradient:0 gradient:1]
}
