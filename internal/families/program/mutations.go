package program

import (
	"maps"
	"slices"
	"strconv"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Mutations draws variations of runs that were not generated. No change alters a
// dtype or a static shape, so a graph that was well formed stays so.
func Mutations(sources []spec.Run) *rapid.Generator[Graph] {
	return rapid.Custom(func(t *rapid.T) Graph {
		d := dice.New(t)
		g := Graph{Run: dice.Pick(d, sources...)}
		if nodes := g.Graph.GetNode(); len(nodes) > 0 && (len(g.Fetches) == 0 || d.OneIn(2)) {
			g.Fetches, g.Targets = []string{dice.Pick(d, nodes...).GetName() + ":0"}, nil
		}
		g = g.withNodes(subgraph.Ancestors(g.Graph, slices.Concat(g.Fetches, g.Targets)...).Node)
		g.Graph = proto.CloneOf(g.Graph)
		for _, name := range slices.Sorted(maps.Keys(g.Feeds)) {
			if feed := g.Feeds[name]; d.OneIn(2) {
				g.Feeds[name] = smallValues(d, feed)
			}
		}
		for range d.Below(4) {
			scope := &g.Graph.Node
			if functions := g.Graph.GetLibrary().GetFunction(); len(functions) > 0 && !d.OneIn(3) {
				scope = &dice.Pick(d, functions...).NodeDef
			}
			if len(*scope) > 0 {
				mutate(d, scope, dice.Pick(d, *scope...), scope != &g.Graph.Node)
			}
		}
		return g
	})
}

// WithFeeds returns a run that feeds ones to each small Placeholder of a plain dtype.
func WithFeeds(g *pb.GraphDef) spec.Run {
	run := spec.Run{Graph: g, Feeds: map[string]spec.Tensor{}}
	for _, n := range g.GetNode() {
		shape := lists.Map(n.GetAttr()["shape"].GetShape().GetDim(), func(dim *pb.TensorShapeProto_Dim) int {
			if dim.GetSize() < 0 {
				return 2
			}
			return int(min(dim.GetSize(), mostElements+1))
		})
		if dtype := n.GetAttr()["dtype"].GetType(); n.GetOp() == "Placeholder" && slices.Contains(every, dtype) && len(shape) <= 2 && literal.Size(shape) <= mostElements {
			run.Feeds[n.GetName()+":0"] = ones(newType(dtype, shape...))
		}
	}
	return run
}

func smallValues(d dice.Dice, like spec.Tensor) spec.Tensor {
	if !slices.Contains(every, like.DType()) || len(like.Shape()) > 2 {
		return like
	}
	return literal.Filled(like.DType(), like.Shape(), func() float64 {
		if like.DType() == spec.Bool {
			return float64(d.Below(2))
		}
		return float64(d.Between(-1, 4))
	})
}

// interchangeable holds sets of ops that agree in their signatures and shapes.
var interchangeable = [][]string{
	{"AddV2", "Sub", "Mul", "Maximum", "Minimum"},
	{"Less", "LessEqual", "Greater", "GreaterEqual"},
	{"Neg", "Abs", "Square"},
	{"LogicalAnd", "LogicalOr"},
}

func mutate(d dice.Dice, scope *[]*pb.NodeDef, n *pb.NodeDef, inFunction bool) {
	class := slices.IndexFunc(interchangeable, func(ops []string) bool { return slices.Contains(ops, n.Op) })
	// An integer may be a size, which shape inference would then contradict.
	dtype := n.Attr["T"].GetType()
	isFree := class >= 0 && len(subgraph.DataInputs(n)) > 0 && (dtype == 0 && n.Attr["T"] == nil || slices.Contains(floats, dtype))
	source := dice.Pick(d, *scope...)
	hasLoop := slices.ContainsFunc(*scope, func(n *pb.NodeDef) bool { return n.Op == "Enter" })
	switch {
	case n.Attr["then_branch"] != nil && n.Attr["else_branch"] != nil && d.OneIn(2):
		n.Attr["then_branch"], n.Attr["else_branch"] = n.Attr["else_branch"], n.Attr["then_branch"]
	case n.Op == "StatelessIf" || n.Op == "StatelessWhile" || n.Op == "StatelessCase":
		n.Op = n.Op[len("Stateless"):]
	case isFree && d.OneIn(3):
		n.Op = dice.Pick(d, interchangeable[class]...)
	case isFree && d.OneIn(2):
		slices.Reverse(subgraph.DataInputs(n))
	case class >= 0 && dtype != 0 && len(subgraph.DataInputs(n)) > 0:
		relay := &pb.NodeDef{Name: n.Name + "_relay" + strconv.Itoa(len(*scope)), Op: "Identity", Input: []string{n.Input[0]}, Attr: pb.Attrs{"T": n.Attr["T"]}}
		if *scope, n.Input[0] = append(*scope, relay), relay.Name; inFunction {
			n.Input[0] += ":output:0"
		}
	case !hasLoop && len(source.Input) == 0 && len(n.Input) > 0 && n.Op != "Merge" && !slices.Contains(n.Input, "^"+source.Name):
		n.Input = append(n.Input, "^"+source.Name)
	}
}
