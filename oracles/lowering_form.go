package oracles

// The properties of lowering that look at the graph without running it.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var isWellFormed = formProperty("lowering.output-is-well-formed", "lowering.6",
	"The lowered graph is valid, and its frames are well formed.",
	func(_ context.Context, _ *Subject, _, lowered *pb.GraphDef) Outcome {
		if err := checkFrames(lowered); err != nil {
			return Wrongf("ill-formed", "the lowered graph is ill-formed: %v", err).
				phrased("lowering %s gives an ill-formed graph")
		}
		nodes := nodesByName(lowered)
		for _, n := range lowered.GetNode() {
			groups := n.GetAttr()["_class"].GetList()
			if groups != nil && len(groups.S) == 0 {
				return Wrongf("colocation lost", "node %q of the lowered graph is no longer colocated with any", n.Name).
					phrased("lowering %s loses a colocation")
			}
			for _, group := range groups.GetS() {
				if peer := strings.TrimPrefix(string(group), "loc:@"); nodes[peer] == nil {
					return Wrongf("colocation dangles", "node %q of the lowered graph is colocated with %q, which is not there", n.Name, peer).
						phrased("lowering %s leaves a colocation with no node")
				}
			}
		}
		return Outcome{}
	})

var isIdempotent = formProperty("lowering.is-idempotent", "lowering.6",
	"Lowering a second time changes nothing.",
	func(ctx context.Context, s *Subject, _, once *pb.GraphDef) Outcome {
		return LowerAgain(ctx, s, once)
	})

// LowerAgain passes if s leaves a graph that it has lowered as it is.
func LowerAgain(ctx context.Context, s *Subject, once *pb.GraphDef) Outcome {
	twice, err := s.Lower(ctx, once, spec.LowerOptions{})
	if err != nil {
		return FailedWith("lowering a second time", err)
	}
	a, b := nodesByName(once), nodesByName(twice)
	if maps.EqualFunc(a, b, isSameNode) {
		return Outcome{}
	}
	o := Wrongf("changes again", "lowering a second time changes the graph").
		phrased("lowering %s twice changes the graph again")
	o.Detail = diffMessages(&pb.GraphDef{Node: once.GetNode()}, &pb.GraphDef{Node: twice.GetNode()})
	return o
}

var obeysMarks = &Property{
	ID:      "lowering.obeys-marks",
	Claim:   "Lowering rewrites the nodes that it is asked to, and leaves those that it must.",
	Clauses: []string{"lowering.1", "lowering.7"},
	Needs:   []spec.Capability{spec.Lowering},
	Drafts: drafts(program.WithSeed(program.Plain), func(v program.Seeded) (*corpus.Case, bool) {
		g := v.MarkedGraph()
		return &corpus.Case{Run: spec.Run{Graph: g}}, g.Library != nil
	}),
	Fits: func(c *corpus.Case) bool { return c.Graph != nil && c.Property != "" },
	Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
		if o := s.takesToLower(&corpus.Case{Run: spec.Run{Graph: withoutGradients(c.Graph)}}); o.Status != Passed {
			return o
		}
		for _, opts := range []spec.LowerOptions{{MarkedOnly: true}, {}} {
			lowered, err := s.Lower(ctx, c.Graph, opts)
			if err != nil {
				return s.refused("lowering", c, FailedWith("lowering", err))
			}
			if o := checkMarks(s, c.Graph, nodesByName(lowered), opts); o.Status != Passed {
				return o
			}
		}
		return Outcome{}
	},
}

// withoutGradients drops the SymbolicGradients, which need not be declared to be left alone.
func withoutGradients(g *pb.GraphDef) *pb.GraphDef {
	isGradient := func(n *pb.NodeDef) bool { return n.GetOp() == "SymbolicGradient" }
	return &pb.GraphDef{Node: slices.DeleteFunc(slices.Clone(g.GetNode()), isGradient), Library: g.GetLibrary()}
}

func checkMarks(s *Subject, g *pb.GraphDef, lowered map[string]*pb.NodeDef, opts spec.LowerOptions) Outcome {
	asked := "all nodes"
	if opts.MarkedOnly {
		asked = "marked nodes only"
	}
	for _, n := range g.GetNode() {
		if !isFunctional(n) && n.GetOp() != "SymbolicGradient" {
			continue
		}
		shouldStay := !isFunctional(n) || mustStay(n, g.GetLibrary(), opts)
		switch stays := lowered[n.GetName()].GetOp() == n.GetOp(); {
		case shouldStay && !stays:
			return Wrongf("lowers too much", "asked to lower %s, it rewrites node %q, which must stay", asked, n.GetName()).
				phrased("lowering rewrites %s that must stay")
		case !shouldStay && stays && s.lowers(n) && !MayStayACall(calleeOf(n, g.GetLibrary())):
			return Wrongf("lowers too little", "asked to lower %s, it leaves node %q", asked, n.GetName()).
				phrased("lowering leaves %s")
		}
	}
	return Outcome{}
}

// formProperty declares a property of a well-formed graph and its lowered form.
func formProperty(id, clause, claim string, check func(ctx context.Context, s *Subject, original, lowered *pb.GraphDef) Outcome) *Property {
	return &Property{
		ID: id, Claim: claim, Clauses: []string{clause}, Needs: []spec.Capability{spec.Lowering},
		Telling: ^incidental,
		Drafts: anyOf(
			draftKind{3, nil, graphDrafts(program.Plain, colocatedGraph, bareGraph)},
			draftKind{1, freeFlow, graphDrafts(program.FlowsWithCalls, colocatedGraph, bareGraph)},
		),
		Fits: func(c *corpus.Case) bool { return c.Graph != nil && c.Property != "" },
		Check: func(ctx context.Context, s *Subject, c *corpus.Case) Outcome {
			if o := s.takesToLower(c); o.Status != Passed {
				return o
			}
			lowered, err := s.Lower(ctx, c.Graph, spec.LowerOptions{})
			if err != nil {
				return s.refused("lowering", c, FailedWith("lowering", err))
			}
			return check(ctx, s, c.Graph, lowered)
		},
	}
}

func colocatedGraph(p program.Program) (*corpus.Case, bool) { return bareGraph(p.ColocatedRun()) }

func bareGraph(run spec.Run) (*corpus.Case, bool) {
	return &corpus.Case{Run: spec.Run{Graph: run.Graph}}, run.Graph.Library != nil
}

func checkFrames(def *pb.GraphDef, fetches ...string) error {
	g, err := model.NewGraph(def)
	if err != nil {
		return err
	}
	return g.CheckFrames(fetches...)
}

func nodesByName(g *pb.GraphDef) map[string]*pb.NodeDef {
	nodes := make(map[string]*pb.NodeDef, len(g.GetNode()))
	for _, n := range g.GetNode() {
		nodes[n.GetName()] = n
	}
	return nodes
}

// isSameNode overlooks how inputs are spelt, and the order and repeats of control inputs.
func isSameNode(a, b *pb.NodeDef) bool {
	inputs := func(n *pb.NodeDef) (data, controls []string) {
		for _, input := range n.GetInput() {
			if strings.HasPrefix(input, "^") {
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
	return a.GetOp() == b.GetOp() && a.GetDevice() == b.GetDevice() && slices.Equal(dataA, dataB) && slices.Equal(controlsA, controlsB) &&
		maps.EqualFunc(a.GetAttr(), b.GetAttr(), func(x, y *pb.AttrValue) bool { return proto.Equal(x, y) })
}
