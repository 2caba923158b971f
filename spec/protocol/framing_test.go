package protocol_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

var framings = []protocol.Framing{protocol.JSON, protocol.Protobuf}

func hashRequest(name string) *protocol.Request {
	return &protocol.Request{Id: 7, Call: &protocol.Request_Hash{Hash: &pb.FunctionDef{Signature: &pb.OpDef{Name: name}}}}
}

func frame(t testing.TB, framing protocol.Framing, messages ...proto.Message) (wire []byte) {
	t.Helper()
	for _, m := range messages {
		var err error
		if wire, err = framing.Append(wire, m); err != nil {
			t.Fatal(err)
		}
	}
	return wire
}

func TestMessagesSurviveAnySplitting(t *testing.T) {
	messages := []proto.Message{hashRequest("two\nlines"), &protocol.Request{}, hashRequest(strings.Repeat("long", 50_000))}
	for _, framing := range framings {
		reader := protocol.NewReader(iotest.OneByteReader(bytes.NewReader(frame(t, framing, messages...))))
		for i, want := range messages {
			got := &protocol.Request{}
			if err := reader.Read(framing, got); err != nil || !proto.Equal(got, want) {
				t.Fatalf("%s: message %d changed; error %v", framing, i, err)
			}
		}
		if err := reader.Read(framing, &protocol.Request{}); !errors.Is(err, io.EOF) {
			t.Errorf("%s: got %v at the end, want EOF", framing, err)
		}
	}
}

func TestRead(t *testing.T) {
	for _, test := range []struct {
		name    string
		framing protocol.Framing
		input   string
		want    error
	}{
		{"CRLF", protocol.JSON, "{\"id\": 7}\r\n", nil},
		{"unknown key", protocol.JSON, "{\"id\": 7, \"colour\": [1]}\n", nil},
		{"unknown field", protocol.Protobuf, "\x00\x00\x00\x00\x04\x08\x07\x78\x01", nil},
		{"text for a line", protocol.JSON, "Loading", protocol.ErrMalformed},
		{"text for a frame", protocol.Protobuf, "L", protocol.ErrMalformed},
		{"bad JSON", protocol.JSON, "{'id': 7}\n", protocol.ErrMalformed},
		{"bad protobuf", protocol.Protobuf, "\x00\x00\x00\x00\x01\x08", protocol.ErrMalformed},
		{"cut line", protocol.JSON, "{\"id\"", io.ErrUnexpectedEOF},
		{"cut header", protocol.Protobuf, "\x00\x00", io.ErrUnexpectedEOF},
		{"cut frame", protocol.Protobuf, "\x00\x00\x00\x00\x02", io.ErrUnexpectedEOF},
		{"one byte too large", protocol.Protobuf, "\x00\x10\x00\x00\x01", protocol.ErrTooLarge},
	} {
		got := &protocol.Request{}
		err := protocol.NewReader(strings.NewReader(test.input)).Read(test.framing, got)
		if !errors.Is(err, test.want) || err == nil && got.Id != 7 {
			t.Errorf("%s: got %v and error %v, want error %v", test.name, got, err, test.want)
		}
	}
}

func TestClaimedLengthIsNotAllocated(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := protocol.NewReader(strings.NewReader("\x00\x10\x00\x00\x00abc")).Read(protocol.Protobuf, &protocol.Request{})
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, io.ErrUnexpectedEOF) || allocated > 1<<20 {
		t.Errorf("got error %v after allocating %d bytes", err, allocated)
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestEndlessLinesAreRefused(t *testing.T) {
	if _, err := protocol.NewReader(endless('{')).ReadHello(); !errors.Is(err, protocol.ErrTooLarge) {
		t.Errorf("hello: got %v", err)
	}
	if err := protocol.NewReader(endless('{')).Read(protocol.JSON, &protocol.Response{}); !errors.Is(err, protocol.ErrTooLarge) {
		t.Errorf("response: got %v", err)
	}
}

func TestLargeMessageIsNotWritten(t *testing.T) {
	large := &protocol.Response{Result: &protocol.Response_Key{Key: make([]byte, limits.FileMiB.Get()<<20)}}
	for _, framing := range framings {
		if wire, err := framing.Append(nil, large); !errors.Is(err, protocol.ErrTooLarge) || len(wire) > 0 {
			t.Errorf("%s: got %d bytes and error %v", framing, len(wire), err)
		}
	}
}
