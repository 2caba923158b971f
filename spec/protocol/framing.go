package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/limits"
)

// A Framing says how messages are laid out in a stream.
type Framing string

// The framings.
const (
	// JSON is one object a line, in protobuf's JSON mapping.
	JSON Framing = "json"
	// Protobuf is a zero byte, a 4-byte big-endian length, then the message. No
	// text starts with a zero byte, so a stray print is never taken for a length.
	Protobuf Framing = "protobuf"
)

// maxHelloSize is in bytes, without the line's end. limits.FileMiB bounds the other messages.
const maxHelloSize = 1 << 20

const (
	frameMarker = 0
	headerSize  = 5
)

// Errors of framing. Test for them with errors.Is.
var (
	// ErrMalformed reports bytes that are not a message.
	ErrMalformed = errors.New("malformed message")
	// ErrTooLarge reports a message that is past its size limit.
	ErrTooLarge = errors.New("message too large")
)

// ParseFraming returns the framing of this name.
func ParseFraming(name string) (Framing, error) {
	if f := Framing(name); f == JSON || f == Protobuf {
		return f, nil
	}
	return "", fmt.Errorf("unknown framing %q; use %q or %q", name, JSON, Protobuf)
}

// Append appends m to dst in this framing. A Hello is always framed as JSON.
func (f Framing) Append(dst []byte, m proto.Message) ([]byte, error) {
	// JSON is hardly ever the shorter, so this spares encoding what cannot be sent.
	size := proto.Size(m)
	switch {
	case size > largestMessage():
		return dst, tooLarge(largestMessage())
	case f == JSON:
		return appendLine(dst, m)
	}
	return appendFrame(dst, m, size)
}

func appendLine(dst []byte, m proto.Message) ([]byte, error) {
	out, err := protojson.MarshalOptions{UseProtoNames: true}.MarshalAppend(dst, m)
	if err != nil {
		return dst, err
	}
	if len(out)-len(dst) > largestMessage() {
		return dst, tooLarge(largestMessage())
	}
	return append(out, '\n'), nil
}

func appendFrame(dst []byte, m proto.Message, size int) ([]byte, error) {
	out := append(slices.Grow(dst, headerSize+size), frameMarker)
	out = binary.BigEndian.AppendUint32(out, uint32(size))
	// Maps are sorted so that a request sent again is the same request.
	out, err := proto.MarshalOptions{Deterministic: true, UseCachedSize: true}.MarshalAppend(out, m)
	if err != nil {
		return dst, err
	}
	return out, nil
}

func tooLarge(limit int) error {
	return fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limit>>20)
}

func largestMessage() int { return limits.FileMiB.Get() << 20 }
