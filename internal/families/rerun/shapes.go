package rerun

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Reshapes reports whether a run feeds the program other shapes than the base does.
func (s Series) Reshapes(run spec.Run) bool {
	for name, feed := range run.Feeds {
		isTripwire := tripwireAt(&pb.NodeDef{Name: subgraph.NodeOf(name)}) != nil
		if !isTripwire && !slices.Equal(feed.Shape(), s.Base.Feeds[name].Shape()) {
			return true
		}
	}
	return false
}

// GraphFor returns the base's graph, without the promises about shapes that one of these runs would break.
func (s Series) GraphFor(runs []spec.Run) *pb.GraphDef {
	g := proto.CloneOf(s.Base.Graph)
	for _, n := range g.Node {
		for _, run := range runs {
			if feed, isFed := run.Feeds[n.Name+":0"]; isFed && n.Op == "Placeholder" {
				allowShape(n, feed.Shape())
			}
		}
	}
	if slices.ContainsFunc(runs, s.Reshapes) {
		forgetInferredShapes(g)
	}
	return g
}

// allowShape makes unknown those dimensions of a Placeholder, or the rank, in which a shape differs.
func allowShape(placeholder *pb.NodeDef, shape []int) {
	declared := placeholder.Attr["shape"].GetShape()
	if len(declared.GetDim()) != len(shape) {
		delete(placeholder.Attr, "shape")
		return
	}
	for axis, dim := range declared.GetDim() {
		if dim.Size != int64(shape[axis]) {
			dim.Size = -1
		}
	}
}

// forgetInferredShapes takes out what a front end has worked out from the shapes of the Placeholders.
func forgetInferredShapes(g *pb.GraphDef) {
	for n := range subgraph.EveryNode(g) {
		delete(n.Attr, "_output_shapes")
		shapes := n.Attr["output_shapes"].GetList().GetShape()
		for i := range shapes {
			shapes[i] = &pb.TensorShapeProto{UnknownRank: true}
		}
	}
	for _, f := range g.GetLibrary().GetFunction() {
		delete(f.Attr, "_input_shapes")
		for _, arg := range f.ArgAttr {
			delete(arg.GetAttr(), "_output_shapes")
		}
	}
}
