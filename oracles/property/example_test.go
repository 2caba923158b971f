package property_test

import (
	"fmt"

	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// An implementation that declines has not failed, but one that gives an error has.
func ExampleFailedWith() {
	declined := property.FailedWith("lowering", spec.Unsupportedf("no loops"))
	fmt.Println(declined.Status == property.Unsupported)
	fmt.Println(property.FailedWith("lowering", spec.Errorf(spec.Internal, "no frame")).Signature)
	// Output:
	// true
	// lowering fails with INTERNAL
}
