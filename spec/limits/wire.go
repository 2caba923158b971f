package limits

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// MessageDepth is how deep messages may nest. An attr value takes up to four levels.
func MessageDepth() int { return 4*AttrDepth.Get() + 32 }

// CheckMessages holds to MemoryMiB the decoding of so many messages, each of which
// may take two bytes of a file.
func CheckMessages(count int) error {
	const typicalSize = 100
	return MemoryMiB.CheckBytes(count * typicalSize)
}

// Unmarshal is proto.Unmarshal for bytes from outside. It holds them to the limits
// before it allocates anything, with nodes for the limit on NodeDefs. Its errors
// give the position, and the node or function there.
func Unmarshal(wire []byte, m proto.Message, nodes *Limit) error {
	s := scanner{mostNodes: nodes}
	if err := s.message(m.ProtoReflect().Descriptor(), wire, 0, nesting{}); err != nil {
		return fmt.Errorf("byte %d: %w", s.at, err)
	}
	return proto.UnmarshalOptions{RecursionLimit: 2 * MessageDepth()}.Unmarshal(wire, m)
}

// CheckDecoded holds a message that came in another format to what Unmarshal does.
func CheckDecoded(m proto.Message, nodes *Limit) error {
	wire, err := proto.Marshal(m)
	if err != nil {
		return err
	}
	s := scanner{mostNodes: nodes}
	return s.message(m.ProtoReflect().Descriptor(), wire, 0, nesting{})
}

type scanner struct {
	mostNodes                  *Limit
	nodes, functions, messages int
	at                         int // the offset of the field being read
}

type nesting struct{ messages, attrs int }

// message scans wire, which begins at offset start of the whole.
func (s *scanner) message(d protoreflect.MessageDescriptor, wire []byte, start int, depth nesting) error {
	s.messages++
	depth.messages++
	var counted error
	switch d.Name() {
	case "NodeDef":
		s.nodes++
		counted = s.mostNodes.Check(s.nodes)
	case "FunctionDef":
		s.functions++
		counted = Functions.Check(s.functions)
	case "NameAttrList":
		depth.attrs++
		counted = AttrDepth.Check(depth.attrs)
	}
	if depth.messages > MessageDepth() {
		counted = AttrDepth.Passed()
	}
	err := cmp.Or(counted, CheckMessages(s.messages))
	if err == nil {
		err = s.fields(d, wire, start, depth)
	}
	switch {
	case err != nil && d.Name() == "NodeDef":
		return fmt.Errorf("node %.200q: %w", firstField(wire), err)
	case err != nil && d.Name() == "FunctionDef":
		return fmt.Errorf("function %.200q: %w", firstField(firstField(wire)), err)
	}
	return err
}

func (s *scanner) fields(d protoreflect.MessageDescriptor, wire []byte, start int, depth nesting) error {
	fields := d.Fields()
	for read := 0; read < len(wire); {
		s.at = start + read
		number, kind, size := protowire.ConsumeField(wire[read:])
		if size < 0 {
			return damaged(d, wire[read:], size)
		}
		whole := wire[read : read+size]
		read += size
		field := fields.ByNumber(number)
		if field == nil || kind != protowire.BytesType {
			continue
		}
		switch value := firstField(whole); field.Kind() {
		case protoreflect.MessageKind:
			if err := s.message(field.Message(), value, start+read-len(value), depth); err != nil {
				return err
			}
		case protoreflect.StringKind:
			if !utf8.Valid(value) {
				return fmt.Errorf("field %s of a %s is not UTF-8", field.Name(), d.Name())
			}
		}
	}
	return nil
}

func damaged(d protoreflect.MessageDescriptor, rest []byte, code int) error {
	number, _, _ := protowire.ConsumeTag(rest)
	if field := d.Fields().ByNumber(number); field != nil && errors.Is(protowire.ParseError(code), io.ErrUnexpectedEOF) {
		return fmt.Errorf("field %s of a %s is cut short", field.Name(), d.Name())
	}
	return fmt.Errorf("these bytes are no field of a %s", d.Name())
}

// firstField returns the bytes of a message's first field, where writers put its name.
func firstField(wire []byte) []byte {
	_, kind, size := protowire.ConsumeTag(wire)
	if size < 0 || kind != protowire.BytesType {
		return nil
	}
	value, _ := protowire.ConsumeBytes(wire[size:])
	return value
}
