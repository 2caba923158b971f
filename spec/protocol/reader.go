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
	if err := r.readLine(hello, MaxHelloSize); err != nil {
		return nil, err
	}
	return hello, nil
}

// Read reads the next message into m.
func (r *Reader) Read(f Framing, m proto.Message) error {
	if f == JSON {
		return r.readLine(m, MaxMessageSize)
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
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(line, m); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrMalformed, excerpt(line), err)
	}
	return nil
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
	if size > MaxMessageSize {
		return tooLarge(MaxMessageSize)
	}
	// The buffer grows with the bytes that arrive, not with the size claimed.
	var wire bytes.Buffer
	if _, err := io.CopyN(&wire, r.in, int64(size)); err != nil {
		return midMessage(err)
	}
	if err := proto.Unmarshal(wire.Bytes(), m); err != nil {
		return fmt.Errorf("%w: %s: %w", ErrMalformed, excerpt(wire.Bytes()), err)
	}
	return nil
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
