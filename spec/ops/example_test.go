package ops_test

import (
	"fmt"

	"github.com/tfconform/conform/spec/ops"
)

func ExampleLookup() {
	matMul := ops.Lookup("MatMul")
	fmt.Println(len(matMul.Def.InputArg), "inputs")
	fmt.Println("transpose_a is", matMul.Value(nil, "transpose_a").GetB(), "by default")
	fmt.Println(ops.IsHarmless("MatMul"), ops.IsHarmless("WriteFile"))
	// Output:
	// 2 inputs
	// transpose_a is false by default
	// true false
}
