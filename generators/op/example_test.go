package op_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/op"
	"github.com/tfconform/conform/spec"
)

// A script of one call renders as a graph with that op.
func ExampleStateless() {
	mine := spec.Description{Ops: []string{"Neg"}, DTypes: []spec.DType{spec.Int32}}
	nodes := op.Stateless(generators.Settings{Subject: mine}).Example(1).Run().Graph.Node
	last := nodes[len(nodes)-1]
	fmt.Println(last.Op, last.Attr["T"].GetType())
	// Output: Neg DT_INT32
}
