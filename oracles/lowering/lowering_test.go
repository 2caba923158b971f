package lowering

import (
	"context"
	"slices"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/internal/oracletest"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// TensorFlow's lowering of this program starts iterations without end, but its executor
// stops them at parallel_iterations and gives the right answer.
func TestALoweredGraphThatOnlyTheModelCannotEndIsNoFinding(t *testing.T) {
	c, err := corpus.Read("testdata/stalls-once-lowered")
	if err != nil {
		t.Fatal(err)
	}
	if o := preservesResults.Check(t.Context(), oracletest.StartTensorFlow(t), c); o.Status != property.Passed {
		t.Errorf("got %+v", o)
	}
}

// renamesBadly lowers to a graph whose nodes read tensors that are not there.
type renamesBadly struct{ impl.Reference }

func (r renamesBadly) Lower(ctx context.Context, g *pb.GraphDef, opts spec.LowerOptions) (*pb.GraphDef, error) {
	lowered, err := r.Reference.Lower(ctx, g, opts)
	stray := &pb.NodeDef{Name: "stray", Op: "NoOp", Input: []string{"^missing"}}
	return &pb.GraphDef{Node: append(slices.Clip(lowered.GetNode()), stray), Library: lowered.GetLibrary()}, err
}

func TestAnIllFormedLoweringFailsWhateverNeedsIt(t *testing.T) {
	for _, p := range []*property.Property{keepsDeadness, keepsEffects, keepsNames, runsElsewhere} {
		if len(oracletest.OutcomesOn(t, renamesBadly{}, p)) == 0 {
			t.Errorf("%s finds nothing wrong", p.ID)
		}
	}
}
