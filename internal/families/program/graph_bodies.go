package program

// The edits of a Graph inside the functions that its own nodes call.

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// eachBodyFolded puts a constant in the place of each node of a body. An op that is only there
// to make a construct's fault visible so drops out of the case.
func (g Graph) eachBodyFolded(yield func(Graph) bool) bool {
	if g.Evaluate == nil || len(g.Fetches)+len(g.Targets) == 0 {
		return true
	}
	for _, caller := range g.Graph.Node {
		for name := range caller.Mentions() {
			f := subgraph.FindFunction(g.Graph.Library, name)
			for i := range slices.Backward(f.GetNodeDef()) {
				if folded, ok := g.folded(caller, f, i); ok && !yield(g.withFunction(folded)) {
					return false
				}
			}
		}
	}
	return true
}

// folded returns f with a constant for node i, which must have just one output that is read.
// The constant is what that output is on the caller's operands.
func (g Graph) folded(caller *pb.NodeDef, f *pb.FunctionDef, i int) (_ *pb.FunctionDef, ok bool) {
	gone := f.NodeDef[i]
	read := slices.DeleteFunc(readInBody(f), func(input string) bool {
		source, _, _ := subgraph.SplitBodyInput(input)
		return source != gone.Name || subgraph.IsControl(input)
	})
	if read = slices.Compact(read); len(read) != 1 || gone.Op == "Const" {
		return nil, false
	}
	value, ok := g.valueInBody(caller, f, read[0])
	if !ok {
		return nil, false
	}
	f = proto.CloneOf(f)
	f.NodeDef[i] = &pb.NodeDef{Name: gone.Name, Op: "Const", Attr: pb.Attrs{
		"dtype": pb.TypeAttr(value.DType()), "value": pb.TensorAttr(value.Proto()),
	}}
	rename := func(input string) string {
		if input == read[0] {
			return gone.Name + ":output:0"
		}
		return input
	}
	for _, n := range f.NodeDef {
		n.Input = lists.Map(n.Input, rename)
	}
	for result, input := range f.Ret {
		f.Ret[result] = rename(input)
	}
	return withoutUnread(f), true
}

// readInBody lists, in order, the inputs of a body's nodes and the tensors that it returns.
func readInBody(f *pb.FunctionDef) []string {
	inputs := slices.Concat(lists.Map(f.NodeDef, (*pb.NodeDef).GetInput)...)
	return slices.Sorted(slices.Values(append(inputs, subgraph.Body(f).Returned()...)))
}

func withoutUnread(f *pb.FunctionDef) *pb.FunctionDef {
	for before := 0; before != len(f.NodeDef); {
		isRead := map[string]bool{}
		for _, input := range slices.AppendSeq(readInBody(f), maps.Values(f.ControlRet)) {
			source, _, _ := subgraph.SplitBodyInput(input)
			isRead[source] = true
		}
		before = len(f.NodeDef)
		f.NodeDef = slices.DeleteFunc(f.NodeDef, func(n *pb.NodeDef) bool { return !isRead[n.Name] })
	}
	return f
}

// valueInBody calls a copy of f that returns only this tensor.
func (g Graph) valueInBody(caller *pb.NodeDef, f *pb.FunctionDef, tensor string) (_ spec.Tensor, ok bool) {
	operands, arguments := subgraph.DataInputs(caller), f.Signature.InputArg
	dtype, ok := dtypeInBody(f, tensor)
	if !ok || len(operands) < len(arguments) {
		return spec.Dead, false
	}
	const name = "value_in_body"
	probe := &pb.FunctionDef{
		Signature: &pb.OpDef{Name: name, InputArg: arguments, OutputArg: []*pb.OpDef_ArgDef{{Name: name, Type: dtype}}},
		NodeDef:   slices.Clone(f.NodeDef), Ret: map[string]string{name: tensor},
	}
	// A predicate or an index comes before the operands that are passed on.
	call := &pb.NodeDef{Name: name, Op: name, Input: operands[len(operands)-len(arguments):]}
	values, ok := g.Evaluate(spec.Run{Feeds: g.Feeds, Fetches: []string{name + ":0"}, Graph: &pb.GraphDef{
		Node:    append(slices.Clone(g.Graph.Node), call),
		Library: &pb.FunctionDefLibrary{Function: append(slices.Clone(g.Graph.Library.Function), withoutUnread(probe))},
	}})
	if !ok || values[0].IsDead() {
		return spec.Dead, false
	}
	return values[0], true
}

func dtypeInBody(f *pb.FunctionDef, tensor string) (_ spec.DType, ok bool) {
	n := subgraph.Body(f).Source(tensor)
	_, output, index := subgraph.SplitBodyInput(tensor)
	signature := ops.Lookup(n.GetOp())
	if signature == nil {
		return 0, false
	}
	values := lists.Map(signature.Attrs, func(a ops.Attr) *pb.AttrValue { return signature.Value(n.Attr, a.Def.Name) })
	for _, arg := range signature.Outputs {
		if dtypes, _ := arg.AppendTypes(nil, values); arg.Name == output && index < len(dtypes) {
			return dtypes[index], true
		}
	}
	return 0, false
}

// withFunction replaces the function of the same name.
func (g Graph) withFunction(f *pb.FunctionDef) Graph {
	g.Graph = proto.CloneOf(g.Graph)
	functions := g.Graph.Library.Function
	isSame := func(old *pb.FunctionDef) bool { return old.GetSignature().GetName() == f.Signature.Name }
	functions[slices.IndexFunc(functions, isSame)] = f
	return g.withNodes(g.Graph.Node)
}
