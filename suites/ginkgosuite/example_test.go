package ginkgosuite_test

import (
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/suites"
	"github.com/tfconform/conform/suites/ginkgosuite"
)

// In a suite, the call is a declaration beside the others, and RunSpecs runs its specs.
func ExampleDescribe() {
	ginkgosuite.Describe("my runtime", impl.Reference{}, suites.Options{Only: []string{"deadness.*"}})

	for _, spec := range ginkgo.PreviewSpecs("conform").SpecReports {
		if spec.ContainerHierarchyTexts[0] == "my runtime" {
			fmt.Println(spec.FullText())
		}
	}
	// Output:
	// my runtime deadness.conservative
	// my runtime deadness.survives-ill-formed-graphs
}
