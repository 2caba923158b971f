package series

// Which failures of a run no implementation may optimize away.

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// surelyFails reports whether a run must fail with InvalidArgument, and is right in all else. What
// fails is an Assert that the run waits for, or an op whose own result is fetched.
func surelyFails(run spec.Run) bool {
	needed := run
	needed.Graph = withoutUnneededNodes(run.Graph)
	trace, err := answers.RunModel(needed, model.Options{MostFirings: answers.FlowFirings})
	if spec.CodeOf(err) != spec.InvalidArgument || !trace.IsDecided() {
		return false
	}
	disarmed := run
	disarmed.Graph = withoutAsserts(run.Graph)
	if succeeds(disarmed) {
		return true
	}
	return slices.ContainsFunc(run.Fetches, func(fetch string) bool { return succeeds(stoppingBefore(run, fetch)) })
}

func succeeds(run spec.Run) bool {
	c, ok := answers.GraphCase(run)
	return ok && c.Error == spec.OK && keepsLoopShapes(run)
}

// withoutUnneededNodes keeps of each function what its results and control returns depend on.
func withoutUnneededNodes(g *pb.GraphDef) *pb.GraphDef {
	g = proto.CloneOf(g)
	for _, f := range g.GetLibrary().GetFunction() {
		body, isNeeded := subgraph.Body(f), map[*pb.NodeDef]bool{}
		pending := body.Returned()
		for _, name := range f.ControlRet {
			pending = append(pending, "^"+name)
		}
		for ; len(pending) > 0; pending = pending[1:] {
			if n := body.Source(pending[0]); !isNeeded[n] {
				isNeeded[n], pending = true, append(pending, n.GetInput()...)
			}
		}
		f.NodeDef = slices.DeleteFunc(f.NodeDef, func(n *pb.NodeDef) bool { return !isNeeded[n] })
	}
	return g
}

// withoutAsserts has an op that does nothing with the same operands in the place of each Assert.
func withoutAsserts(g *pb.GraphDef) *pb.GraphDef {
	g = proto.CloneOf(g)
	for n := range subgraph.EveryNode(g) {
		if n.Op == "Assert" {
			dtypes := slices.Insert(n.Attr["T"].GetList().GetType(), 0, spec.Bool)
			n.Op, n.Attr = "IdentityN", pb.Attrs{"T": pb.TypesAttr(dtypes...)}
		}
	}
	return g
}

// stoppingBefore asks for the inputs of a fetch's node in its place, if that is a primitive op.
func stoppingBefore(run spec.Run, fetch string) spec.Run {
	n := subgraph.Top(run.Graph).Source(fetch)
	if n == nil || feature.IsFunctional(n) {
		return run
	}
	others := slices.DeleteFunc(slices.Clone(run.Fetches), func(name string) bool { return name == fetch })
	run.Fetches = slices.Concat(others, subgraph.DataInputs(n))
	run.Targets = slices.Clone(run.Targets)
	for _, input := range subgraph.ControlInputs(n) {
		run.Targets = append(run.Targets, subgraph.NodeOf(input))
	}
	return run
}
