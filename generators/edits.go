package generators

import (
	bytecodec "encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// An Edit changes a function in one way.
type Edit struct {
	Kind   int // a row of the table of edits
	Choice int // selects where it applies
}

// An editRow's apply reports whether it found something to change.
type editRow struct {
	what string
	// keepsMeaning says that an implementation may call the result equal.
	keepsMeaning bool
	apply        func(f *pb.FunctionDef, choice int) bool
}

var edits = []editRow{
	{"the order of the nodes", true, func(f *pb.FunctionDef, choice int) bool { return reorder(f.NodeDef, choice) }},
	{"the order of the declared attrs", true, func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.Attr, choice) }},
	{"the order of the control outputs", true, func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.ControlOutput, choice) }},
	{"the order of a node's control inputs", true, onNode(func(n *pb.NodeDef, choice int) bool { return reorder(n.Input[dataInputs(n):], choice) })},
	{"whether an input ends in :0", true, onNode(respellInput)},
	{"the encoding of a node's tensor attr", true, onNode(func(n *pb.NodeDef, choice int) bool { return recodeTensor(n.Attr, choice) })},
	{"the encoding of a function's tensor attr", true, func(f *pb.FunctionDef, choice int) bool { return recodeTensor(f.Attr, choice) }},
	{"the encoding of a default tensor", true, func(f *pb.FunctionDef, choice int) bool {
		return firstFrom(f.Signature.Attr, choice, func(a *pb.OpDef_AttrDef) bool { return recodeTensor(pb.Attrs{"": a.DefaultValue}, choice) })
	}},
	{"a node attr that starts with _", true, onNode(func(n *pb.NodeDef, choice int) bool {
		n.Attr = withAttr(n.Attr, "_note", pb.IntAttr(choice))
		return true
	})},
	{"a function attr without a value", true, func(f *pb.FunctionDef, _ int) bool {
		f.Attr = withAttr(f.Attr, "_unset", &pb.AttrValue{})
		return true
	}},
	{"an argument's attrs", true, func(f *pb.FunctionDef, _ int) bool {
		if len(f.Signature.InputArg) > 0 {
			f.ArgAttr = map[uint32]*pb.FunctionDef_ArgAttrs{0: {Attr: pb.Attrs{"_user_specified_name": pb.StringAttr("x")}}}
		}
		return f.ArgAttr != nil
	}},

	{"the function's name", false, changing(func(f *pb.FunctionDef) { f.Signature.Name += "2" })},
	{"the description", false, changing(func(f *pb.FunctionDef) { f.Signature.Description += "d" })},
	{"statefulness", false, changing(func(f *pb.FunctionDef) { f.Signature.IsStateful = !f.Signature.IsStateful })},
	{"a function attr", false, changing(func(f *pb.FunctionDef) { f.Attr = withAttr(f.Attr, "_noinline", pb.BoolAttr(true)) })},
	{"the number of nodes", false, changing(func(f *pb.FunctionDef) { f.NodeDef = append(f.NodeDef, &pb.NodeDef{Name: "more", Op: "NoOp"}) })},
	{"the order of the arguments", false, func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.InputArg, choice) }},
	{"the order of the results", false, func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.OutputArg, choice) }},
	{"what is returned", false, func(f *pb.FunctionDef, _ int) bool {
		differ := len(f.Ret) > 1 && f.Ret["r0"] != f.Ret["r1"]
		if differ {
			f.Ret["r0"] = f.Ret["r1"]
		}
		return differ
	}},
	{"a control return", false, func(f *pb.FunctionDef, choice int) bool {
		return firstFrom(f.Signature.ControlOutput, choice, func(output string) bool {
			return firstFrom(f.NodeDef, choice, func(n *pb.NodeDef) bool {
				f.ControlRet[output] = n.Name
				return n.Name != output
			})
		})
	}},
	{"a node's device", false, onNode(func(n *pb.NodeDef, _ int) bool {
		n.Device = "/device:CPU:0"
		return true
	})},
	{"a node's op", false, onNode(func(n *pb.NodeDef, _ int) bool {
		other, ok := map[string]string{"AddV2": "Sub", "Sub": "Mul", "Neg": "Abs", "Identity": "Snapshot", "Less": "Greater"}[n.Op]
		if ok {
			n.Op = other
		}
		return ok
	})},
	{"the order of a node's data inputs", false, onNode(func(n *pb.NodeDef, choice int) bool { return reorder(n.Input[:dataInputs(n)], choice) })},
	{"a node's control inputs", false, onNode(func(n *pb.NodeDef, _ int) bool {
		data := dataInputs(n)
		had := data < len(n.Input)
		n.Input = n.Input[:data]
		return had
	})},
	{"a constant's value", false, onNode(func(n *pb.NodeDef, _ int) bool {
		values := n.Attr["value"].GetTensor().GetFloatVal()
		if len(values) > 0 {
			values[len(values)-1] = -values[len(values)-1] // the sign of zero counts too
		}
		return len(values) > 0
	})},
}

func changing(change func(*pb.FunctionDef)) func(*pb.FunctionDef, int) bool {
	return func(f *pb.FunctionDef, _ int) bool {
		change(f)
		return true
	}
}

// firstFrom tries the elements in turn, from a chosen one, until try succeeds.
func firstFrom[E any](list []E, choice int, try func(E) bool) bool {
	for i := range list {
		if try(list[(choice+i)%len(list)]) {
			return true
		}
	}
	return false
}

func onNode(apply func(n *pb.NodeDef, choice int) bool) func(*pb.FunctionDef, int) bool {
	return func(f *pb.FunctionDef, choice int) bool {
		return firstFrom(f.NodeDef, choice, func(n *pb.NodeDef) bool { return apply(n, choice) })
	}
}

func reorder[E comparable](list []E, choice int) bool {
	if len(list) < 2 {
		return false
	}
	before := slices.Clone(list)
	slices.Reverse(list[choice%(len(list)-1):])
	return !slices.Equal(before, list)
}

func dataInputs(n *pb.NodeDef) int {
	if at := slices.IndexFunc(n.Input, func(input string) bool { return strings.HasPrefix(input, "^") }); at >= 0 {
		return at
	}
	return len(n.Input)
}

// respellInput turns "a" into "a:0" and "n:out:0" into "n:out".
func respellInput(n *pb.NodeDef, choice int) bool {
	data := dataInputs(n)
	if data == 0 {
		return false
	}
	input := &n.Input[choice%data]
	if !strings.Contains(*input, ":") {
		*input += ":0"
		return true
	}
	var changed bool
	*input, changed = strings.CutSuffix(*input, ":0")
	return changed
}

// recodeTensor writes one tensor, at any depth in attrs, in another way.
func recodeTensor(attrs pb.Attrs, choice int) bool {
	return firstFrom(slices.Sorted(maps.Keys(attrs)), choice, func(name string) bool {
		value := attrs[name]
		if value.GetTensor() != nil {
			return recode(value.GetTensor(), choice)
		}
		return firstFrom(value.GetList().GetTensor(), choice, func(t *pb.TensorProto) bool { return recode(t, choice) }) ||
			firstFrom(append([]*pb.NameAttrList{value.GetFunc()}, value.GetList().GetFunc()...), choice,
				func(f *pb.NameAttrList) bool { return recodeTensor(f.GetAttr(), choice) })
	})
}

func recode(t *pb.TensorProto, choice int) bool {
	value, err := spec.TensorFromProto(t)
	listed := elements(pb.TensorAttr(t))
	if err != nil || listed.Len() == 0 {
		return false
	}
	// Dropping the last entry is an encoding of the same value if it was a repeat or, alone, zero.
	if choice%2 == 0 {
		shorter := withoutLast(t)
		if same, err := spec.TensorFromProto(shorter); err == nil && Identical(same.Proto(), value.Proto()) {
			listed.Truncate(listed.Len() - 1)
			return true
		}
	}
	content, err := bytecodec.Append(nil, bytecodec.LittleEndian, value.Elements())
	if err != nil { // strings have no fixed width
		return false
	}
	listed.Truncate(0)
	t.TensorContent = content
	return true
}

func withoutLast(t *pb.TensorProto) *pb.TensorProto {
	attr := pb.TensorAttr(t)
	shorter := withoutElements(attr, elements(attr).Len()-1, 1).GetTensor()
	shorter.TensorShape = t.TensorShape
	return shorter
}
