package function

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/build"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec/pb"
)

// An editRow changes a function's structure; see fields.go for single values.
// Its apply reports whether it found something to change.
type editRow struct {
	what  string
	apply func(f *pb.FunctionDef, choice int) bool
}

func (d drawer) editFrom(rows []editRow) edit {
	row, choice := dice.Pick(d.Dice, rows...), d.Below(64)
	return edit{row.what, false, func(f *pb.FunctionDef, edited bool) bool { return edited && row.apply(f, choice) }}
}

// keepingEdit leaves the function the same.
func (d drawer) keepingEdit() edit {
	if d.OneIn(2) {
		return d.attrEdit("the encoding of a tensor", d.nested(mapTwins(d.encodingTwins(), pb.TensorAttr)))
	}
	return d.editFrom(keepingEdits)
}

// openEdit gives what an implementation may or may not call the same function.
func (d drawer) openEdit() edit {
	if d.OneIn(8) {
		return d.attrEdit("the encoding of a tensor in a list", mapTwins(d.encodingTwins(), func(t *pb.TensorProto) *pb.AttrValue {
			return pb.ListAttr(&pb.AttrValue_ListValue{Tensor: []*pb.TensorProto{t}})
		}))
	}
	return d.editFrom(openEdits)
}

// changingEdit gives a different function.
func (d drawer) changingEdit() edit {
	switch d.Below(8) {
	case 0:
		return d.editFrom(changingEdits)
	case 1, 2, 3:
		return d.attrEdit("", d.nested(d.differentAttrs()))
	}
	return d.fieldEdit()
}

// nested may put both values into the attrs of a func.
func (d drawer) nested(values twins[*pb.AttrValue]) twins[*pb.AttrValue] {
	if !d.OneIn(4) {
		return values
	}
	return mapTwins(values, func(v *pb.AttrValue) *pb.AttrValue {
		return pb.FuncAttr(&pb.NameAttrList{Name: "g", Attr: pb.Attrs{"a": v}})
	})
}

var keepingEdits = []editRow{
	{"the order of the nodes", func(f *pb.FunctionDef, choice int) bool { return reorder(f.NodeDef, choice) }},
	{"the order of the declared attrs", func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.Attr, choice) }},
	{"the order of the control outputs", func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.ControlOutput, choice) }},
	{"the order of a node's control inputs", onNode(func(n *pb.NodeDef, choice int) bool { return reorder(subgraph.ControlInputs(n), choice) })},
	{"a function attr without a value", func(f *pb.FunctionDef, _ int) bool {
		f.Attr = build.WithAttr(f.Attr, "_unset", &pb.AttrValue{})
		return true
	}},
}

var openEdits = []editRow{
	{"whether an input ends in :0", onNode(func(n *pb.NodeDef, choice int) bool { return build.ReplaceInput(n, choice, respell) })},
	{"a node attr that starts with _", onNode(func(n *pb.NodeDef, choice int) bool {
		n.Attr = build.WithAttr(n.Attr, "_note", pb.IntAttr(choice))
		return true
	})},
	{"an argument attr that starts with _", func(f *pb.FunctionDef, _ int) bool {
		f.ArgAttr = map[uint32]*pb.FunctionDef_ArgAttrs{0: {Attr: pb.Attrs{"_user_specified_name": pb.StringAttr("x")}}}
		return true
	}},
	{"where a node came from", onNode(func(n *pb.NodeDef, _ int) bool {
		n.ExperimentalDebugInfo = &pb.NodeDef_ExperimentalDebugInfo{OriginalNodeNames: []string{"old"}}
		return true
	})},
	{"an unknown field", func(f *pb.FunctionDef, choice int) bool {
		holders := []proto.Message{f, f.Signature, slices.Concat(f.Signature.OutputArg, f.Signature.InputArg)[0]}
		for _, n := range f.NodeDef {
			holders = append(holders, n)
		}
		holders[choice%len(holders)].ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1))
		return true
	}},
	{"a repeated node", func(f *pb.FunctionDef, choice int) bool { return repeat(&f.NodeDef, choice, proto.CloneOf) }},
	{"a repeated declaration of an attr", func(f *pb.FunctionDef, choice int) bool { return repeat(&f.Signature.Attr, choice, proto.CloneOf) }},
	{"a repeated control output", func(f *pb.FunctionDef, choice int) bool {
		return repeat(&f.Signature.ControlOutput, choice, strings.Clone)
	}},
	{"a repeated control input", onNode(func(n *pb.NodeDef, _ int) bool {
		return len(subgraph.ControlInputs(n)) > 0 && repeat(&n.Input, len(n.Input)-1, strings.Clone)
	})},
}

var changingEdits = []editRow{
	{"the order of the arguments", func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.InputArg, choice) }},
	{"the order of the results", func(f *pb.FunctionDef, choice int) bool { return reorder(f.Signature.OutputArg, choice) }},
	{"where the arguments end and the results begin", func(f *pb.FunctionDef, _ int) bool {
		s := f.Signature
		if len(s.OutputArg) == 0 { // an earlier edit has taken the last
			return false
		}
		s.InputArg, s.OutputArg = append(s.InputArg, s.OutputArg[0]), s.OutputArg[1:]
		return true
	}},
	{"the order of a node's data inputs", onNode(func(n *pb.NodeDef, choice int) bool {
		inputs := subgraph.DataInputs(n)
		isRespelt := func(input string) bool { return slices.Contains(inputs, respell(input)) }
		return !slices.ContainsFunc(inputs, isRespelt) && reorder(inputs, choice)
	})},
	{"a node's control inputs", onNode(func(n *pb.NodeDef, _ int) bool {
		data := len(subgraph.DataInputs(n))
		had := data < len(n.Input)
		n.Input = n.Input[:data]
		return had
	})},
	{"which result returns what", func(f *pb.FunctionDef, _ int) bool {
		differ := len(f.Ret) > 1 && f.Ret["r0"] != f.Ret["r1"] && f.Ret["r0"] != respell(f.Ret["r1"])
		if differ {
			f.Ret["r0"], f.Ret["r1"] = f.Ret["r1"], f.Ret["r0"]
		}
		return differ
	}},
	{"a function attr that starts with _", func(f *pb.FunctionDef, _ int) bool {
		f.Attr = build.WithAttr(f.Attr, "_noinline", pb.BoolAttr(true))
		return true
	}},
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

func repeat[E any](list *[]E, choice int, clone func(E) E) bool {
	return firstFrom(*list, choice, func(element E) bool {
		*list = append(*list, clone(element))
		return true
	})
}

// respell turns "a" into "a:0" and "n:out:0" into "n:out".
func respell(input string) string {
	if short, ok := strings.CutSuffix(input, ":0"); ok {
		return short
	}
	return input + ":0"
}
