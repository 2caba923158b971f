package function

// Edits of single fields. The fields come from the descriptors, so one that is
// added to the messages is covered at once.

import (
	"slices"
	"strconv"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec/pb"
)

// A fieldPath leads to a scalar, to an AttrValue, or to a list of messages.
type fieldPath []protoreflect.FieldDescriptor

// unseenFields are left to other edits. A tensor's fields mean something only
// together, and equality need not see where a node came from.
var unseenFields = []protoreflect.Name{"tensor", "experimental_debug_info"}

func pathsFrom(message protoreflect.MessageDescriptor, prefix fieldPath) (paths []fieldPath) {
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		if slices.Contains(unseenFields, field.Name()) {
			continue
		}
		path, inner := append(slices.Clip(prefix), field), valueOf(field).Message()
		if inner == nil || path.holdsAttr() || field.IsList() {
			paths = append(paths, path)
		}
		if inner != nil && inner != message && !path.holdsAttr() {
			paths = append(paths, pathsFrom(inner, path)...)
		}
	}
	return paths
}

func valueOf(field protoreflect.FieldDescriptor) protoreflect.FieldDescriptor {
	if field.IsMap() {
		return field.MapValue()
	}
	return field
}

func (p fieldPath) last() protoreflect.FieldDescriptor { return p[len(p)-1] }

func (p fieldPath) holdsAttr() bool {
	inner := valueOf(p.last()).Message()
	return inner != nil && inner.Name() == "AttrValue"
}

// String names only the outer fields, so that one oversight is one finding.
func (p fieldPath) String() string {
	if len(p) == 1 || p[0].IsMap() {
		return "the field " + string(p[0].Name())
	}
	return "the field " + string(p[0].Name()+"."+p[1].Name())
}

var (
	functionPaths = sync.OnceValue(func() []fieldPath { return pathsFrom((&pb.FunctionDef{}).ProtoReflect().Descriptor(), nil) })
	attrPaths     = sync.OnceValue(func() []fieldPath { return pathsFrom((&pb.AttrValue{}).ProtoReflect().Descriptor(), nil) })
	pathsToAttrs  = sync.OnceValue(func() []fieldPath {
		return slices.DeleteFunc(slices.Clone(functionPaths()), func(p fieldPath) bool { return !p.holdsAttr() })
	})
)

// set makes what is missing along the path, and puts value at its end. An
// invalid value leaves the end absent.
func (p fieldPath) set(m protoreflect.Message, choice int, value protoreflect.Value) {
	for _, field := range p[:len(p)-1] {
		switch holder := m.Mutable(field); {
		case field.IsMap():
			m = holder.Map().Mutable(newKey(field)).Message()
		case !field.IsList():
			m = holder.Message()
		case holder.List().Len() == 0:
			m = holder.List().AppendMutable().Message()
		default:
			m = holder.List().Get(choice % holder.List().Len()).Message()
		}
	}
	field := p.last()
	// A value that has a flag of presence means nothing without it.
	if flag := m.Descriptor().Fields().ByName("has_" + field.Name()); flag != nil {
		m.Set(flag, protoreflect.ValueOfBool(true))
	}
	if message, ok := value.Interface().(protoreflect.Message); ok {
		value = protoreflect.ValueOfMessage(proto.Clone(message.Interface()).ProtoReflect())
	}
	switch {
	case !value.IsValid() && (field.IsMap() || field.IsList()):
	case !value.IsValid():
		m.Clear(field)
	case field.IsMap():
		m.Mutable(field).Map().Set(newKey(field), value)
	case !field.IsList():
		m.Set(field, value)
	case field.Message() != nil:
		m.Mutable(field).List().AppendMutable()
	default:
		m.Mutable(field).List().Append(value)
	}
}

func newKey(field protoreflect.FieldDescriptor) protoreflect.MapKey {
	if field.MapKey().Kind() == protoreflect.StringKind {
		return protoreflect.ValueOfString("k").MapKey()
	}
	return field.MapKey().Default().MapKey()
}

// valueTwins draws two values for the end of a path. The first may be absent.
func (d drawer) valueTwins(p fieldPath) twins[protoreflect.Value] {
	field := valueOf(p.last())
	switch {
	case p.holdsAttr():
		values, _ := d.attrTwins(2)
		return attrValues(values)
	case field.Kind() == protoreflect.MessageKind, field.Kind() == protoreflect.BoolKind:
		return twins[protoreflect.Value]{1: protoreflect.ValueOfBool(true)}
	case d.OneIn(2):
		return twins[protoreflect.Value]{1: scalarValue(field, 1)}
	}
	return twins[protoreflect.Value]{scalarValue(field, 1), scalarValue(field, 2)}
}

func attrValues(values twins[*pb.AttrValue]) twins[protoreflect.Value] {
	return mapTwins(values, func(v *pb.AttrValue) protoreflect.Value { return protoreflect.ValueOfMessage(v.ProtoReflect()) })
}

func scalarValue(field protoreflect.FieldDescriptor, n int) protoreflect.Value {
	switch text := "s" + strconv.Itoa(n); field.Kind() {
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(text)
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes([]byte(text))
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(field.Enum().Values().Get(n).Number())
	}
	return valueOfBits(field.Kind(), uint64(n))
}

func (d drawer) editAt(p fieldPath, what string, values twins[protoreflect.Value]) edit {
	choice := d.Below(8)
	if what == "" {
		what = p.String()
	}
	return edit{what, true, func(f *pb.FunctionDef, edited bool) bool {
		value := values[0]
		if edited {
			value = values[1]
		}
		p.set(f.ProtoReflect(), choice, value)
		return true
	}}
}

func (d drawer) fieldEdit() edit {
	p := dice.Pick(d.Dice, functionPaths()...)
	return d.editAt(p, "", d.valueTwins(p))
}

// attrEdit puts the values into any of the places where a function holds an attr.
func (d drawer) attrEdit(what string, values twins[*pb.AttrValue]) edit {
	return d.editAt(dice.Pick(d.Dice, pathsToAttrs()...), what, attrValues(values))
}

// differentAttrs differ in one field, in one element of a tensor, or as twins do.
func (d drawer) differentAttrs() twins[*pb.AttrValue] {
	switch d.Below(3) {
	case 0:
		p := dice.Pick(d.Dice, attrPaths()...)
		return mapTwins(d.valueTwins(p), func(value protoreflect.Value) *pb.AttrValue {
			attr := &pb.AttrValue{}
			p.set(attr.ProtoReflect(), 0, value)
			return attr
		})
	case 1:
		return mapTwins(d.elementTwins(), pb.TensorAttr)
	}
	values, _ := d.attrTwins(1)
	return values
}
