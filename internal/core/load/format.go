package load

import (
	"bytes"
	"fmt"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Format returns m in the text format with a node on each line, which is how
// graphs are easiest to read.
func Format(m proto.Message) ([]byte, error) {
	var text bytes.Buffer
	err := formatFields(&text, m.ProtoReflect(), "")
	return text.Bytes(), err
}

// FormatExactly is Format, and reports whether the text says all that m does. It
// cannot hold unknown fields or the bits of a NaN.
func FormatExactly(m proto.Message) (text []byte, isWhole bool) {
	marshal, reread := proto.MarshalOptions{Deterministic: true}.Marshal, m.ProtoReflect().New().Interface()
	text, err := Format(m)
	if err != nil || prototext.Unmarshal(text, reread) != nil {
		return text, false
	}
	before, errBefore := marshal(m)
	after, errAfter := marshal(reread)
	return text, errBefore == nil && errAfter == nil && bytes.Equal(before, after)
}

// holdsNodes lists the messages that get a line per field.
var holdsNodes = map[protoreflect.Name]bool{"FunctionDefLibrary": true, "FunctionDef": true}

func formatFields(text *bytes.Buffer, m protoreflect.Message, indent string) error {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !m.Has(field) {
			continue
		}
		if field.Message() == nil || field.IsMap() {
			alone := m.New()
			alone.Set(field, m.Get(field))
			if err := formatLine(text, indent+"%s\n", alone); err != nil {
				return err
			}
			continue
		}
		for _, child := range children(m, field) {
			var err error
			if holdsNodes[field.Message().Name()] {
				fmt.Fprintf(text, "%s%s {\n", indent, field.Name())
				err = formatFields(text, child, indent+"  ")
				fmt.Fprintf(text, "%s}\n", indent)
			} else {
				err = formatLine(text, indent+string(field.Name())+" { %s }\n", child)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func children(m protoreflect.Message, field protoreflect.FieldDescriptor) []protoreflect.Message {
	if !field.IsList() {
		return []protoreflect.Message{m.Get(field).Message()}
	}
	list := m.Get(field).List()
	all := make([]protoreflect.Message, list.Len())
	for i := range all {
		all[i] = list.Get(i).Message()
	}
	return all
}

func formatLine(text *bytes.Buffer, layout string, m protoreflect.Message) error {
	line, err := marshalWithSigns(m.Interface())
	fmt.Fprintf(text, layout, line)
	return err
}
