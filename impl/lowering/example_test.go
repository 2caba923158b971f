package lowering_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleLower() {
	def := &pb.GraphDef{}
	err := prototext.Unmarshal([]byte(`
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
		node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
		node { name: "y" op: "StatelessIf" input: ["p", "x"]
		  attr { key: "Tcond" value { type: DT_BOOL } }
		  attr { key: "Tin" value { list { type: DT_INT32 } } }
		  attr { key: "Tout" value { list { type: DT_INT32 } } }
		  attr { key: "then_branch" value { func { name: "f" } } }
		  attr { key: "else_branch" value { func { name: "f" } } } }
		library { function {
		  signature { name: "f" input_arg { name: "a" type: DT_INT32 } output_arg { name: "r" type: DT_INT32 } }
		  ret { key: "r" value: "a" } } }
	`), def)
	if err != nil {
		log.Fatal(err)
	}
	lowered, err := lowering.Lower(context.Background(), def, spec.LowerOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, op := range []string{"StatelessIf", "Switch", "Merge"} {
		fmt.Println(op, slices.ContainsFunc(lowered.Node, func(n *pb.NodeDef) bool { return n.Op == op }))
	}
	// Output:
	// StatelessIf false
	// Switch true
	// Merge true
}
