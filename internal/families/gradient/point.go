package gradient

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Point is a function or an op, with the arguments at which it is differentiated.
type Point struct {
	Library *pb.FunctionDefLibrary
	F       *pb.NameAttrList
	Args    []spec.Tensor
}

// The node that a Point's runs fetch, and the function that Derivative adds.
const (
	NodeName           = "gradient"
	DerivativeFunction = "derivative"
)

func dtypesOf(tensors []spec.Tensor) []spec.DType { return lists.Map(tensors, spec.Tensor.DType) }

func (p Point) gradientAttrs(upstream []spec.Tensor) pb.Attrs {
	return pb.Attrs{
		spec.FuncAttr: pb.FuncAttr(p.F),
		"Tin":         pb.TypesAttr(dtypesOf(slices.Concat(p.Args, upstream))...), "Tout": pb.TypesAttr(dtypesOf(p.Args)...),
	}
}

// Gradient returns a run of one SymbolicGradient, given the gradient of each result.
func (p Point) Gradient(upstream []spec.Tensor) spec.Run {
	return p.run(&pb.NodeDef{Op: spec.GradientOp, Attr: p.gradientAttrs(upstream)}, upstream, len(p.Args))
}

// Call returns a run that calls a function with so many results.
func (p Point) Call(results int) spec.Run {
	return p.run(&pb.NodeDef{Op: p.F.Name, Attr: p.F.Attr}, nil, results)
}

func (p Point) run(n *pb.NodeDef, upstream []spec.Tensor, outputs int) spec.Run {
	run := spec.Run{Graph: &pb.GraphDef{Library: p.Library, Versions: &pb.VersionDef{Producer: build.GraphVersion}}, Feeds: map[string]spec.Tensor{}}
	for i, value := range slices.Concat(p.Args, upstream) {
		name := "x" + strconv.Itoa(i)
		if i >= len(p.Args) {
			name = "dy" + strconv.Itoa(i-len(p.Args))
		}
		run.Graph.Node = append(run.Graph.Node, &pb.NodeDef{Name: name, Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(value.DType())}})
		run.Feeds[name+":0"], n.Input = value, append(n.Input, name)
	}
	n.Name, run.Graph.Node = NodeName, append(run.Graph.Node, n)
	for port := range outputs {
		run.Fetches = append(run.Fetches, n.Name+":"+strconv.Itoa(port))
	}
	return run
}

// Derivative returns the point of a function that holds p's SymbolicGradient.
func (p Point) Derivative(upstream []spec.Tensor) Point {
	args := slices.Concat(p.Args, upstream)
	n := &pb.NodeDef{Name: NodeName, Op: spec.GradientOp, Attr: p.gradientAttrs(upstream)}
	f := &pb.FunctionDef{Signature: &pb.OpDef{Name: DerivativeFunction}, NodeDef: []*pb.NodeDef{n}, Ret: map[string]string{}}
	for i, arg := range args {
		position := strconv.Itoa(i)
		f.Signature.InputArg, n.Input = append(f.Signature.InputArg, &pb.OpDef_ArgDef{Name: "a" + position, Type: arg.DType()}), append(n.Input, "a"+position)
		if i < len(p.Args) {
			f.Signature.OutputArg = append(f.Signature.OutputArg, &pb.OpDef_ArgDef{Name: "d" + position, Type: arg.DType()})
			f.Ret["d"+position] = n.Name + ":output:" + position
		}
	}
	library := &pb.FunctionDefLibrary{Function: append(slices.Clip(p.Library.GetFunction()), f), Gradient: p.Library.GetGradient()}
	return Point{library, &pb.NameAttrList{Name: DerivativeFunction}, args}
}

// PointOf gives the op all its attrs, as a node of a graph has them.
func PointOf(p op.Sample) Point {
	attrs := maps.Clone(p.Attrs)
	for _, attr := range ops.Lookup(p.Op).Attrs {
		attrs[attr.Def.Name] = p.Attr(attr.Def.Name)
	}
	return Point{F: &pb.NameAttrList{Name: p.Op, Attr: attrs}, Args: lists.Map(p.Inputs, op.Input.Tensor)}
}
