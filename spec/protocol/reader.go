package protocol

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/limits"
)

// A Reader reads messages from a stream, and ignores fields it does not know.
//
// Its methods return io.EOF if the stream ends between messages, and
// io.ErrUnexpectedEOF if it ends inside one. After any error the position in
// the stream is lost.
type Reader struct {
	in *bufio.Reader
}

// NewReader returns a Reader that may read ahead in r.
func NewReader(r io.Reader) *Reader { return &Reader{bufio.NewReaderSize(r, 64<<10)} }

// ReadHello reads an adapter's first line.
func (r *Reader) ReadHello() (*Hello, error) {
	hello := &Hello{}
	if err := r.readLine(hello, maxHelloSize); err != nil {
		return nil, err
	}
	return hello, nil
}

// Read reads the next message into m.
func (r *Reader) Read(f Framing, m proto.Message) error {
	if f == JSON {
		return r.readLine(m, largestMessage())
	}
	return r.readFrame(m)
}

func (r *Reader) readLine(m proto.Message, limit int) error {
	if err := r.expect('{', "a line of JSON"); err != nil {
		return err
	}
	var gathered bytes.Buffer
	for more := true; more; {
		piece, err := r.in.ReadSlice('\n')
		if more = errors.Is(err, bufio.ErrBufferFull); err != nil && !more {
			return midMessage(err)
		}
		gathered.Write(piece)
		if len(trimLineEnd(gathered.Bytes())) > limit {
			return tooLarge(limit)
		}
	}
	line := gathered.Bytes()
	err := limits.CheckMessages(bytes.Count(line, []byte("{")))
	if err == nil {
		err = protojson.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: limits.MessageDepth()}.Unmarshal(line, m)
	}
	if err == nil {
		err = limits.CheckDecoded(m, limits.InlinedNodes)
	}
	return refusal(line, err)
}

func (r *Reader) readFrame(m proto.Message) error {
	if err := r.expect(frameMarker, "a protobuf frame"); err != nil {
		return err
	}
	var header [headerSize]byte
	if _, err := io.ReadFull(r.in, header[:]); err != nil {
		return midMessage(err)
	}
	size := binary.BigEndian.Uint32(header[1:])
	if int(size) > largestMessage() {
		return tooLarge(largestMessage())
	}
	wire, err := r.take(int(size))
	if err != nil {
		return midMessage(err)
	}
	// A message may hold a lowered graph, so it gets the larger limit on nodes.
	return refusal(wire, limits.Unmarshal(wire, m, limits.InlinedNodes))
}

// take returns the next bytes, which are valid until the next read.
func (r *Reader) take(size int) ([]byte, error) {
	if size <= r.in.Size() {
		wire, err := r.in.Peek(size)
		_, _ = r.in.Discard(len(wire)) // they are buffered
		return wire, err
	}
	// The buffer grows with the bytes that arrive, not with the size claimed.
	var wire bytes.Buffer
	_, err := io.CopyN(&wire, r.in, int64(size))
	return wire.Bytes(), err
}

// refusal classifies what went wrong in decoding a message, if anything did.
func refusal(message []byte, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, limits.ErrPassed):
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return fmt.Errorf("%w: %s: %w", ErrMalformed, excerpt(message), err)
}

// expect judges a message by its first byte, so that garbage is refused without
// waiting for an end that may never come.
func (r *Reader) expect(first byte, what string) error {
	next, err := r.in.Peek(1)
	if err != nil || next[0] == first {
		return err
	}
	seen, _ := r.in.Peek(r.in.Buffered())
	return fmt.Errorf("%w: expected %s, got %s", ErrMalformed, what, excerpt(seen))
}

func trimLineEnd(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

func midMessage(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func excerpt(data []byte) string {
	const shown = 120
	if len(data) > shown {
		return fmt.Sprintf("%q...", data[:shown])
	}
	return fmt.Sprintf("%q", data)
}
