package lowering

import (
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var isWellFormed = formProperty("lowering.output-is-well-formed", "lowering.6", repro.ChecksLoweredFrames,
	"The lowered graph is valid, and its frames are well formed.",
	func(_ context.Context, _ *property.Subject, _, lowered *pb.GraphDef) property.Outcome {
		if err := answers.CheckFrames(lowered); err != nil {
			return judge.IllFormed(err)
		}
		nodes := subgraph.NodesByName(lowered)
		for _, n := range lowered.GetNode() {
			groups := n.GetAttr()["_class"].GetList()
			if groups != nil && len(groups.S) == 0 {
				return property.Wrongf("colocation lost",
					"node %q of the lowered graph is no longer colocated with any", n.Name).
					Phrased("lowering %s loses a colocation")
			}
			for _, group := range groups.GetS() {
				if peer := strings.TrimPrefix(string(group), "loc:@"); nodes[peer] == nil {
					return property.Wrongf("colocation dangles",
						"node %q of the lowered graph is colocated with %q, which is not there", n.Name, peer).
						Phrased("lowering %s leaves a colocation with no node")
				}
			}
		}
		return property.Outcome{}
	})

var isIdempotent = formProperty("lowering.is-idempotent", "lowering.6", repro.LowersTwice,
	"Lowering a second time changes nothing.",
	func(ctx context.Context, s *property.Subject, _, once *pb.GraphDef) property.Outcome {
		return LowerAgain(ctx, s, once)
	})

// LowerAgain passes if s leaves a graph that it has lowered as it is.
func LowerAgain(ctx context.Context, s *property.Subject, once *pb.GraphDef) property.Outcome {
	twice, err := s.Lower(ctx, once, spec.LowerOptions{})
	if err != nil {
		return property.FailedWith("lowering a second time", err)
	}
	a, b := subgraph.NodesByName(once), subgraph.NodesByName(twice)
	if maps.EqualFunc(a, b, isSameNode) {
		return property.Outcome{}
	}
	o := property.Wrongf("changes again", "lowering a second time changes the graph").
		Phrased("lowering %s twice changes the graph again")
	o.Detail = judge.DiffMessages(&pb.GraphDef{Node: once.GetNode()}, &pb.GraphDef{Node: twice.GetNode()})
	return o
}

var obeysMarks = &property.Property{
	ID:      "lowering.obeys-marks",
	Claim:   "Lowering rewrites the nodes that it is asked to, and leaves those that it must.",
	Clauses: []string{"lowering.1", "lowering.7"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts: property.Drafts(program.WithSeed(program.Plain), func(v program.Seeded) (*corpus.Case, bool) {
		g := v.MarkedGraph()
		return &corpus.Case{Run: spec.Run{Graph: g}}, g.Library != nil
	}),
	Fits: func(c *corpus.Case) bool { return c.Graph != nil && c.Property != "" },
	Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
		plain := &corpus.Case{Run: spec.Run{Graph: withoutGradients(c.Graph)}}
		if o := judge.TakesToLower(s, plain); o.Status != property.Passed {
			return o
		}
		for _, opts := range []spec.LowerOptions{{MarkedOnly: true}, {}} {
			lowered, err := s.Lower(ctx, c.Graph, opts)
			if err != nil {
				return judge.Refused(s, "lowering", c, property.FailedWith("lowering", err))
			}
			if o := checkMarks(s, c.Graph, subgraph.NodesByName(lowered), opts); o.Status != property.Passed {
				return o
			}
		}
		return property.Outcome{}
	},

	Reproducer: repro.ChecksWhatStays,
}

// withoutGradients drops the SymbolicGradients, which need not be declared to be left alone.
func withoutGradients(g *pb.GraphDef) *pb.GraphDef {
	isGradient := func(n *pb.NodeDef) bool { return n.GetOp() == "SymbolicGradient" }
	return &pb.GraphDef{Node: slices.DeleteFunc(slices.Clone(g.GetNode()), isGradient), Library: g.GetLibrary()}
}

func checkMarks(
	s *property.Subject, g *pb.GraphDef, lowered map[string]*pb.NodeDef, opts spec.LowerOptions,
) property.Outcome {
	asked := "all nodes"
	if opts.MarkedOnly {
		asked = "marked nodes only"
	}
	for _, n := range g.GetNode() {
		if !feature.IsFunctional(n) && n.GetOp() != "SymbolicGradient" {
			continue
		}
		shouldStay := !feature.IsFunctional(n) || judge.MustStay(n, g.GetLibrary(), opts)
		switch stays := lowered[n.GetName()].GetOp() == n.GetOp(); {
		case shouldStay && !stays:
			return property.Wrongf(fail.LowersTooMuch, "asked to lower %s, it rewrites node %q, which must stay", asked,
				n.GetName()).
				Phrased("lowering rewrites %s that must stay")
		case !shouldStay && stays && judge.Lowers(s, n) && !judge.MayStayACall(judge.CalleeOf(n, g.GetLibrary())):
			return property.Wrongf(fail.LeavesNode, "asked to lower %s, it leaves node %q", asked, n.GetName()).
				Phrased("lowering leaves %s")
		}
	}
	return property.Outcome{}
}

// formProperty declares a property of a well-formed graph and its lowered form.
func formProperty(
	id, clause string, reproducer repro.Kind, claim string,
	check func(ctx context.Context, s *property.Subject, original, lowered *pb.GraphDef) property.Outcome,
) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{clause}, Needs: []spec.Capability{spec.Lowering},
		Drafts: judge.AnyOf(
			judge.Weighted(3, nil, property.Drafts(program.Plain, colocatedGraph)),
			judge.Weighted(1, feature.FreeFlow,
				property.Drafts(program.FlowsWithCalls, colocatedGraph)),
		),
		FromRun: bareGraph,
		Fits:    func(c *corpus.Case) bool { return c.Graph != nil && c.Property != "" },
		Check: func(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
			if o := judge.TakesToLower(s, c); o.Status != property.Passed {
				return o
			}
			lowered, err := s.Lower(ctx, c.Graph, spec.LowerOptions{})
			if err != nil {
				return judge.Refused(s, "lowering", c, property.FailedWith("lowering", err))
			}
			return check(ctx, s, c.Graph, lowered)
		},

		Reproducer: reproducer,
	}
}

func colocatedGraph(p program.Program) (*corpus.Case, bool) { return bareGraph(p.ColocatedRun()) }

func bareGraph(run spec.Run) (*corpus.Case, bool) {
	return &corpus.Case{Run: spec.Run{Graph: run.Graph}}, run.Graph.Library != nil
}

// isSameNode overlooks how inputs are spelt, and the order and repeats of control inputs.
func isSameNode(a, b *pb.NodeDef) bool {
	inputs := func(n *pb.NodeDef) (data, controls []string) {
		for _, input := range n.GetInput() {
			if subgraph.IsControl(input) {
				controls = append(controls, input)
			} else {
				data = append(data, strings.TrimSuffix(input, ":0"))
			}
		}
		slices.Sort(controls)
		return data, slices.Compact(controls)
	}
	if a == b {
		return true
	}
	dataA, controlsA := inputs(a)
	dataB, controlsB := inputs(b)
	return a.GetOp() == b.GetOp() && a.GetDevice() == b.GetDevice() && slices.Equal(dataA, dataB) &&
		slices.Equal(controlsA, controlsB) &&
		maps.EqualFunc(a.GetAttr(), b.GetAttr(), func(x, y *pb.AttrValue) bool { return proto.Equal(x, y) })
}

// MayStayACall reports whether lowering is free to leave the calls of f.
func MayStayACall(f *pb.FunctionDef) bool { return judge.MayStayACall(f) }
