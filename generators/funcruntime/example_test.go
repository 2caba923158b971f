package funcruntime_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/funcruntime"
)

// A focus chooses the calls. Every script first instantiates a function.
func ExampleFocus_Scripts() {
	focus := funcruntime.Focus{Functions: []string{"Scale"}, Actions: []funcruntime.Action{funcruntime.Running}}
	script := focus.Scripts(generators.Settings{}).Example(1).Script()
	fmt.Println(script.Calls[0].GetInstantiate().GetFunction().GetName(), script.Calls[1].GetRun() != nil)
	// Output: Scale true
}
