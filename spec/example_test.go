package spec_test

import (
	"fmt"

	"github.com/tfconform/conform/spec"
)

func ExampleTensor() {
	matrix := spec.NewTensor([]int{2, 2}, []int32{1, 2, 3, 4})
	fmt.Println(matrix.Shape(), spec.Values[int32](matrix))

	back, err := spec.TensorFromProto(matrix.Proto())
	fmt.Println(back.Equal(matrix), err)
	// Output:
	// [2 2] [1 2 3 4]
	// true <nil>
}

// Properties compare the codes of errors, never their words.
func ExampleErrorf() {
	err := spec.AtNode("loop/if", spec.Errorf(spec.NotFound, "the library lacks function %q", "step"))
	fmt.Println(spec.CodeOf(err))
	// Output: NOT_FOUND
}
