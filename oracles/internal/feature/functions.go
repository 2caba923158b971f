package feature

import (
	"slices"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var (
	ifOps    = []string{"If", "StatelessIf"}
	caseOps  = []string{"Case", "StatelessCase"}
	whileOps = []string{"While", "StatelessWhile"}
	callOps  = []string{"PartitionedCall", "StatefulPartitionedCall"}

	controlFlowOps = slices.Concat(ifOps, caseOps, whileOps)
)

// IsControlFlow reports whether n is an If, a Case or a While.
func IsControlFlow(n *pb.NodeDef) bool { return slices.Contains(controlFlowOps, n.GetOp()) }

// IsFunctional reports whether n is an If, a Case, a While or a call.
func IsFunctional(n *pb.NodeDef) bool {
	return IsControlFlow(n) || slices.Contains(callOps, n.GetOp()) || subgraph.IsDirectCall(n)
}

func (n node) isDirectCall() bool { return n.isFunctional && subgraph.IsDirectCall(n.NodeDef) }

// ofLoop returns the cond or the body of a While, and else nil.
func (in *inspection) ofLoop(n node, attr string) *pb.FunctionDef {
	if !n.isFunctional || !slices.Contains(whileOps, n.GetOp()) {
		return nil
	}
	return subgraph.FindFunction(in.Graph.GetLibrary(), n.Attr[attr].GetFunc().GetName())
}

func hasRecursion(in *inspection) bool {
	var isRecursive map[string]bool
	return slices.ContainsFunc(in.nodes, func(n node) bool {
		if !n.isFunctional || n.scope.Function == nil {
			return false
		}
		if isRecursive == nil {
			isRecursive = subgraph.RecursiveFunctions(in.Graph.Library)
		}
		return isRecursive[n.scope.Function.GetSignature().GetName()]
	})
}

func hasNonBoolPredicate(in *inspection) bool {
	isNoBool := func(result *pb.OpDef_ArgDef) bool { return result.GetType() != spec.Bool }
	return slices.ContainsFunc(in.nodes, func(n node) bool {
		if n.isFunctional && slices.Contains(ifOps, n.GetOp()) {
			return n.Attr["Tcond"].GetType() != spec.Bool
		}
		return slices.ContainsFunc(in.ofLoop(n, "cond").GetSignature().GetOutputArg(), isNoBool)
	})
}

func returnsAnArgument(f *pb.FunctionDef) bool {
	for _, tensor := range f.GetRet() {
		if source, _, _ := subgraph.SplitBodyInput(tensor); source == tensor {
			return true
		}
	}
	return false
}

func repeatsAResult(f *pb.FunctionDef) bool {
	returned := make([]string, 0, 8)
	for _, tensor := range f.GetRet() {
		if slices.Contains(returned, tensor) {
			return true
		}
		returned = append(returned, tensor)
	}
	return false
}

func hasPolymorphicSignature(f *pb.FunctionDef) bool {
	args := slices.Concat(f.GetSignature().GetInputArg(), f.GetSignature().GetOutputArg())
	return slices.ContainsFunc(args, func(arg *pb.OpDef_ArgDef) bool {
		return arg.GetTypeAttr()+arg.GetNumberAttr()+arg.GetTypeListAttr() != ""
	})
}

// A loopResult is what a While's body gives a variable. Identity nodes are looked through.
type loopResult struct {
	variable, tensor string
	source           *pb.NodeDef // nil if the tensor is an argument
}

func ofLoopResult(holds func(loopResult) bool) test {
	return ofCase(func(in *inspection) bool {
		return slices.ContainsFunc(in.nodes, func(n node) bool {
			return slices.ContainsFunc(loopResults(in.ofLoop(n, "body")), holds)
		})
	})
}

func loopResults(f *pb.FunctionDef) (results []loopResult) {
	if f == nil || len(f.Signature.InputArg) != len(f.Signature.OutputArg) {
		return nil
	}
	body := subgraph.Body(f)
	for i, result := range f.Signature.OutputArg {
		tensor := f.Ret[result.GetName()]
		for range body.Nodes {
			if n := body.Source(tensor); n.GetOp() == "Identity" && len(n.Input) > 0 {
				tensor = n.Input[0]
			}
		}
		results = append(results, loopResult{f.Signature.InputArg[i].GetName(), tensor, body.Source(tensor)})
	}
	return results
}
