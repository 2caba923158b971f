package check

// Edits of GraphDefs. They share what they do not change.

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// without removes the gone nodes, and adds to gone those that depend on them. If
// standIn is not nil it is asked for a node to take the place of each tensor that
// would be missed, and control edges just lapse.
func without(def *pb.GraphDef, gone map[string]bool, standIn func(tensor string) *pb.NodeDef) *pb.GraphDef {
	readers := map[string][]*pb.NodeDef{}
	for _, n := range def.GetNode() {
		for _, input := range n.GetInput() {
			readers[subgraph.NodeOf(input)] = append(readers[subgraph.NodeOf(input)], n)
		}
	}
	isMissed := func(input string) bool {
		return gone[subgraph.NodeOf(input)] && (standIn == nil || !subgraph.IsControl(input) && standIn(input) == nil)
	}
	for pending := slices.Collect(maps.Keys(gone)); len(pending) > 0; pending = pending[1:] {
		for _, reader := range readers[pending[0]] {
			if !gone[reader.Name] && slices.ContainsFunc(reader.Input, isMissed) {
				gone[reader.Name], pending = true, append(pending, reader.Name)
			}
		}
	}
	rest, added := &pb.GraphDef{Library: def.GetLibrary(), Versions: def.GetVersions()}, map[string]bool{}
	for _, n := range def.GetNode() {
		if gone[n.GetName()] {
			continue
		}
		var inputs []string
		for _, input := range n.GetInput() {
			if !gone[subgraph.NodeOf(input)] {
				inputs = append(inputs, input)
			} else if !subgraph.IsControl(input) {
				source := standIn(input)
				if inputs = append(inputs, source.Name); !added[source.Name] {
					added[source.Name], rest.Node = true, append(rest.Node, source)
				}
			}
		}
		rest.Node = append(rest.Node, subgraph.WithInputs(n, inputs))
	}
	return rest
}

func placeholder(name string, dtype spec.DType, shape *pb.TensorShapeProto) *pb.NodeDef {
	n := &pb.NodeDef{Name: name, Op: "Placeholder", Attr: pb.Attrs{"dtype": pb.TypeAttr(dtype)}}
	if shape != nil {
		n.Attr["shape"] = pb.ShapeAttr(shape)
	}
	return n
}

// placeholderFor leaves a size of 0 unknown, which is how real graphs declare one.
func placeholderFor(name string, value spec.Tensor) *pb.NodeDef {
	shape := pb.NewShape(value.Shape()...)
	for _, dim := range shape.Dim {
		dim.Size = cmp.Or(dim.Size, -1)
	}
	return placeholder(name, value.DType(), shape)
}

func identity(name string, dtype spec.DType, inputs ...string) *pb.NodeDef {
	return &pb.NodeDef{Name: name, Op: "Identity", Input: inputs, Attr: pb.Attrs{"T": pb.TypeAttr(dtype)}}
}

// freshName returns name, lengthened until g has no such node.
func (g imported) freshName(name string) string {
	for _, err := g.Find(name); err == nil; _, err = g.Find(name) {
		name += "_"
	}
	return name
}

func shallowCopy[M proto.Message](m M) M {
	original, copied := m.ProtoReflect(), m.ProtoReflect().New()
	original.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		copied.Set(field, value)
		return true
	})
	copied.SetUnknown(original.GetUnknown())
	return copied.Interface().(M)
}

func withBody(f *pb.FunctionDef, nodes []*pb.NodeDef) *pb.FunctionDef {
	f = shallowCopy(f)
	f.NodeDef = nodes
	return f
}

// editNodes applies edit to the nodes of def and of its functions.
func editNodes(def *pb.GraphDef, edit func(*pb.NodeDef) *pb.NodeDef) *pb.GraphDef {
	editAll := func(nodes []*pb.NodeDef) []*pb.NodeDef {
		edited := make([]*pb.NodeDef, len(nodes))
		for i, n := range nodes {
			edited[i] = edit(n)
		}
		return edited
	}
	edited := &pb.GraphDef{Node: editAll(def.GetNode()), Versions: def.GetVersions()}
	if def.GetLibrary() != nil {
		edited.Library = &pb.FunctionDefLibrary{Gradient: def.Library.Gradient}
		for _, f := range def.Library.Function {
			edited.Library.Function = append(edited.Library.Function, withBody(f, editAll(f.GetNodeDef())))
		}
	}
	return edited
}

// portable drops the devices, which this machine may lack, and the promises about
// shapes, which generated inputs may break.
func portable(def *pb.GraphDef) *pb.GraphDef {
	def = editNodes(def, func(n *pb.NodeDef) *pb.NodeDef {
		isDropped := func(attr string, _ *pb.AttrValue) bool {
			return attr == "_class" || attr == "_output_shapes" || attr == "_handle_shapes" || attr == "_handle_dtypes" ||
				attr == "output_shapes" && n.Attr["then_branch"].GetFunc() != nil || attr == "output_shapes" && (n.Attr["body"] != nil || n.Attr["branches"] != nil)
		}
		changes := n.GetDevice() != ""
		for attr := range n.GetAttr() {
			changes = changes || isDropped(attr, nil)
		}
		if !changes {
			return n
		}
		attrs := maps.Clone(n.Attr)
		maps.DeleteFunc(attrs, isDropped)
		return &pb.NodeDef{Name: n.Name, Op: n.Op, Input: n.Input, Attr: attrs}
	})
	for _, f := range def.GetLibrary().GetFunction() {
		f.Attr, f.ArgAttr = maps.Clone(f.Attr), nil
		delete(f.Attr, "_input_shapes")
	}
	return def
}
