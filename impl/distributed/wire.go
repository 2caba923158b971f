package distributed

import (
	"errors"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

const (
	serviceName = "conform.worker.Worker"
	// bufferSize is small because most messages are, and a large one bypasses it.
	bufferSize = 4 << 10
)

func largestMessage() int { return limits.FileMiB.Get() << 20 }

// receive holds a message to the limits before it is decoded into m. For that it has gRPC
// decode an empty message, all of whose fields are unknown and so stay bytes.
func receive(m proto.Message, decode func(any) error) error {
	var raw emptypb.Empty
	if err := decode(&raw); err != nil {
		return err
	}
	return limits.Unmarshal(raw.ProtoReflect().GetUnknown(), m, limits.Nodes)
}

func encodeTensors(tensors []spec.Tensor) ([]*pb.TensorProto, error) {
	bytes := 0
	for i, t := range tensors {
		if t.IsDead() || t.IsOpaque() {
			return nil, spec.Errorf(spec.InvalidArgument, "tensor %d is %v, which cannot leave its process", i, t)
		}
		bytes += t.Bytes()
	}
	// One tensor may be listed any number of times at no cost, until it is encoded.
	if err := limits.MemoryMiB.CheckBytes(bytes); err != nil {
		return nil, err
	}
	return payload.TensorProtos(tensors), nil
}

func encodeFailure(err error) *workerpb.Reply_Failure {
	if err == nil {
		return nil
	}
	return &workerpb.Reply_Failure{
		Code: int32(spec.CodeOf(err)), Message: []byte(err.Error()),
		Unsupported: errors.Is(err, spec.ErrUnsupported), Limit: errors.Is(err, spec.ErrLimit),
	}
}

func decodeFailure(failure *workerpb.Reply_Failure) error {
	if failure == nil {
		return nil
	}
	err := &spec.Error{Code: spec.Code(failure.Code), Cause: string(failure.Message)}
	switch {
	case failure.Unsupported:
		err.Err = spec.ErrUnsupported
	case failure.Limit:
		err.Err = spec.ErrLimit
	}
	return err
}
