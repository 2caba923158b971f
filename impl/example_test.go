package impl_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleReference_Execute() {
	def := &pb.GraphDef{}
	err := prototext.Unmarshal([]byte(`
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
		node { name: "y" op: "Square" input: "x" attr { key: "T" value { type: DT_INT32 } } }
	`), def)
	if err != nil {
		log.Fatal(err)
	}

	run := spec.Run{Graph: def, Feeds: map[string]spec.Tensor{"x:0": spec.Scalar[int32](7)}, Fetches: []string{"y:0"}}
	fmt.Println(impl.Reference{}.Execute(context.Background(), run))
	// Output: [int32 49] <nil>
}
