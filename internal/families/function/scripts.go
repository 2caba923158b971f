package function

// Calls on the call frame and on the function library, and queries of ArgNumType.

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// ArgQueries draws arguments of every form, and attrs of which some are missing.
func ArgQueries(settings steering.Settings) *rapid.Generator[Loose] {
	return loose(func(d drawer) proto.Message {
		dtype := func() spec.DType { return d.dtypeTwins()[0] }
		query := &protocol.ArgQuery{
			Arg: &pb.OpDef_ArgDef{
				Name: "x", IsRef: d.OneIn(4), Type: dice.Pick(d.Dice, 0, 0, dtype()),
				TypeAttr: dice.Pick(d.Dice, "", "T", "U"), NumberAttr: dice.Pick(d.Dice, "", "N"),
				TypeListAttr: dice.Pick(d.Dice, "", "", "", "L"),
			},
			Attrs: pb.Attrs{
				"T": pb.TypeAttr(dtype()), "U": pb.TypeAttr(dtype()),
				"N": pb.IntAttr(dice.Pick(d.Dice, 0, 1, 2, 3, 300)),
				"L": pb.TypesAttr(lists.Times(d.Below(4), dtype)...),
			},
		}
		delete(query.Attrs, dice.Pick(d.Dice, "", "", "T", "U", "N", "L"))
		return query
	})(settings)
}

// FrameScripts draws calls of these methods, most of them right.
func FrameScripts(methods ...protocol.FrameScript_Call_Method) func(steering.Settings) *rapid.Generator[Loose] {
	return loose(func(d drawer) proto.Message {
		dtype := func() spec.DType { return dice.Pick(d.Dice, spec.Float32, spec.Int32, spec.Int64, spec.Bool) }
		tensor := func(wanted spec.DType) *pb.TensorProto {
			if d.OneIn(8) {
				wanted = dtype()
			}
			value := float64(d.Below(16))
			return literal.Filled(wanted, dice.Pick(d.Dice, nil, nil, []int{2}, []int{0}), func() float64 { return value }).Proto()
		}
		script := &protocol.FrameScript{
			ArgTypes: lists.Times(d.Below(4), dtype), ResultTypes: lists.Times(d.Below(4), dtype),
		}
		script.Calls = lists.Times(d.Between(1, 12), func() *protocol.FrameScript_Call {
			call := &protocol.FrameScript_Call{Method: dice.Pick(d.Dice, methods...)}
			switch call.Method {
			case protocol.FrameScript_Call_SET_ARGS:
				count := dice.Pick(d.Dice, len(script.ArgTypes), len(script.ArgTypes), len(script.ArgTypes), d.Below(4))
				call.Tensors = lists.Map(slices.Concat(script.ArgTypes, lists.Times(3, dtype))[:count], tensor)
			case protocol.FrameScript_Call_GET_ARG:
				call.Index = d.index(len(script.ArgTypes))
			case protocol.FrameScript_Call_SET_RESULT:
				wanted := dtype()
				if call.Index = d.index(len(script.ResultTypes)); call.Index >= 0 && int(call.Index) < len(script.ResultTypes) {
					wanted = script.ResultTypes[call.Index]
				}
				call.Tensors = []*pb.TensorProto{tensor(wanted)}
			}
			return call
		})
		return script
	})
}

// index is mostly within a list of this length.
func (d drawer) index(length int) int32 {
	if length == 0 || d.OneIn(8) {
		return dice.Pick(d.Dice, int32(length), -1, 1<<31-1, -1<<31)
	}
	return int32(d.Below(length))
}

// LibraryScripts draws calls of these methods on a few names, so that they clash.
// Every script ends with the first method.
func LibraryScripts(methods ...protocol.LibraryScript_Call_Method) func(steering.Settings) *rapid.Generator[Loose] {
	return loose(func(d drawer) proto.Message {
		script := &protocol.LibraryScript{}
		if d.OneIn(4) {
			script.Registered = &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{d.libraryFunction("h")}}
		}
		script.Calls = lists.Times(d.Below(16), func() *protocol.LibraryScript_Call { return d.libraryCall(dice.Pick(d.Dice, methods...)) })
		script.Calls = append(script.Calls, d.libraryCall(methods[0]))
		return script
	})
}

func (d drawer) functionName() string {
	return dice.Pick(d.Dice, "f", "f", "f", "g", "g", "g", "h", "Neg")
}

func (d drawer) libraryCall(method protocol.LibraryScript_Call_Method) *protocol.LibraryScript_Call {
	call := &protocol.LibraryScript_Call{Method: method, OnSecond: d.OneIn(4)}
	switch method {
	case protocol.LibraryScript_Call_ADD_FUNCTION:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(1, 0)}
	case protocol.LibraryScript_Call_ADD_GRADIENT:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(0, 1)}
	case protocol.LibraryScript_Call_ADD_LIBRARY:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(d.Below(3), d.Below(6))}
	case protocol.LibraryScript_Call_ADD_CONCURRENTLY:
		call.Libraries = lists.Times(d.Between(2, 3), func() *pb.FunctionDefLibrary { return d.library(d.Between(1, 2), d.Below(2)) })
	case protocol.LibraryScript_Call_ADD_OTHER, protocol.LibraryScript_Call_COPY_OTHER, protocol.LibraryScript_Call_REBUILD_OTHER:
		call.OnSecond = !call.OnSecond
	case protocol.LibraryScript_Call_GET_STRING_ATTR, protocol.LibraryScript_Call_GET_BOOL_ATTR:
		call.Name, call.Node = dice.Pick(d.Dice, "a", "a", "a", "b"), &pb.NodeDef{Name: "n", Op: dice.Pick(d.Dice, d.functionName(), spec.GradientOp), Attr: pb.Attrs{}}
		if d.OneIn(4) {
			call.Node.Attr[call.Name] = d.flagOrText()
		}
		if !d.OneIn(8) {
			call.Node.Attr[spec.FuncAttr] = pb.FuncAttr(&pb.NameAttrList{Name: d.functionName()})
		}
	default:
		call.Name = d.functionName()
	}
	return call
}

func (d drawer) library(functions, gradients int) *pb.FunctionDefLibrary {
	return &pb.FunctionDefLibrary{
		Function: lists.Times(functions, func() *pb.FunctionDef { return d.libraryFunction(d.functionName()) }),
		Gradient: lists.Times(gradients, func() *pb.GradientDef {
			return &pb.GradientDef{FunctionName: dice.Pick(d.Dice, "f", "g", "h", d.functionName()), GradientFunc: dice.Pick(d.Dice, "g", "f", "h", "")}
		}),
	}
}

func (d drawer) flagOrText() *pb.AttrValue {
	return dice.Pick(d.Dice, pb.BoolAttr(true), pb.BoolAttr(false), pb.StringAttr("s"), pb.StringAttr(""))
}

// libraryFunction often repeats itself, with the nodes in either order.
func (d drawer) libraryFunction(name string) *pb.FunctionDef {
	f := &pb.FunctionDef{
		Signature: &pb.OpDef{Name: name},
		NodeDef:   []*pb.NodeDef{{Name: "a", Op: "NoOp"}, {Name: "b", Op: "NoOp"}},
		Attr:      pb.Attrs{"a": pb.StringAttr(name)},
	}
	if d.OneIn(2) {
		slices.Reverse(f.NodeDef)
	}
	switch d.Below(8) {
	case 5, 6:
		f.Attr["a"] = d.flagOrText()
	case 7:
		f.Signature.InputArg = []*pb.OpDef_ArgDef{{Name: "x", Type: spec.Float32}}
	}
	return f
}
