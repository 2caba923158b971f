package funcruntime

import (
	"slices"
	"strconv"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

const mainName = "Main"

// A Main is a run of a graph, as a call of a function.
type Main struct {
	library *pb.FunctionDefLibrary
	args    []*pb.TensorProto
	results []spec.DType
}

// MainOf makes arguments of a run's feeds, results of its fetches, which have these dtypes, and control
// returns of its targets. Each feed takes the place of a node, so it gives false if one is no Placeholder.
func MainOf(run spec.Run, results []spec.DType) (Main, bool) {
	g := subgraph.Ancestors(run.Graph, slices.Concat(run.Fetches, run.Targets)...)
	w := bodyWriter{subgraph.NodesByName(g), subgraph.Functions(g.Library)}
	f := &pb.FunctionDef{Signature: &pb.OpDef{Name: mainName}, Ret: map[string]string{}, ControlRet: map[string]string{}}
	library := &pb.FunctionDefLibrary{Function: append(slices.Clip(g.Library.GetFunction()), f)}
	m := Main{library: library, results: results}
	for name := range run.Feeds {
		if n := w.nodes[subgraph.NodeOf(name)]; n != nil && n.Op != "Placeholder" {
			return m, false
		}
	}
	for _, n := range g.Node {
		if feed, isFed := run.Feeds[n.Name+":0"]; isFed {
			arg := &pb.OpDef_ArgDef{Name: "main_arg" + strconv.Itoa(len(m.args)), Type: feed.DType()}
			f.Signature.InputArg, m.args = append(f.Signature.InputArg, arg), append(m.args, feed.Proto())
			f.NodeDef = append(f.NodeDef, &pb.NodeDef{
				Name: n.Name, Op: "Identity", Input: []string{arg.Name}, Attr: pb.Attrs{"T": pb.TypeAttr(arg.Type)},
			})
			continue
		}
		f.NodeDef = append(f.NodeDef, subgraph.WithInputs(n, lists.Map(n.Input, w.input)))
		f.Signature.IsStateful = f.Signature.IsStateful || w.signature(n).Def.GetIsStateful()
	}
	for i, fetch := range run.Fetches {
		result := &pb.OpDef_ArgDef{Name: "main_result" + strconv.Itoa(i), Type: results[i]}
		f.Signature.OutputArg, f.Ret[result.Name] = append(f.Signature.OutputArg, result), w.input(fetch)
	}
	for i, target := range run.Targets {
		name := "main_effect" + strconv.Itoa(i)
		f.Signature.ControlOutput, f.ControlRet[name] = append(f.Signature.ControlOutput, name), target
	}
	return m, true
}

// A bodyWriter respells the inputs of a graph's nodes for the body of a function.
type bodyWriter struct {
	nodes     map[string]*pb.NodeDef
	functions map[string]*pb.FunctionDef
}

func (w bodyWriter) signature(n *pb.NodeDef) *ops.Signature {
	if f := w.functions[n.Op]; f != nil {
		signature, _ := ops.NewSignature(f.Signature) // a generated one is sound
		return signature
	}
	return ops.Lookup(n.Op)
}

// input names an output by its argument. That of a Placeholder is also that of the Identity in its place.
func (w bodyWriter) input(input string) string {
	if subgraph.IsControl(input) {
		return input
	}
	name, port := spec.SplitTensorName(input)
	n := w.nodes[name]
	signature := w.signature(n)
	values := lists.Map(signature.Attrs, func(a ops.Attr) *pb.AttrValue { return signature.Value(n.Attr, a.Def.Name) })
	outputs := signature.Outputs
	for ; port >= outputs[0].Count(values); outputs = outputs[1:] {
		port -= outputs[0].Count(values)
	}
	return name + ":" + outputs[0].Name + ":" + strconv.Itoa(port)
}
