package limits_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleLimit_Set() {
	defer limits.Nodes.Set(limits.Nodes.Get()) //nolint:errcheck // it was the limit before
	def := &pb.GraphDef{Node: []*pb.NodeDef{{Name: "a", Op: "NoOp"}, {Name: "b", Op: "NoOp"}}}

	if err := limits.Nodes.Set(1); err != nil {
		log.Panic(err)
	}
	_, err := graph.Import(def)
	fmt.Println(errors.Is(err, spec.ErrLimit))
	// Output: true
}
