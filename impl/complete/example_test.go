package complete_test

import (
	"fmt"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/complete"
	"github.com/tfconform/conform/spec"
)

func ExampleReference() {
	_, plain := any(impl.Reference{}).(spec.DistributedRuntime)
	_, whole := any(complete.Reference{}).(spec.DistributedRuntime)
	fmt.Println(plain, whole)
	// Output: false true
}
