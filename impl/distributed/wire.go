package distributed

import (
	"errors"
	"math"

	"github.com/tfconform/conform/impl/distributed/internal/workerpb"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const (
	serviceName = "conform.worker.Worker"
	// maxMessage is protobuf's own limit. gRPC's default is far below a tensor's.
	maxMessage = math.MaxInt32
	// bufferSize is small because most messages are, and a large one bypasses it.
	bufferSize = 4 << 10
)

func encodeTensors(tensors []spec.Tensor) ([]*pb.TensorProto, error) {
	for i, t := range tensors {
		if t.IsDead() || t.IsOpaque() {
			return nil, spec.Errorf(spec.InvalidArgument, "tensor %d is %v, which cannot leave its process", i, t)
		}
	}
	return spec.TensorProtos(tensors), nil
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
