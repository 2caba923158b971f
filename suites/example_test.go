package suites_test

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/suites"
)

// report stands in for suites.Test, which needs a *testing.T.
func report(implementation any, opts suites.Options) {
	checks, err := suites.Checks(implementation, opts)
	if err != nil {
		panic(err)
	}
	for _, check := range checks {
		fmt.Println(check.ID, check.Run(context.Background()))
	}
}

// ifLowerer rewrites If, and no other op. It has no executor.
type ifLowerer struct{}

func (ifLowerer) Describe() spec.Description {
	return spec.Description{Name: "if-lowerer", Lowers: []string{"If", "StatelessIf"}}
}

func (ifLowerer) Lower(ctx context.Context, g *pb.GraphDef, _ spec.LowerOptions) (*pb.GraphDef, error) {
	g = proto.CloneOf(g)
	lists := [][]*pb.NodeDef{g.Node}
	for _, f := range g.GetLibrary().GetFunction() {
		lists = append(lists, f.NodeDef)
	}
	for _, n := range slices.Concat(lists...) {
		if n.Attr != nil {
			n.Attr[spec.LowerUsingSwitchMerge] = pb.BoolAttr(n.Op == "If" || n.Op == "StatelessIf")
		}
	}
	return lowering.Lower(ctx, g, spec.LowerOptions{MarkedOnly: true})
}

// A lowering is tested alone: the model runs what it gives.
func Example_lowering() {
	report(ifLowerer{}, suites.Options{Cases: 100, Only: []string{"lowering.preserves-results", "lowering.keeps-*"}})
	// Output:
	// lowering.preserves-results <nil>
	// lowering.keeps-deadness <nil>
	// lowering.keeps-effects <nil>
	// lowering.keeps-names <nil>
}

// alarmist flags every node.
type alarmist struct{}

func (alarmist) MayMismatch(_ context.Context, g *pb.GraphDef) (names []string, _ error) {
	for _, n := range g.Node {
		if n.Op != "Merge" {
			names = append(names, n.Name)
		}
	}
	return names, nil
}

// An analysis is tested alone too. This one is sound, but a floor on precision
// shows that it is of no use.
func Example_analysis() {
	opts := suites.Options{Cases: 100, Only: []string{"deadness.conservative"}}
	report(alarmist{}, opts)
	opts.MinPrecision = 0.5
	report(alarmist{}, opts)
	// Output:
	// deadness.conservative <nil>
	// deadness.conservative deadness.conservative fails, with seed 1. precision is 0.0000, below the floor of 0.5
}
