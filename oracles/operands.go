package oracles

// The details that concern the operands of single ops.

import (
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

var operandDetails = []detail{
	{"computed-axis", func(in *inspection) bool { return in.anyOperand(isComputedAxis) }},
	{"irregular-operand", func(in *inspection) bool { return in.Error == spec.OK && in.anyOperand(isIrregular) }},
	{"truncating-cast", func(in *inspection) bool {
		return in.anyNode(func(n *pb.NodeDef) bool { return n.GetOp() == "Cast" && n.Attr["Truncate"].GetB() })
	}},
	{"unbounded-list", func(in *inspection) bool {
		return in.anyOperand(func(o operand) bool {
			limit, _ := o.value.Elements().([]int32)
			return o.arg == "max_num_elements" && len(limit) == 1 && limit[0] < 0
		})
	}},
}

// An operand is one data input of a primitive op.
type operand struct {
	of      *pb.NodeDef
	arg     string // its name in the op's signature
	isConst bool
	value   spec.Tensor // dead unless it is a constant or a feed
}

func (in *inspection) anyOperand(holds func(operand) bool) bool {
	return in.anyScope(func(s scope) bool {
		byName := nodesByName(&pb.GraphDef{Node: s.nodes})
		for _, n := range s.nodes {
			inputs := dataInputs(n)
			for i, arg := range argNames(n.GetOp(), len(inputs)) {
				source, _, _ := strings.Cut(inputs[i], ":")
				o := operand{of: n, arg: arg, isConst: byName[source].GetOp() == "Const", value: in.Feeds[source+":0"]}
				if o.isConst {
					o.value, _ = spec.TensorFromProto(byName[source].Attr["value"].GetTensor())
				}
				if holds(o) {
					return true
				}
			}
		}
		return false
	})
}

// argNames names each of count inputs. It gives nothing for a call, or where one list
// of inputs does not explain the count.
func argNames(op string, count int) (names []string) {
	signature := ops.Lookup(op)
	if signature == nil {
		return nil
	}
	for _, arg := range signature.Def.InputArg {
		length := 1
		if arg.NumberAttr != "" || arg.TypeListAttr != "" {
			length = max(0, count-len(signature.Def.InputArg)+1)
		}
		names = append(names, slices.Repeat([]string{arg.Name}, length)...)
	}
	if len(names) != count {
		return nil
	}
	return names
}

var axisArgs = strings.Fields("axis dim dimension split_dim concat_dim reduction_indices perm")

func isComputedAxis(o operand) bool { return !o.isConst && slices.Contains(axisArgs, o.arg) }

// isIrregular reports whether the op's kernel lets pass an operand that its shape
// function refuses. Whatever infers shapes first then rejects the graph.
func isIrregular(o operand) bool {
	if o.value.IsDead() {
		return false
	}
	rank := len(o.value.Shape())
	switch o.of.GetOp() + "." + o.arg {
	case "BiasAdd.value", "BiasAddGrad.out_backprop":
		return rank < 3 && string(o.of.Attr["data_format"].GetS()) == "NCHW"
	case "Fill.value", "Range.start", "Range.limit", "Range.delta":
		return rank != 0
	case "Fill.dims", "Reshape.shape":
		return rank != 1
	case "ReverseV2.tensor":
		return rank == 0
	}
	return o.arg == "reduction_indices" && rank > 1
}
