package protocol_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func FuzzJSONFraming(f *testing.F)     { fuzzFraming(f, protocol.JSON) }
func FuzzProtobufFraming(f *testing.F) { fuzzFraming(f, protocol.Protobuf) }

// fuzzFraming checks that any input gives a documented error, or a message that
// survives being framed again, whichever side reads it.
func fuzzFraming(f *testing.F, framing protocol.Framing) {
	g := graphtext.Parse("p = Const value=true\ny = If p Tcond=bool Tin=[] Tout=[] then_branch=f else_branch=f\ndef f -> ^n\nn = NoOp")
	tensor := spec.Vector[float32](1.5, 2).Proto()
	for _, seed := range []proto.Message{
		hashRequest("f"),
		&protocol.Request{Call: &protocol.Request_Execute{Execute: &protocol.Execute{Graph: g, Feeds: map[string]*pb.TensorProto{"x": tensor}}}},
		&protocol.Response{Id: 1, Result: &protocol.Response_Lowered{Lowered: g}},
		&protocol.Response{Result: &protocol.Response_Outputs{Outputs: &protocol.Outputs{Values: []*protocol.Outputs_Output{{Tensor: tensor}, {Dead: true}}}}},
	} {
		f.Add(frame(f, framing, seed))
	}
	f.Add([]byte("\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, first := range []proto.Message{&protocol.Request{}, &protocol.Response{}} {
			switch err := protocol.NewReader(bytes.NewReader(input)).Read(framing, first); {
			case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
				errors.Is(err, protocol.ErrMalformed), errors.Is(err, protocol.ErrTooLarge):
				continue
			case err != nil:
				t.Fatalf("undocumented error %v", err)
			}
			second := first.ProtoReflect().New().Interface()
			err := protocol.NewReader(bytes.NewReader(frame(t, framing, first))).Read(framing, second)
			if err != nil || !proto.Equal(first, second) {
				t.Fatalf("%v became %v; error %v", first, second, err)
			}
		}
	})
}
