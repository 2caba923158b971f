package generators

// Calls on the call frame and on the function library, and queries of ArgNumType.

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Loose is a message that stays a valid case whatever is taken from its lists.
type Loose struct{ Message proto.Message }

// Smaller lists the message without each element of its lists, at any depth.
func (l Loose) Smaller() iter.Seq[Loose] {
	return func(yield func(Loose) bool) {
		for position := 0; ; position++ {
			smaller := proto.Clone(l.Message)
			if dropElement(smaller.ProtoReflect(), position) >= 0 || !yield(Loose{smaller}) {
				return
			}
		}
	}
}

// dropElement counts position down along the elements, and drops the one at which
// it goes below zero. It returns what is left of position.
func dropElement(m protoreflect.Message, position int) int {
	fields := m.Descriptor().Fields()
	for i := 0; i < fields.Len() && position >= 0 && m.Descriptor().Name() != "TensorProto"; i++ {
		switch field := fields.Get(i); {
		case !m.Has(field) || field.IsMap():
		case field.IsList():
			list := m.Mutable(field).List()
			if position < list.Len() {
				dropRun(list, position, 1)
				return -1
			}
			position -= list.Len()
			for k := 0; field.Message() != nil && k < list.Len() && position >= 0; k++ {
				position = dropElement(list.Get(k).Message(), position)
			}
		case field.Message() != nil:
			position = dropElement(m.Mutable(field).Message(), position)
		}
	}
	return position
}

func dropRun(list protoreflect.List, start, count int) {
	for i := start; i+count < list.Len(); i++ {
		list.Set(i, list.Get(i+count))
	}
	list.Truncate(list.Len() - count)
}

func loose(draw func(dice) proto.Message) func(Settings) *rapid.Generator[Loose] {
	return func(Settings) *rapid.Generator[Loose] {
		return rapid.Custom(func(t *rapid.T) Loose { return Loose{draw(dice{t})} })
	}
}

func times[E any](count int, draw func() E) []E {
	return mapSlice(make([]E, count), func(E) E { return draw() })
}

// ArgQueries draws arguments of every form, and attrs of which some are missing.
func ArgQueries(settings Settings) *rapid.Generator[Loose] {
	return loose(func(d dice) proto.Message {
		dtype := func() spec.DType { return d.dtypeTwins()[0] }
		query := &protocol.ArgQuery{
			Arg: &pb.OpDef_ArgDef{
				Name: "x", IsRef: d.oneIn(4), Type: pick(d, 0, 0, dtype()),
				TypeAttr: pick(d, "", "T", "U"), NumberAttr: pick(d, "", "N"), TypeListAttr: pick(d, "", "", "", "L"),
			},
			Attrs: pb.Attrs{
				"T": pb.TypeAttr(dtype()), "U": pb.TypeAttr(dtype()),
				"N": pb.IntAttr(pick(d, 0, 1, 2, 3, 300)), "L": pb.TypesAttr(times(d.below(4), dtype)...),
			},
		}
		delete(query.Attrs, pick(d, "", "", "T", "U", "N", "L"))
		return query
	})(settings)
}

// FrameScripts draws calls of these methods, most of them right.
func FrameScripts(methods ...protocol.FrameScript_Call_Method) func(Settings) *rapid.Generator[Loose] {
	return loose(func(d dice) proto.Message {
		dtype := func() spec.DType { return pick(d, spec.Float32, spec.Int32, spec.Int64, spec.Bool) }
		tensor := func(wanted spec.DType) *pb.TensorProto {
			if d.oneIn(8) {
				wanted = dtype()
			}
			value := float64(d.below(16))
			return filled(newType(wanted, pick(d, nil, nil, []int{2}, []int{0})...), func() float64 { return value }).Proto()
		}
		script := &protocol.FrameScript{ArgTypes: times(d.below(4), dtype), ResultTypes: times(d.below(4), dtype)}
		script.Calls = times(d.between(1, 12), func() *protocol.FrameScript_Call {
			call := &protocol.FrameScript_Call{Method: pick(d, methods...)}
			switch call.Method {
			case protocol.FrameScript_Call_SET_ARGS:
				count := pick(d, len(script.ArgTypes), len(script.ArgTypes), len(script.ArgTypes), d.below(4))
				call.Tensors = mapSlice(slices.Concat(script.ArgTypes, times(3, dtype))[:count], tensor)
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
func (d dice) index(length int) int32 {
	if length == 0 || d.oneIn(8) {
		return pick(d, int32(length), -1, 1<<31-1, -1<<31)
	}
	return int32(d.below(length))
}

// LibraryScripts draws calls of these methods on a few names, so that they clash.
// Every script ends with the first method.
func LibraryScripts(methods ...protocol.LibraryScript_Call_Method) func(Settings) *rapid.Generator[Loose] {
	return loose(func(d dice) proto.Message {
		script := &protocol.LibraryScript{}
		if d.oneIn(4) {
			script.Registered = &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{d.libraryFunction("h")}}
		}
		script.Calls = times(d.below(16), func() *protocol.LibraryScript_Call { return d.libraryCall(pick(d, methods...)) })
		script.Calls = append(script.Calls, d.libraryCall(methods[0]))
		return script
	})
}

func (d dice) functionName() string { return pick(d, "f", "f", "f", "g", "g", "g", "h", "Neg") }

func (d dice) libraryCall(method protocol.LibraryScript_Call_Method) *protocol.LibraryScript_Call {
	call := &protocol.LibraryScript_Call{Method: method, OnSecond: d.oneIn(4)}
	switch method {
	case protocol.LibraryScript_Call_ADD_FUNCTION:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(1, 0)}
	case protocol.LibraryScript_Call_ADD_GRADIENT:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(0, 1)}
	case protocol.LibraryScript_Call_ADD_LIBRARY:
		call.Libraries = []*pb.FunctionDefLibrary{d.library(d.below(3), d.below(6))}
	case protocol.LibraryScript_Call_ADD_CONCURRENTLY:
		call.Libraries = times(d.between(2, 3), func() *pb.FunctionDefLibrary { return d.library(d.between(1, 2), d.below(2)) })
	case protocol.LibraryScript_Call_ADD_OTHER, protocol.LibraryScript_Call_COPY_OTHER, protocol.LibraryScript_Call_REBUILD_OTHER:
		call.OnSecond = !call.OnSecond
	case protocol.LibraryScript_Call_GET_STRING_ATTR, protocol.LibraryScript_Call_GET_BOOL_ATTR:
		call.Name, call.Node = pick(d, "a", "a", "a", "b"), &pb.NodeDef{Name: "n", Op: pick(d, d.functionName(), spec.GradientOp), Attr: pb.Attrs{}}
		if d.oneIn(4) {
			call.Node.Attr[call.Name] = d.flagOrText()
		}
		if !d.oneIn(8) {
			call.Node.Attr[spec.FuncAttr] = pb.FuncAttr(&pb.NameAttrList{Name: d.functionName()})
		}
	default:
		call.Name = d.functionName()
	}
	return call
}

func (d dice) library(functions, gradients int) *pb.FunctionDefLibrary {
	return &pb.FunctionDefLibrary{
		Function: times(functions, func() *pb.FunctionDef { return d.libraryFunction(d.functionName()) }),
		Gradient: times(gradients, func() *pb.GradientDef {
			return &pb.GradientDef{FunctionName: pick(d, "f", "g", "h", d.functionName()), GradientFunc: pick(d, "g", "f", "h", "")}
		}),
	}
}

func (d dice) flagOrText() *pb.AttrValue {
	return pick(d, pb.BoolAttr(true), pb.BoolAttr(false), pb.StringAttr("s"), pb.StringAttr(""))
}

// libraryFunction often repeats itself, with the nodes in either order.
func (d dice) libraryFunction(name string) *pb.FunctionDef {
	f := &pb.FunctionDef{
		Signature: &pb.OpDef{Name: name},
		NodeDef:   []*pb.NodeDef{{Name: "a", Op: "NoOp"}, {Name: "b", Op: "NoOp"}},
		Attr:      pb.Attrs{"a": pb.StringAttr(name)},
	}
	if d.oneIn(2) {
		slices.Reverse(f.NodeDef)
	}
	switch d.below(8) {
	case 5, 6:
		f.Attr["a"] = d.flagOrText()
	case 7:
		f.Signature.InputArg = []*pb.OpDef_ArgDef{{Name: "x", Type: spec.Float32}}
	}
	return f
}
