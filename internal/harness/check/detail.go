package check

import (
	"iter"
	"maps"
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// eachWithoutDetail lists runs with a node, an edge or a fetch less, in their functions too.
func eachWithoutDetail(run spec.Run, yield func(spec.Run) bool) {
	const mostNodes = 60 // program.Graph has cubic edits
	whole := run.Graph
	if len(whole.Node) <= mostNodes {
		for smaller := range (program.Graph{Run: run}).Smaller() {
			if !yield(smaller.Run) {
				return
			}
		}
	}
	functions := whole.GetLibrary().GetFunction()
	for i, f := range functions {
		for smaller := range smallerBodies(f) {
			edited := &pb.GraphDef{Library: shallowCopy(whole.Library), Versions: whole.Versions}
			edited.Library.Function = slices.Replace(slices.Clone(functions), i, i+1, smaller)
			if run.Graph = subgraph.WithNodes(edited, whole.Node); !yield(run) {
				return
			}
		}
	}
}

// smallerBodies has the readers of one node read an argument or one of its inputs
// instead, or just forget it. Many of these are ill-typed.
func smallerBodies(f *pb.FunctionDef) iter.Seq[*pb.FunctionDef] {
	const mostArguments = 4
	return func(yield func(*pb.FunctionDef) bool) {
		for _, n := range slices.Backward(f.NodeDef) {
			var standIns []string
			for _, arg := range f.Signature.InputArg[:min(len(f.Signature.InputArg), mostArguments)] {
				standIns = append(standIns, arg.Name)
			}
			standIns = slices.Concat(standIns, slices.DeleteFunc(slices.Clone(n.Input), subgraph.IsControl), []string{""})
			for _, standIn := range standIns {
				if !yield(bypass(f, n.Name, standIn)) {
					return
				}
			}
		}
	}
}

func bypass(f *pb.FunctionDef, gone, standIn string) *pb.FunctionDef {
	sourceOf := func(input string) string {
		name, _, _ := subgraph.SplitBodyInput(input)
		return name
	}
	replace := func(input string) string {
		if sourceOf(input) == gone {
			return standIn
		}
		return input
	}
	f = shallowCopy(f)
	f.Signature, f.Ret, f.ControlRet = shallowCopy(f.Signature), maps.Clone(f.Ret), maps.Clone(f.ControlRet)
	maps.DeleteFunc(f.ControlRet, func(_, node string) bool { return node == gone })
	f.Signature.ControlOutput = slices.Sorted(maps.Keys(f.ControlRet))
	pending := slices.Collect(maps.Values(f.ControlRet))
	for result, tensor := range f.Ret {
		f.Ret[result] = replace(tensor)
		pending = append(pending, f.Ret[result])
	}
	nodes := map[string]*pb.NodeDef{}
	for _, n := range f.NodeDef {
		inputs := slices.DeleteFunc(slices.Clone(n.Input), func(input string) bool { return input == "^"+gone })
		for i := range inputs {
			inputs[i] = replace(inputs[i])
		}
		nodes[n.Name] = subgraph.WithInputs(n, inputs)
	}
	isNeeded := map[string]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		if name := sourceOf(pending[0]); !isNeeded[name] && name != gone {
			isNeeded[name], pending = true, append(pending, nodes[name].GetInput()...)
		}
	}
	var body []*pb.NodeDef
	for _, n := range f.NodeDef {
		if isNeeded[n.Name] {
			body = append(body, nodes[n.Name])
		}
	}
	return withBody(f, body)
}
