package program_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/spec"
)

// A reducer takes simpler programs for as long as they fail. Here, all do.
func ExampleProgram_Smaller() {
	mine := spec.Description{Ops: []string{"AddV2"}, DTypes: []spec.DType{spec.Int32}}
	p := program.Plain(generators.Settings{Subject: mine}).Example(1)
	for reduced := true; reduced; {
		reduced = false
		for p = range p.Smaller() {
			reduced = true
			break
		}
	}
	fmt.Println(len(p.Steps), "steps and", len(p.Results), "result")
	// Output: 0 steps and 1 result
}
