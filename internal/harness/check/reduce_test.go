package check

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// faulty runs a copy of each graph that its faults have edited.
type faulty []func(*pb.GraphDef)

func (faults faulty) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	run.Graph = proto.CloneOf(run.Graph)
	for _, fault := range faults {
		fault(run.Graph)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // a fault may make an edited loop endless
	defer cancel()
	return impl.Reference{}.Execute(ctx, run)
}

// misreadsInBodies is a fault that inlining takes away.
func misreadsInBodies(op, as string) func(*pb.GraphDef) {
	return func(g *pb.GraphDef) { g.Library = editNodes(g, on(op, func(n *pb.NodeDef) { n.Op = as })).Library }
}

// keepsMovedVariables leaves the loop variable a as it is where it should take another's value.
func keepsMovedVariables(g *pb.GraphDef) {
	if body := subgraph.Functions(g.Library)["body"]; body != nil {
		if body.Ret["ra"] == "b" || body.Ret["ra"] == "i" {
			body.Ret["ra"] = "a"
		}
	}
}

// returnsAnotherArgument gives the vector v where f should hand a scalar back.
func returnsAnotherArgument(g *pb.GraphDef) {
	if f := subgraph.Functions(g.Library)["f"]; f != nil && f.Ret["r"] == "a" {
		f.Ret["r"] = "v"
	}
}

func squaresForwardedIntegers(g *pb.GraphDef) {
	for _, n := range g.Node {
		if n.Op == "Identity" && n.Attr["T"].GetType() == spec.Int32 {
			n.Op = "Square"
		}
	}
}

// misreadsAfter is a fault of an op whose first operand comes from a certain other.
func misreadsAfter(source, op, as string) func(*pb.GraphDef) {
	return func(g *pb.GraphDef) {
		opOf := map[string]string{}
		for _, n := range g.Node {
			opOf[n.Name] = n.Op
		}
		for _, n := range g.Node {
			if n.Op == op && opOf[subgraph.NodeOf(n.Input[0])] == source {
				n.Op = as
			}
		}
	}
}

func TestReducingKeepsToTheFaultThatTheGraphMet(t *testing.T) {
	const constants = "zero = Const value=0\nx = Const value=5\nk = Const value=3\np = Const value=true\n"
	for name, test := range map[string]struct {
		graph       string
		met, unseen func(*pb.GraphDef)
	}{
		"new wiring in a loop": {`
			w = While zero x k T=[int32,int32,int32] cond=cond body=body
			y = Identity w:1
			def cond i:int32 a:int32 b:int32 -> go:bool=less:z:0
			one = Const value=1
			less = Less i one:output:0
			def body i:int32 a:int32 b:int32 -> ri:int32=next:z:0 ra:int32=most:z:0 rb:int32=b
			one = Const value=1
			next = AddV2 i one:output:0
			most = Maximum a b`,
			misreadsInBodies("Maximum", "Minimum"), keepsMovedVariables},
		"the ops of lowering": {`
			y = If p x k Tcond=bool Tin=[int32,int32] Tout=[int32] then_branch=f else_branch=f
			def f a:int32 b:int32 -> r:int32=sub:z:0
			sub = Sub a b`,
			misreadsInBodies("Sub", "AddV2"), squaresForwardedIntegers},
		"a shape that was right": {`
			v = Pack x k
			y = f x k v
			def f a:int32 b:int32 v:int32 -> r:int32=sub:z:0
			sub = Sub a b`,
			misreadsInBodies("Sub", "AddV2"), returnsAnotherArgument},
		"a tensor that was right": {`
			n = Neg x
			size = Abs n
			y = Sub size k`,
			misreadsAfter("Abs", "Sub", "AddV2"), misreadsAfter("Placeholder", "Abs", "Square")},
	} {
		t.Run(name, func(t *testing.T) {
			g := graphtext.Parse(constants + test.graph)
			if finding := checked(t, faulty{test.unseen}, g).tally(matchesModel).Finding; finding != nil {
				t.Fatalf("the graph itself meets the second fault: %s", finding.Show())
			}
			finding := checked(t, faulty{test.met, test.unseen}, g).tally(matchesModel).Finding
			if finding == nil {
				t.Fatal("nothing is found")
			}
			o, _ := oracles.Replay(t.Context(), property.NewSubject(faulty{test.met}, 0), finding.Case, nil)
			if o.Status != property.Failed {
				t.Errorf("the finding no longer shows the first fault: %s", finding.Show())
			}
		})
	}
}

func TestALargeGraphIsReducedInFewChecksAndGetsACause(t *testing.T) {
	const half = 10_000
	g := graphtext.Parse("x = Placeholder\nk = Const value=1\n" + chain("a", "x", "k", "", half) +
		"sub = Sub a10000 k\n" + chain("b", "sub", "k", "", half))
	finding := checked(t, variant{executes: on("Sub", swapInputs)}, g).tally(matchesModel).Finding
	if finding == nil {
		t.Fatal("nothing is found")
	}
	if finding.Nodes > 3 || finding.Checks == 0 || finding.Checks > 100 {
		t.Errorf("%d checks leave %d nodes", finding.Checks, finding.Nodes)
	}
	want := []triage.Cause{{Symptom: fail.WrongValue, Stage: fail.Execution, Site: "Sub"}}
	if !slices.Equal(finding.Causes, want) || !strings.Contains(finding.Title, "Sub") {
		t.Errorf("%q has the causes %v, want %v", finding.Title, finding.Causes, want)
	}
}
