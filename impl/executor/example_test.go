package executor_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A graph is prepared once and run many times. The side of a Switch that is not taken is dead.
func ExamplePrepare() {
	def := &pb.GraphDef{}
	err := prototext.Unmarshal([]byte(`
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
		node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
		node { name: "s" op: "Switch" input: ["x", "p"] attr { key: "T" value { type: DT_INT32 } } }
		node { name: "y" op: "Neg" input: "s:1" attr { key: "T" value { type: DT_INT32 } } }
	`), def)
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.Import(def)
	if err != nil {
		log.Fatal(err)
	}
	program, err := executor.Prepare(g, executor.Endpoints{Feeds: []string{"x", "p"}, Fetches: []string{"y"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range []bool{true, false} {
		fmt.Println(program.Run(context.Background(), spec.Scalar[int32](7), spec.Scalar(p)))
	}
	// Output:
	// [int32 -7] <nil>
	// [dead] <nil>
}
