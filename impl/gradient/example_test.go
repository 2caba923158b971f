package gradient_test

import (
	"fmt"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// One rule gives both the registry's function, which recomputes the output, and
// what a tape must keep.
func Example() {
	create, _ := gradient.Default.Lookup("Exp")
	def, _ := create(pb.Attrs{"T": pb.TypeAttr(spec.Float32)})
	fmt.Print(function.DebugString(def))
	fmt.Printf("inputs %v, outputs %v\n", gradient.UnusedInputs("Exp"), gradient.UnusedOutputs("Exp"))
	// Output:
	// ExpGradient(x0:float, dy0:float) -> (dx0:float) {
	//   forward = Exp[T=float](x0)
	//   Mul_0 = Mul[T=float](dy0, forward:y:0)
	//   return dx0 = Mul_0:z:0
	// }
	// inputs all unused, outputs all used
}
