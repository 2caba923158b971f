package graph

// A custom op has no signature here, so its node is known by its edges alone.

import (
	"fmt"
	"slices"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// ImportWithCustomOps is Import for a graph that is not to be run. A node whose op
// seems custom is Ordinary: it takes any inputs, and has as many outputs as are read.
// Their dtype is 0, which fits every reader.
func ImportWithCustomOps(def *pb.GraphDef) (*Graph, error) { return importGraph(def, true) }

// TakesCustomOps reports whether g comes from ImportWithCustomOps.
func (g *Graph) TakesCustomOps() bool { return g.takesCustomOps }

// declareCustom is declare for one of the nodes in all.
func (g *Graph) declareCustom(def *pb.NodeDef, all []*pb.NodeDef) error {
	if g.portsRead == nil {
		g.portsRead = map[string]int{}
		for _, n := range all {
			for _, input := range n.GetInput() {
				name, port := spec.SplitTensorName(input)
				g.portsRead[name] = max(g.portsRead[name], min(port, ops.MaxListLength-1)+1)
			}
		}
	}
	signature := &ops.Signature{
		Def:     &pb.OpDef{Name: def.GetOp()},
		Outputs: []ops.Arg{{TypeAttr: ops.None, NumberAttr: 0, TypeListAttr: ops.None}},
	}
	form, err := g.bindAttrs(def.GetAttr(), signature)
	if err != nil {
		return err
	}
	g.values = append(g.values, pb.IntAttr(g.portsRead[def.GetName()]))
	return g.add(node{def: def, signature: signature, isCustom: true, attrs: form, values: int32(len(g.values) - 1)})
}

// connectCustom takes all the data inputs, and returns the others.
func (g *Graph) connectCustom(inputs []string, resolve resolver) ([]string, error) {
	for ; len(inputs) > 0 && !isControl(inputs[0]); inputs = inputs[1:] {
		source, _, err := resolve(inputs[0])
		if err != nil {
			return nil, err
		}
		g.edges = append(g.edges, source)
	}
	return inputs, nil
}

// HasCustomOp reports whether a node of f has an op that seems custom.
func HasCustomOp(library *function.Library, f *function.Function) bool {
	return slices.ContainsFunc(f.Def.GetNodeDef(), func(n *pb.NodeDef) bool {
		return ops.SeemsCustom(n.GetOp()) && library.Find(n.GetOp()) == nil
	})
}

// Outline returns a Body that has only a name and dtypes. It serves a function whose
// nodes cannot be resolved, since they name the outputs of a custom op.
func Outline(f *function.Function, attrs pb.Attrs) (*Body, error) {
	_, values, err := bindSignature(f.Signature, attrs)
	typesOf := func(args []ops.Arg) (types []spec.DType) {
		for i := 0; i < len(args) && err == nil; i++ {
			types, err = args[i].AppendTypes(types, values)
		}
		return types
	}
	b := &Body{Name: f.Signature.Def.GetName(), ArgTypes: typesOf(f.Signature.Inputs), RetTypes: typesOf(f.Signature.Outputs)}
	if err != nil {
		return nil, fmt.Errorf("function %q: %w", b.Name, err)
	}
	return b, nil
}
