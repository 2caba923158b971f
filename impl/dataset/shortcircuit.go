package dataset

import (
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// A Source is where a result comes from without the function being run.
type Source struct {
	Index    int         // of an argument, if there is no Constant
	Constant spec.Tensor // spec.Dead for none
}

// ShortCircuitIndices returns, for each result of a function that only forwards its
// arguments, the argument that it is. It returns none if the function must run.
// Captured inputs are the last arguments.
func ShortCircuitIndices(body *graph.Body) ([]int, error) {
	sources, err := ShortCircuitSources(body)
	var indices []int
	for _, source := range sources {
		if !source.Constant.IsDead() {
			return nil, nil
		}
		indices = append(indices, source.Index)
	}
	return indices, err
}

// ShortCircuitSources is ShortCircuitIndices where a result may also be a constant.
func ShortCircuitSources(body *graph.Body) ([]Source, error) {
	schedule, err := body.ScheduleCall()
	if err != nil || !isInert(body, schedule) {
		return nil, err
	}
	sources := make([]Source, len(body.Results))
	for i, result := range body.Results {
		n := body.Node(result.Node)
		for n.Op() == "Identity" {
			n = body.Node(n.Inputs()[0].Node)
		}
		if n.Class() == flow.Argument {
			sources[i].Index = int(n.ID)
			continue
		}
		// What is wrong with a constant is for a call to report.
		if sources[i].Constant, _ = spec.TensorFromProto(n.Attr("value").GetTensor()); sources[i].Constant.DType() != body.RetTypes[i] {
			return nil, nil
		}
	}
	return sources, nil
}

// isInert reports whether a call runs nothing that could fail or have an effect. A
// signature need not admit to its body's state, so the nodes count too.
func isInert(body *graph.Body, schedule *graph.Schedule) bool {
	for _, step := range schedule.Steps {
		if step.Kind != flow.Visit {
			return false
		}
		n := body.Node(step.ID)
		if op := n.Op(); n.Class() != flow.Argument && op != "Identity" && op != "Const" && op != "NoOp" {
			return false
		}
	}
	f := body.Library.Find(body.Name) // nil for a derived gradient
	return f == nil || !f.Def.GetSignature().GetIsStateful()
}

// MoveVector is true at the last occurrence of each index: where results are filled
// in from left to right, that use may take the argument instead of sharing it.
func MoveVector(indices []int) []bool {
	canMove, usedLater := make([]bool, len(indices)), map[int]bool{}
	for i := len(indices) - 1; i >= 0; i-- {
		canMove[i], usedLater[indices[i]] = !usedLater[indices[i]], true
	}
	return canMove
}
