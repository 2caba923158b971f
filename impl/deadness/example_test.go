package deadness_test

import (
	"context"
	"fmt"
	"log"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleAnalyze() {
	def := &pb.GraphDef{}
	err := prototext.Unmarshal([]byte(`
		node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
		node { name: "p" op: "Placeholder" attr { key: "dtype" value { type: DT_BOOL } } }
		node { name: "s" op: "Switch" input: ["x", "p"] attr { key: "T" value { type: DT_INT32 } } }
		node { name: "y" op: "AddV2" input: ["x", "s:1"] attr { key: "T" value { type: DT_INT32 } } }
	`), def)
	if err != nil {
		log.Fatal(err)
	}
	g, err := graph.Import(def)
	if err != nil {
		log.Fatal(err)
	}
	analysis, err := deadness.Analyze(context.Background(), g)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(analysis.Mismatching())
	// Output: [y]
}
