package title

// What the one op of a case computes instead.

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// manners words the ops that differ from their like only in how they round.
var manners = map[string]string{
	"FloorDiv": "rounds down, as FloorDiv does",
	"Floor":    "rounds down, as Floor does", "Ceil": "rounds up, as Ceil does",
	"Div": "rounds toward zero, as Div does", "FloorMod": "takes the divisor's sign, as FloorMod does",
	"Mod": "takes the dividend's sign, as Mod does",
}

// mistake words what gives the value that was got for a fetch. It is empty unless one op
// computes that fetch straight from feeds and constants, and nothing else could be at fault.
func (p *program) mistake(fetch int, got spec.Tensor) string {
	working := p.having(computes)
	if len(working) != 1 || len(p.having(steers)) > 0 || got.IsDead() {
		return ""
	}
	n := working[0]
	operands, areKnown := p.operands(n)
	// Operands that give what is wanted are also fit for the op's like.
	if !areKnown || p.source(p.Fetches[fetch]) != n.NodeDef || !p.Accepts(fetch, n.as(n.GetOp(), operands)) {
		return ""
	}
	isGot := func(value spec.Tensor) bool { return value.Within(got, value.RoundingBound(optable.FunctionEpsilons)) }

	var mistakes []string
	kin := optable.Of(n.GetOp()).Kin
	isNearMiss := isGot(p.Want[fetch]) // which any synonym of the op would fit
	for _, op := range optable.Similar(n.GetOp()) {
		if kin != "" && !isNearMiss && optable.Of(op).Kin == kin && isGot(n.as(op, operands)) {
			mistakes = append(mistakes, cmp.Or(manners[op], "gives the result of "+op))
			break // the next may be its synonym
		}
	}
	canSwap := len(operands) == 2 && operands[0].DType() == operands[1].DType()
	if canSwap && isGot(n.as(n.GetOp(), []spec.Tensor{operands[1], operands[0]})) {
		mistakes = append(mistakes, "swaps its operands")
	}
	choosesOne := slices.ContainsFunc(operands, p.Want[fetch].Equal) // as Maximum does, and so its like
	if slices.ContainsFunc(operands, got.Equal) && (!choosesOne || len(mistakes) == 0) {
		mistakes = append(mistakes, "returns an operand")
	}
	// Small values fit several mistakes by chance, so the title claims no one of them.
	return joined(", or ", mistakes...)
}

// source returns the top-level node that gives a tensor, behind any Identity.
func (p *program) source(tensor string) *pb.NodeDef {
	nodes := p.Graph.GetNode()
	for range nodes { // which bounds a cycle
		name := subgraph.NodeOf(tensor)
		at := slices.IndexFunc(nodes, func(n *pb.NodeDef) bool { return n.GetName() == name })
		if at < 0 {
			break
		}
		inputs := subgraph.DataInputs(nodes[at])
		if nodes[at].GetOp() != "Identity" || len(inputs) != 1 {
			return nodes[at]
		}
		tensor = inputs[0]
	}
	return nil
}

func (p *program) operands(n node) (values []spec.Tensor, areKnown bool) {
	const largestGraph = 20 // nodes; a larger one is not reduced
	if len(p.nodes) > largestGraph {
		return nil, false
	}
	feeds := p.FeedsWithPorts()
	for _, input := range subgraph.DataInputs(n.NodeDef) {
		source := p.source(input)
		value, isFed := feeds[source.GetName()+":0"]
		if constant := source.GetAttr()["value"].GetTensor(); !isFed && constant != nil {
			value, _ = spec.TensorFromProto(constant) // dead if that fails
		}
		if value.IsDead() {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}

// as returns what the node would give if it had this op, or Dead if nothing.
func (n node) as(op string, operands []spec.Tensor) spec.Tensor {
	signature := ops.Lookup(op)
	if signature == nil || len(signature.Inputs) != len(operands) {
		return spec.Dead
	}
	attrs := withDefaults{signature, n.GetAttr()}
	for i, arg := range signature.Inputs {
		dtype := arg.Type
		if arg.TypeAttr != ops.None {
			dtype = attrs.Attr(signature.Attrs[arg.TypeAttr].Def.GetName()).GetType()
		}
		if operands[i].DType() != dtype { // a kernel would panic
			return spec.Dead
		}
	}
	kernel, err := arith.New(op, attrs)
	if err != nil {
		return spec.Dead
	}
	value, err := kernel.Apply(operands)
	if err != nil {
		return spec.Dead
	}
	return value
}

type withDefaults struct {
	signature *ops.Signature
	given     pb.Attrs
}

func (a withDefaults) Attr(name string) *pb.AttrValue { return a.signature.Value(a.given, name) }
