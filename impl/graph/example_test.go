package graph_test

import (
	"fmt"
	"log"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleImport() {
	def := &pb.GraphDef{}
	err := prototext.Unmarshal([]byte(`
		node { name: "y" op: "Neg" input: "x" attr { key: "T" value { type: DT_INT32 } } }
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
	`), def)
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.Import(def)
	if err != nil {
		log.Fatal(err)
	}
	for _, id := range g.Order() {
		n := g.Node(id)
		fmt.Println(n.Name(), n.Op(), n.OutputTypes())
	}

	def.Node[0].Input[0] = "z"
	_, err = graph.Import(def)
	fmt.Println(spec.CodeOf(err))
	// Output:
	// x Placeholder [DT_INT32]
	// y Neg [DT_INT32]
	// INVALID_ARGUMENT
}
