package function

// Equality, hashes and keys all read the canonical encoding in this file, so
// they cannot disagree. Two messages encode alike exactly if they mean the same.

import (
	"cmp"
	"encoding/binary"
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
	if len(s) == 0 {
		return append(b, 0)
	}
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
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

// appendUnordered is appendEach for a list whose order does not count.
func appendUnordered[E any](b []byte, list []E, appendOne func([]byte, E) []byte) []byte {
	if len(list) < 2 {
		return appendEach(b, list, appendOne)
	}
	encodings := make([]string, len(list))
	for i, element := range list {
		extended := appendOne(b, element)
		encodings[i], b = string(extended[len(b):]), extended[:len(b)]
	}
	slices.Sort(encodings)
	return appendEach(b, encodings, func(b []byte, encoding string) []byte { return append(b, encoding...) })
}

type entry[K cmp.Ordered, V any] struct {
	key   K
	value V
}

// appendSorted fills an empty list with the entries of m.
func appendSorted[K cmp.Ordered, V any](entries []entry[K, V], m map[K]V) []entry[K, V] {
	if len(m) == 0 {
		return entries
	}
	for key, value := range m {
		if entries = append(entries, entry[K, V]{key, value}); len(entries) == len(m) {
			break // spares the iterator its scan for more
		}
	}
	if len(entries) > 1 {
		slices.SortFunc(entries, func(x, y entry[K, V]) int { return cmp.Compare(x.key, y.key) })
	}
	return entries
}

func appendMap[K cmp.Ordered, V any](b []byte, m map[K]V, appendKey func([]byte, K) []byte, appendValue func([]byte, V) []byte) []byte {
	b = appendInt(b, len(m))
	if len(m) == 0 {
		return b
	}
	for _, e := range appendSorted(make([]entry[K, V], 0, 8), m) {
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
func appendUnknown(b, fields []byte) []byte { return appendText(b, fields) }

// appendHeader encodes all of f but its nodes.
func appendHeader(b []byte, f *pb.FunctionDef) []byte {
	b = appendSignature(appendUnknown(b, f.UnknownFields()), f.GetSignature())
	for _, attr := range appendSorted(make([]attrEntry, 0, 4), f.GetAttr()) {
		if value := attr.value; value.GetValue() != nil || len(value.UnknownFields()) > 0 {
			b = appendAttr(appendText(appendBool(b, true), attr.key), value)
		}
	}
	b = appendBool(b, false) // no more attrs
	b = appendMap(appendRet(b, f), f.GetControlRet(), appendText, appendText)
	b = appendMap(b, f.GetResourceArgUniqueId(), appendInt, appendInt)
	return appendMap(b, f.GetArgAttr(), appendInt, func(b []byte, arg *pb.FunctionDef_ArgAttrs) []byte {
		return appendAttrs(appendUnknown(b, arg.ProtoReflect().GetUnknown()), arg.GetAttr())
	})
}

// appendRet looks a sole result up, which is much quicker than iterating over the map.
func appendRet(b []byte, f *pb.FunctionDef) []byte {
	if results := f.GetSignature().GetOutputArg(); len(results) == 1 && len(f.Ret) == 1 {
		if tensor, ok := f.Ret[results[0].GetName()]; ok {
			return appendText(appendText(appendInt(b, 1), results[0].GetName()), tensor)
		}
	}
	return appendMap(b, f.GetRet(), appendText, appendText)
}

func appendSignature(b []byte, s *pb.OpDef) []byte {
	b = appendText(appendText(appendText(b, s.GetName()), s.GetSummary()), s.GetDescription())
	b = appendEach(appendEach(b, s.GetInputArg(), appendArg), s.GetOutputArg(), appendArg)
	b = appendMessage(appendSet(appendUnknown(b, s.UnknownFields()), s.GetControlOutput()), s.GetDeprecation())
	for _, flag := range [...]bool{
		s.GetIsStateful(), s.GetIsAggregate(), s.GetIsCommutative(),
		s.GetAllowsUninitializedInput(), s.GetIsDistributedCommunication(),
	} {
		b = appendBool(b, flag)
	}
	return appendUnordered(b, s.GetAttr(), func(b []byte, attr *pb.OpDef_AttrDef) []byte {
		b = appendText(appendText(appendText(appendUnknown(b, attr.UnknownFields()), attr.GetName()), attr.GetType()), attr.GetDescription())
		b = appendInt(appendBool(b, attr.GetHasMinimum()), attr.GetMinimum())
		return appendAttr(appendAttr(b, attr.GetDefaultValue()), attr.GetAllowedValues())
	})
}

func appendArg(b []byte, arg *pb.OpDef_ArgDef) []byte {
	b = appendText(appendText(appendUnknown(b, arg.UnknownFields()), arg.GetName()), arg.GetDescription())
	b = appendText(appendText(appendText(b, arg.GetTypeAttr()), arg.GetNumberAttr()), arg.GetTypeListAttr())
	b = appendBool(appendInt(b, arg.GetType()), arg.GetIsRef())
	return appendMessage(appendEach(b, arg.GetHandleData(), appendMessage), arg.GetExperimentalFullType())
}

func appendTexts(b []byte, texts []string) []byte {
	b = appendInt(b, len(texts))
	for _, text := range texts {
		b = appendText(b, text)
	}
	return b
}

func appendSet(b []byte, texts []string) []byte {
	if len(texts) > 1 {
		texts = append(make([]string, 0, 16), texts...)
		slices.Sort(texts)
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
	b = appendInt(b, len(n.GetAttr()))
	for _, attr := range e.sortedAttrs(n.GetAttr()) {
		b = appendAttr(appendText(b, attr.key), attr.value)
	}
	if !isAnnotated(n) {
		return appendBool(b, false)
	}
	return appendAnnotations(appendBool(b, true), n)
}

func isAnnotated(n *pb.NodeDef) bool {
	return n.GetExperimentalDebugInfo() != nil || n.GetExperimentalType() != nil || len(n.UnknownFields()) > 0
}

func appendAnnotations(b []byte, n *pb.NodeDef) []byte {
	info := n.GetExperimentalDebugInfo()
	if b = appendBool(b, info != nil); info != nil {
		b = appendTexts(appendTexts(appendUnknown(b, info.ProtoReflect().GetUnknown()), info.OriginalNodeNames), info.OriginalFuncNames)
	}
	return appendMessage(appendUnknown(b, n.UnknownFields()), n.GetExperimentalType())
}

func appendAttrs(b []byte, attrs pb.Attrs) []byte { return appendMap(b, attrs, appendText, appendAttr) }

func appendFunc(b []byte, f *pb.NameAttrList) []byte {
	return appendAttrs(appendText(appendUnknown(b, f.UnknownFields()), f.GetName()), f.GetAttr())
}

func appendAttr(b []byte, value *pb.AttrValue) []byte {
	b = append(appendUnknown(b, value.UnknownFields()), byte(ops.KindOf(value)))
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
	b = appendEach(appendEach(appendUnknown(b, l.UnknownFields()), l.GetS(), appendText), l.GetI(), appendInt)
	b = appendEach(appendEach(b, l.GetF(), appendFloat), l.GetB(), appendBool)
	b = appendEach(appendEach(b, l.GetType(), appendInt), l.GetShape(), appendShape)
	return appendEach(appendEach(b, l.GetTensor(), appendTensor), l.GetFunc(), appendFunc)
}

func appendShape(b []byte, shape *pb.TensorShapeProto) []byte {
	return appendEach(appendBool(appendUnknown(b, shape.UnknownFields()), shape.GetUnknownRank()), shape.GetDim(), func(b []byte, dim *pb.TensorShapeProto_Dim) []byte {
		return appendText(appendInt(appendUnknown(b, dim.UnknownFields()), dim.GetSize()), dim.GetName())
	})
}
