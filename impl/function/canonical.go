package function

// Equality, hashes and keys all read the canonical encoding in this file, so
// they cannot disagree. Two messages encode alike exactly if they mean the same.

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

func appendInt[I int | int32 | int64 | uint32 | pb.DataType](b []byte, v I) []byte {
	return binary.AppendUvarint(b, uint64(v))
}

func appendText[S string | []byte](b []byte, s S) []byte {
	return append(appendInt(b, len(s)), s...)
}

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}

func appendFloat(b []byte, v float32) []byte {
	return binary.LittleEndian.AppendUint32(b, math.Float32bits(v))
}

func appendEach[E any](b []byte, list []E, appendOne func([]byte, E) []byte) []byte {
	b = appendInt(b, len(list))
	for _, element := range list {
		b = appendOne(b, element)
	}
	return b
}

func appendMap[K cmp.Ordered, V any](b []byte, m map[K]V, appendKey func([]byte, K) []byte, appendValue func([]byte, V) []byte) []byte {
	b = appendInt(b, len(m))
	if len(m) == 0 {
		return b
	}
	type entry struct {
		key   K
		value V
	}
	entries := make([]entry, 0, 8)
	for key, value := range m {
		if entries = append(entries, entry{key, value}); len(entries) == len(m) {
			break // spares the iterator its scan for more
		}
	}
	slices.SortFunc(entries, func(x, y entry) int { return cmp.Compare(x.key, y.key) })
	for _, e := range entries {
		b = appendValue(appendKey(b, e.key), e.value)
	}
	return b
}

// appendMessage serves the messages that have only one way to say a thing.
func appendMessage[M interface {
	proto.Message
	comparable
}](b []byte, m M) []byte {
	var absent M
	if m == absent {
		return appendInt(b, 0)
	}
	// The one possible error is invalid UTF-8, and the output is whole despite it.
	out, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend(append(b, 1, 0, 0, 0, 0), m)
	binary.LittleEndian.PutUint32(out[len(b)+1:], uint32(len(out)-len(b)))
	return out
}

// appendUnknown keeps fields of a newer TensorFlow, which may well have a meaning.
func appendUnknown(b []byte, m proto.Message) []byte {
	return appendText[[]byte](b, m.ProtoReflect().GetUnknown())
}

// appendHeader encodes all of f but its nodes.
func appendHeader(b []byte, f *pb.FunctionDef) []byte {
	attrs := pb.Attrs{}
	for name, value := range f.GetAttr() {
		if value.GetValue() != nil || len(value.UnknownFields()) > 0 {
			attrs[name] = value
		}
	}
	b = appendAttrs(appendSignature(appendUnknown(b, f), f.GetSignature()), attrs)
	b = appendMap(b, f.GetRet(), appendText, appendText)
	b = appendMap(b, f.GetControlRet(), appendText, appendText)
	b = appendMap(b, f.GetResourceArgUniqueId(), appendInt, appendInt)
	return appendMap(b, f.GetArgAttr(), appendInt, func(b []byte, arg *pb.FunctionDef_ArgAttrs) []byte {
		return appendAttrs(appendUnknown(b, arg), arg.GetAttr())
	})
}

func appendSignature(b []byte, s *pb.OpDef) []byte {
	b = appendText(appendText(appendText(b, s.GetName()), s.GetSummary()), s.GetDescription())
	b = appendEach(appendEach(b, s.GetInputArg(), appendMessage), s.GetOutputArg(), appendMessage)
	b = appendMessage(appendSet(appendUnknown(b, s), s.GetControlOutput()), s.GetDeprecation())
	for _, flag := range [...]bool{
		s.GetIsStateful(), s.GetIsAggregate(), s.GetIsCommutative(),
		s.GetAllowsUninitializedInput(), s.GetIsDistributedCommunication(),
	} {
		b = appendBool(b, flag)
	}
	declared := make([]string, len(s.GetAttr()))
	for i, attr := range s.GetAttr() {
		one := appendText(appendText(appendText(appendUnknown(nil, attr), attr.GetName()), attr.GetType()), attr.GetDescription())
		one = appendInt(appendBool(one, attr.GetHasMinimum()), attr.GetMinimum())
		declared[i] = string(appendAttr(appendAttr(one, attr.GetDefaultValue()), attr.GetAllowedValues()))
	}
	return appendSet(b, declared)
}

func appendTexts(b []byte, texts []string) []byte {
	b = appendInt(b, len(texts))
	for _, text := range texts {
		b = append(appendInt(b, len(text)), text...)
	}
	return b
}

func appendSet(b []byte, texts []string) []byte {
	if len(texts) > 1 && !slices.IsSorted(texts) {
		texts = slices.Sorted(slices.Values(texts))
	}
	return appendTexts(b, texts)
}

func (e *encoder) appendNode(b []byte, n *pb.NodeDef) []byte {
	b = appendText(appendText(appendText(b, n.GetName()), n.GetOp()), n.GetDevice())
	inputs := n.GetInput()
	data := len(inputs)
	for data > 0 && strings.HasPrefix(inputs[data-1], "^") {
		data--
	}
	b = appendSet(appendTexts(b, inputs[:data]), inputs[data:])
	b = e.appendAttrs(appendText(b, n.UnknownFields()), n.GetAttr())
	return appendMessage(appendMessage(b, n.GetExperimentalDebugInfo()), n.GetExperimentalType())
}

// appendAttrs is the function of that name, but first tries the last node's names.
func (e *encoder) appendAttrs(b []byte, attrs pb.Attrs) []byte {
	if len(attrs) >= len(e.attrNames) {
		return appendAttrs(b, attrs)
	}
	names, start := &e.attrNames[len(attrs)], len(b)
	b = appendInt(b, len(attrs))
	found := 0
	for _, name := range *names {
		value, ok := attrs[name]
		if !ok {
			break
		}
		b, found = appendAttr(appendText(b, name), value), found+1
	}
	if found == len(attrs) {
		return b
	}
	*names = slices.AppendSeq((*names)[:0], maps.Keys(attrs))
	slices.Sort(*names)
	return e.appendAttrs(b[:start], attrs)
}

func appendAttrs(b []byte, attrs pb.Attrs) []byte { return appendMap(b, attrs, appendText, appendAttr) }

func appendFunc(b []byte, f *pb.NameAttrList) []byte {
	return appendAttrs(appendText(appendUnknown(b, f), f.GetName()), f.GetAttr())
}

func appendAttr(b []byte, value *pb.AttrValue) []byte {
	b = append(appendText(b, value.UnknownFields()), byte(ops.KindOf(value)))
	switch v := value.GetValue().(type) {
	case *pb.AttrValue_Type:
		return appendInt(b, v.Type)
	case *pb.AttrValue_S:
		return appendText(b, v.S)
	case *pb.AttrValue_I:
		return appendInt(b, v.I)
	case *pb.AttrValue_F:
		return appendFloat(b, v.F)
	case *pb.AttrValue_B:
		return appendBool(b, v.B)
	case *pb.AttrValue_Shape:
		return appendShape(b, v.Shape)
	case *pb.AttrValue_Tensor:
		return appendTensor(b, v.Tensor)
	case *pb.AttrValue_Func:
		return appendFunc(b, v.Func)
	case *pb.AttrValue_Placeholder:
		return appendText(append(b, '$'), v.Placeholder)
	case *pb.AttrValue_List:
		return appendList(append(b, '['), v.List)
	}
	return append(b, 0)
}

func appendList(b []byte, l *pb.AttrValue_ListValue) []byte {
	b = appendEach(appendEach(appendUnknown(b, l), l.GetS(), appendText), l.GetI(), appendInt)
	b = appendEach(appendEach(b, l.GetF(), appendFloat), l.GetB(), appendBool)
	b = appendEach(appendEach(b, l.GetType(), appendInt), l.GetShape(), appendShape)
	return appendEach(appendEach(b, l.GetTensor(), appendTensor), l.GetFunc(), appendFunc)
}

func appendShape(b []byte, shape *pb.TensorShapeProto) []byte {
	return appendEach(appendBool(appendUnknown(b, shape), shape.GetUnknownRank()), shape.GetDim(), func(b []byte, dim *pb.TensorShapeProto_Dim) []byte {
		return appendText(appendInt(appendUnknown(b, dim), dim.GetSize()), dim.GetName())
	})
}
