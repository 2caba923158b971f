package limits

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A layout is what a scan needs of a descriptor, which is slow to ask.
type layout struct {
	protoreflect.MessageDescriptor
	name   protoreflect.Name
	fields []fieldLayout // by number
}

type fieldLayout struct {
	message *layout
	isText  bool
}

var layouts sync.Map // by descriptor

func layoutOf(m proto.Message) *layout {
	d := m.ProtoReflect().Descriptor()
	l, ok := layouts.Load(d)
	if !ok {
		l, _ = layouts.LoadOrStore(d, newLayout(d, map[protoreflect.MessageDescriptor]*layout{}))
	}
	return l.(*layout)
}

func newLayout(d protoreflect.MessageDescriptor, made map[protoreflect.MessageDescriptor]*layout) *layout {
	if l := made[d]; l != nil {
		return l
	}
	l := &layout{MessageDescriptor: d, name: d.Name()}
	made[d] = l
	for i := range d.Fields().Len() {
		field := d.Fields().Get(i)
		for len(l.fields) <= int(field.Number()) {
			l.fields = append(l.fields, fieldLayout{})
		}
		l.fields[field.Number()].isText = field.Kind() == protoreflect.StringKind
		if field.Kind() == protoreflect.MessageKind {
			l.fields[field.Number()].message = newLayout(field.Message(), made)
		}
	}
	return l
}
