package check

// The properties of lowering and deadness analysis that need no run. The reference's
// import stands in for the oracles' model, which is slow and knows no reference types.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/flow"
	loweringoracle "github.com/tfconform/conform/oracles/lowering"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const (
	wellFormed = "lowering.output-is-well-formed"
	keepsNames = "lowering.keeps-names"
	obeysMarks = "lowering.obeys-marks"
	idempotent = "lowering.is-idempotent"
	survives   = "deadness.survives-ill-formed-graphs"
)

// A test is one way to try the implementation on a case.
type test func(context.Context, *corpus.Case) property.Outcome

// checkLowering reports whether the implementation lowers src to a valid graph.
func (c *checker) checkLowering(src *source) (lowers bool) {
	if src.lowerable.Len() == 0 || !c.offers(spec.Lowering) || !c.goesOn(wellFormed) || !c.goesOn(preservesResults) {
		return false
	}
	whole := &corpus.Case{Run: spec.Run{Graph: src.lowerable.def}}
	outcomes := c.tryLowering(c.ctx, src.lowerable)
	if o := outcomes[preservesResults]; o.Kind == fail.Error && c.isRefusedWithoutCalls(src.lowerable) {
		c.skip("lowering", "", c.subject.Name+" does not take the graph: "+o.Summary)
		return false
	}
	for _, id := range []string{preservesResults, wellFormed, keepsNames, obeysMarks, idempotent} {
		if o, tried := outcomes[id]; tried && c.goesOn(id) {
			c.recordReduced(id, whole, o, func(ctx context.Context, smaller *corpus.Case) property.Outcome {
				g, err := importGraph(smaller.Graph)
				if err != nil {
					return property.Outcome{Status: property.Vacuous}
				}
				return c.tryLowering(ctx, g)[id] // where it is not tried, it does not fail
			})
		}
	}
	o, tried := outcomes[wellFormed]
	return tried && o.Status == property.Passed
}

// tryLowering returns the outcome of each property whose premise holds.
func (c *checker) tryLowering(ctx context.Context, g imported) map[string]property.Outcome {
	def, err := c.subject.Lower(ctx, g.def, spec.LowerOptions{})
	if err != nil {
		// That is the property which reports it, given a case with an answer.
		o := property.FailedWith("lowering", err)
		o.Shown = &corpus.Case{Run: spec.Run{Graph: g.def}, Want: []spec.Tensor{}}
		return map[string]property.Outcome{preservesResults: o}
	}
	lowered := g
	if !slices.Equal(def.GetNode(), g.def.Node) || def.GetLibrary() != g.def.Library {
		lowered, err = importGraph(def)
	}
	if err == nil && checkFrames(g.Graph) == nil {
		err = checkFrames(lowered.Graph)
	}
	if errors.Is(err, spec.ErrLimit) || errors.Is(err, spec.ErrUnsupported) {
		o := property.FailedWith("", fmt.Errorf("the lowered graph: %w", err))
		return map[string]property.Outcome{wellFormed: o}
	} else if err != nil {
		o := property.Wrongf(fail.IllFormed, "the lowered graph is ill-formed: %v", err)
		return map[string]property.Outcome{wellFormed: o}
	}
	return map[string]property.Outcome{
		wellFormed: {}, keepsNames: compareNames(g, lowered), obeysMarks: c.compareLowered(g, lowered),
		idempotent: loweringoracle.LowerAgain(ctx, c.subject, def),
	}
}

func compareNames(original, lowered imported) property.Outcome {
	// Nothing is fetched from a function that is written as a graph.
	isBody := slices.ContainsFunc(original.def.Node, func(n *pb.NodeDef) bool { return n.Op == "_Arg" || n.Op == "_Retval" })
	for id := range graph.ID(original.Len()) {
		n := original.Node(id)
		kept, err := lowered.Find(n.Name())
		if err != nil {
			return property.Wrongf("name lost", "the lowered graph has no node %q", n.Name())
		}
		if got, want := kept.OutputTypes(), n.OutputTypes(); !isBody && !slices.Equal(got[:min(len(got), len(want))], want) {
			return property.Wrongf("outputs changed", "node %q gives %v once lowered, want %v", n.Name(), got, want)
		}
	}
	return property.Outcome{}
}

// compareLowered requires that the implementation rewrites the nodes that the reference does.
func (c *checker) compareLowered(original, lowered imported) property.Outcome {
	rewritten, err := lowering.Rewritten(c.ctx, original.Graph, spec.LowerOptions{})
	if err != nil {
		return property.Outcome{Status: property.Vacuous, Summary: err.Error()}
	}
	for id, mustGo := range rewritten {
		n := original.Node(graph.ID(id))
		if !n.Class().IsFunctional() {
			continue
		}
		kept, err := lowered.Find(n.Name())
		switch stays := err == nil && kept.Op() == n.Op(); {
		case !mustGo && !stays:
			return property.Wrongf(fail.LowersTooMuch, "lowering rewrites node %q, which must stay", n.Name())
		case mustGo && stays && !mayStay(original, n) && (len(c.subject.Lowers) == 0 || slices.Contains(c.subject.Lowers, declaredOp(n))):
			return property.Wrongf(fail.LeavesNode, "lowering leaves node %q", n.Name())
		}
	}
	return property.Outcome{}
}

func mayStay(g imported, n graph.Node) bool {
	return n.Class() >= flow.PartitionedCall && loweringoracle.MayStayACall(g.Library.Find(n.Callees()[0].GetName()).Def)
}

// declaredOp returns n's op as a Description names it.
func declaredOp(n graph.Node) string {
	if n.Class() == flow.DirectCall {
		return spec.DirectCall
	}
	return n.Op()
}

// isRefusedWithoutCalls tells a stricter import from a fault of lowering, by a graph
// with the same names and nothing to lower.
func (c *checker) isRefusedWithoutCalls(g imported) bool {
	plain := &pb.GraphDef{Node: slices.Clone(g.def.Node), Library: g.def.Library, Versions: g.def.Versions}
	for id, def := range plain.Node {
		if g.Node(graph.ID(id)).Class().IsFunctional() {
			plain.Node[id] = shallowCopy(def)
			plain.Node[id].Attr = pb.Attrs{"_XlaMustCompile": pb.BoolAttr(true)}
			maps.Copy(plain.Node[id].Attr, def.Attr)
		}
	}
	_, err := c.subject.Lower(c.ctx, plain, spec.LowerOptions{})
	return err != nil
}

// checkAnalysis asks for the deadness of the whole graph. Only runs can tell whether
// the answer is sound.
func (c *checker) checkAnalysis(src *source) {
	analyse := func(ctx context.Context, whole *corpus.Case) property.Outcome {
		_, err := c.subject.MayMismatch(ctx, whole.Graph)
		if err == nil {
			return property.Outcome{}
		}
		o := property.FailedWith("deadness analysis", err)
		if o.Kind == fail.Error { // it may refuse
			o.Status = property.Unsupported
		}
		return o
	}
	if whole := (&corpus.Case{Run: spec.Run{Graph: src.framed.def}}); src.framed.Len() > 0 && c.offers(spec.Deadness) && c.goesOn(survives) {
		c.recordReduced(survives, whole, analyse(c.ctx, whole), analyse)
	}
}
