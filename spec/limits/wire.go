package limits

import (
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
	if err := s.message(layoutOf(m), wire, 0, nesting{}); err != nil {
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
	return s.message(layoutOf(m), wire, 0, nesting{})
}

type scanner struct {
	mostNodes                  *Limit
	nodes, functions, messages int
	at                         int // the offset of the field being read
}

type nesting struct{ messages, attrs int }

// message scans wire, which begins at offset start of the whole.
func (s *scanner) message(l *layout, wire []byte, start int, depth nesting) error {
	s.messages++
	depth.messages++
	var err error
	switch l.name {
	case "NodeDef":
		s.nodes++
		err = s.mostNodes.Check(s.nodes)
	case "FunctionDef":
		s.functions++
		err = Functions.Check(s.functions)
	case "NameAttrList":
		depth.attrs++
		err = AttrDepth.Check(depth.attrs)
	}
	if depth.messages > MessageDepth() {
		err = AttrDepth.Passed()
	}
	if err == nil {
		err = CheckMessages(s.messages)
	}
	if err == nil {
		err = s.fields(l, wire, start, depth)
	}
	switch {
	case err != nil && l.name == "NodeDef":
		return fmt.Errorf("node %.200q: %w", firstField(wire), err)
	case err != nil && l.name == "FunctionDef":
		return fmt.Errorf("function %.200q: %w", firstField(firstField(wire)), err)
	}
	return err
}

func (s *scanner) fields(l *layout, wire []byte, start int, depth nesting) error {
	for read := 0; read < len(wire); {
		s.at = start + read
		number, kind, tagSize := protowire.ConsumeTag(wire[read:])
		if tagSize < 0 {
			return damaged(l, wire[read:], tagSize)
		}
		var value []byte
		var size int
		if kind == protowire.BytesType {
			value, size = protowire.ConsumeBytes(wire[read+tagSize:])
		} else {
			size = protowire.ConsumeFieldValue(number, kind, wire[read+tagSize:])
		}
		if size < 0 {
			return damaged(l, wire[read:], size)
		}
		if read += tagSize + size; int(number) >= len(l.fields) || kind != protowire.BytesType {
			continue
		}
		if field := l.fields[number]; field.message != nil {
			if err := s.message(field.message, value, start+read-len(value), depth); err != nil {
				return err
			}
		} else if field.isText && !utf8.Valid(value) {
			return fmt.Errorf("field %s of a %s is not UTF-8", l.Fields().ByNumber(number).Name(), l.name)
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
