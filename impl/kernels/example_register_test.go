package kernels_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// An op that TensorFlow lacks needs a signature as well as a kernel.
func ExampleRegister() {
	err := ops.Register(&pb.OpDef{
		Name:      "Echo",
		InputArg:  []*pb.OpDef_ArgDef{{Name: "text", Type: spec.String}},
		OutputArg: []*pb.OpDef_ArgDef{{Name: "echoed", Type: spec.String}},
		Attr:      []*pb.OpDef_AttrDef{{Name: "times", Type: "int", HasMinimum: true, DefaultValue: pb.IntAttr(2)}},
	})
	if err != nil {
		log.Fatal(err)
	}
	kernels.Register("Echo", func(n graph.Node) (kernels.Kernel, error) {
		times := int(n.Attr("times").GetI()) // once per node, not once per run
		return func(_ *kernels.Step, in, out []spec.Tensor) error {
			echoed := make([]string, in[0].Size())
			for i, text := range spec.Values[string](in[0]) {
				echoed[i] = strings.Repeat(text, times)
			}
			out[0] = spec.NewTensor(in[0].Shape(), echoed)
			return nil
		}, nil
	})

	fmt.Println(executor.Execute(context.Background(), spec.Run{
		Graph: &pb.GraphDef{Node: []*pb.NodeDef{
			{Name: "x", Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(spec.String)}},
			{Name: "y", Op: "Echo", Input: []string{"x"}},
		}},
		Feeds:   map[string]spec.Tensor{"x": spec.Vector("ha", "ho")},
		Fetches: []string{"y"},
	}))
	// Output: [string[2] ["haha" "hoho"]] <nil>
}
