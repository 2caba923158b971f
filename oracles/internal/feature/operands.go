package feature

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

var operandDetails = []Detail{
	{"computed-axis", func(in *Inspection) bool { return in.anyOperand(isComputedAxis) }},
	{"computed-concat-or-gather-axis", func(in *Inspection) bool {
		return in.anyOperand(func(o operand) bool {
			return isComputedAxis(o) && (o.of.Op == "ConcatV2" || o.of.Op == "GatherV2")
		})
	}},
	{"negative-permutation", inSoundCase(isNegativePermutation)},
	{"computed-unknown-rank", inSoundCase(isComputedUnknownRank)},
	{"sliced-scalar", func(in *Inspection) bool { return in.anyOperand(isScalarInputOf("Slice")) }},
	{"padded-scalar", func(in *Inspection) bool { return in.anyOperand(isScalarInputOf("Pad")) }},
	{"several-reversed-axes", func(in *Inspection) bool {
		return in.anyOperand(func(o operand) bool {
			return o.of.Op == "ReverseV2" && o.arg == "axis" && len(integers(o.value)) > 1
		})
	}},
	{"truncating-cast", func(in *Inspection) bool {
		return in.anyNode(func(n *pb.NodeDef) bool { return n.GetOp() == "Cast" && n.Attr["Truncate"].GetB() })
	}},
	{"compared-unlike-shapes", func(in *Inspection) bool { return in.anyOperand(isComparedWhole) }},
	{"mixed-item-shapes", func(in *Inspection) bool { return in.Error == spec.OK && in.anyOperand(differsFromOtherItems(in)) }},
	{"unbounded-container", func(in *Inspection) bool { return in.anyOperand(isUnbounded) }},
	{"unshaped-items-read", func(in *Inspection) bool { return in.anyOperand(readsUnshapedItems(in)) }},
}

// An operand is one data input of a primitive op.
type operand struct {
	of     *pb.NodeDef
	arg    string      // its name in the op's signature
	source *pb.NodeDef // nil for a function's argument
	value  spec.Tensor // dead unless it is a constant or a feed
	first  spec.Tensor // the value of the op's first operand
	result spec.Tensor // the op's first output that is no list: dead unless the case wants it
}

func (in *Inspection) anyOperand(holds func(operand) bool) bool {
	return in.anyScope(func(s scope) bool {
		byName := subgraph.NodesByName(&pb.GraphDef{Node: s.nodes})
		for _, n := range s.nodes {
			inputs, first, result := subgraph.DataInputs(n), spec.Tensor{}, spec.Tensor{}
			fetch := n.GetName() + ":0"
			if n.GetOp() == "TensorListPopBack" {
				fetch = n.GetName() + ":1"
			}
			if i := slices.IndexFunc(in.Fetches,
				func(name string) bool { return spec.WithPort(name) == fetch }); i >= 0 && i < len(in.Want) {
				result = in.Want[i]
			}
			for i, arg := range argNames(n.GetOp(), len(inputs)) {
				source, _, _ := strings.Cut(inputs[i], ":")
				o := operand{of: n, arg: arg, source: byName[source], value: in.Feeds[source+":0"], result: result}
				if o.source.GetOp() == "Const" {
					o.value, _ = spec.TensorFromProto(byName[source].Attr["value"].GetTensor())
				}
				if i == 0 {
					first = o.value
				}
				if o.first = first; holds(o) {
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

func isComputedAxis(o operand) bool {
	return o.source.GetOp() != "Const" && slices.Contains(axisArgs, o.arg)
}

// integers returns the elements of a tensor of sizes or axes, and else nothing.
func integers(t spec.Tensor) []int {
	if t.DType() != spec.Int32 && t.DType() != spec.Int64 {
		return nil
	}
	return arith.Indices(t)
}

func hasNegative(t spec.Tensor) bool {
	return slices.ContainsFunc(integers(t), func(v int) bool { return v < 0 })
}

func isScalarInputOf(op string) func(operand) bool {
	return func(o operand) bool {
		return o.of.Op == op && o.arg == "input" && !o.value.IsDead() && o.value.IsScalar()
	}
}

// isComparedWhole reports whether o gets one verdict in all, as operands that do not broadcast do.
func isComparedWhole(o operand) bool {
	return (o.of.GetOp() == "Equal" || o.of.GetOp() == "NotEqual") &&
		!o.result.IsDead() && o.result.IsScalar() && !o.value.IsDead() && !o.value.IsScalar()
}

// itemArgs gives, for each operand that goes into a container, the number of axes before the item's own.
var itemArgs = map[string]int{
	"StackPushV2.elem": 0, "TensorArrayWriteV3.value": 0, "TensorArrayScatterV3.value": 1,
	"TensorListPushBack.tensor": 0, "TensorListSetItem.item": 0, "TensorListFromTensor.tensor": 1,
}

// differsFromOtherItems finds an item whose shape is not that of its container's
// earlier items, or not the one that its array declares.
func differsFromOtherItems(in *Inspection) func(operand) bool {
	makers, shapes := map[*pb.NodeDef]*pb.NodeDef{}, map[*pb.NodeDef][]int{}
	makerOf := func(n *pb.NodeDef) *pb.NodeDef { return cmp.Or(makers[n], n) }
	in.anyOperand(func(o operand) bool {
		if o.source != nil && (o.arg == "handle" || o.arg == "input_handle") {
			makers[o.of] = makerOf(o.source)
		}
		return false
	})
	return func(o operand) bool {
		outer, isItem := itemArgs[o.of.GetOp()+"."+o.arg]
		if !isItem || o.value.IsDead() || len(o.value.Shape()) < outer {
			return false
		}
		maker, shape := makerOf(o.of), o.value.Shape()[outer:]
		earlier, hasEarlier := shapes[maker]
		shapes[maker] = shape
		declared := maker.GetAttr()["element_shape"].GetShape()
		return hasEarlier && !slices.Equal(earlier, shape) || declared != nil && !declared.UnknownRank &&
			!slices.EqualFunc(declared.Dim, shape, func(d *pb.TensorShapeProto_Dim, size int) bool {
				return d.GetSize() < 0 || int(d.GetSize()) == size
			})
	}
}

func isUnbounded(o operand) bool {
	return (o.arg == "max_num_elements" || o.arg == "max_size") && hasNegative(o.value) ||
		o.of.Attr["dynamic_size"].GetB()
}

var itemReaders = strings.Fields(`AddN ZerosLike TensorListElementShape TensorListGather TensorListGetItem
	TensorListPopBack TensorListStack TensorArrayGatherV3 TensorArrayGradV3 TensorArrayReadV3`)

// readsUnshapedItems finds a read straight from a container that was made without
// its items' whole shape.
func readsUnshapedItems(in *Inspection) func(operand) bool {
	unshaped := map[*pb.NodeDef]bool{}
	in.anyOperand(func(o operand) bool {
		switch o.of.GetOp() {
		case "EmptyTensorList", "TensorListReserve":
			unshaped[o.of] = unshaped[o.of] || o.arg == "element_shape" && hasNegative(o.value)
		case "TensorArrayV3":
			shape := o.of.Attr["element_shape"].GetShape()
			unshaped[o.of] = shape == nil || shape.UnknownRank ||
				slices.ContainsFunc(shape.Dim, func(d *pb.TensorShapeProto_Dim) bool {
					return d.Size < 0
				})
		}
		return false
	})
	return func(o operand) bool { return unshaped[o.source] && slices.Contains(itemReaders, o.of.GetOp()) }
}
