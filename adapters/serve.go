package adapters

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// Serve makes an adapter of any implementation of spec's interfaces: it writes
// the handshake to out and answers the requests on in. It returns nil when in
// ends. If the context ends first, one read of in may still be pending.
//
// A panic in the implementation is not recovered, so that the host sees a crash.
func Serve(ctx context.Context, implementation any, in io.Reader, out io.Writer, framing protocol.Framing) error {
	if _, err := protocol.ParseFraming(string(framing)); err != nil {
		return err
	}
	s := server{implementation, spec.Describe(implementation)}
	hello, err := protocol.JSON.Append(nil, encodeHello(s.description, framing))
	if err != nil {
		return fmt.Errorf("encoding the handshake: %w", err)
	}
	if _, err := out.Write(hello); err != nil {
		return err
	}
	reader := protocol.NewReader(in)
	for {
		request, err := readRequest(ctx, reader, framing)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("reading a request: %w", err)
		}
		wire, err := s.respond(ctx, request, framing)
		if err != nil {
			return err
		}
		if _, err := out.Write(wire); err != nil {
			return err
		}
	}
}

func readRequest(ctx context.Context, reader *protocol.Reader, framing protocol.Framing) (*protocol.Request, error) {
	request := &protocol.Request{}
	done := make(chan error, 1)
	go func() { done <- reader.Read(framing, request) }()
	select {
	case err := <-done:
		return request, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// respond returns the framed response to a request.
func (s server) respond(ctx context.Context, request *protocol.Request, framing protocol.Framing) ([]byte, error) {
	frame := func(response *protocol.Response) ([]byte, error) {
		response.Id = request.Id
		return framing.Append(nil, response)
	}
	response, err := s.answer(ctx, request)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case diedOrHung(err):
		// No response stands for these, and a status code would pass for an answer.
		return nil, err
	case err != nil:
		response = encodeError(err)
	}
	wire, err := frame(response)
	if err != nil {
		return frame(encodeError(asFault("cannot encode the response", err)))
	}
	return wire, nil
}
