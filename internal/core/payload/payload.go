// Package payload reads and writes what the messages of the protocol carry: scripts of calls, and lists of tensors.
package payload

import (
	"fmt"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// ProbeAttr marks the nodes that a script's custom kernel creator takes.
const ProbeAttr = "_probe"

// ScriptDevices names a script's devices, and then those of its workers.
func ScriptDevices(script *protocol.RuntimeScript) (names []string) {
	for i := range script.GetDevices() {
		names = append(names, fmt.Sprintf("/job:localhost/replica:0/task:0/device:CPU:%d", i))
	}
	for i := range script.GetWorkers() {
		names = append(names, fmt.Sprintf("/job:worker/replica:0/task:%d/device:CPU:0", i))
	}
	return names
}

// CheckScript fails if a script names a process, device, worker or overlay that it
// lacks, or asks for too many of something.
func CheckScript(script *protocol.RuntimeScript) error {
	const most = 256
	if script.GetDevices() == 0 || max(script.GetDevices(), script.GetWorkers()) > most {
		return spec.Errorf(spec.InvalidArgument, "a script has from 1 to %d devices, and at most as many workers", most)
	}
	clones := uint32(0)
	for i, call := range script.Calls {
		race, run := call.GetRace(), call.GetRun()
		_, stops := call.Call.(*protocol.RuntimeCall_StopWorker)
		_, isClone := call.Call.(*protocol.RuntimeCall_Clone)
		overlay := max(call.GetInstantiate().GetOverlay(), race.GetInstantiate().GetOverlay())
		switch {
		case call.Process > clones, call.Device >= script.Devices, int64(overlay) > int64(len(script.Overlays)),
			stops && call.GetStopWorker() >= script.Workers:
			return spec.Errorf(spec.InvalidArgument,
				"call %d names a process, device, worker or overlay that the script lacks", i)
		case max(race.GetThreads(), race.GetRounds(), call.GetKernel().GetRounds(),
			run.GetArgAllocators(), run.GetResultAllocators(),
			race.GetRun().GetArgAllocators(), race.GetRun().GetResultAllocators()) > most:
			return spec.Errorf(spec.InvalidArgument, "call %d has a count above %d", i, most)
		case race != nil && (race.Instantiate == nil || race.Run == nil):
			return spec.Errorf(spec.InvalidArgument, "call %d is a race that lacks its calls", i)
		case isClone:
			clones++
		}
	}
	return nil
}

// TensorProtos applies Tensor.Proto to each. Dead becomes a message without a dtype.
func TensorProtos(tensors []spec.Tensor) []*pb.TensorProto {
	protos := make([]*pb.TensorProto, len(tensors))
	for i, t := range tensors {
		if protos[i] = t.Proto(); t.IsDead() {
			protos[i] = &pb.TensorProto{}
		}
	}
	return protos
}

// TensorsFromProtos is the inverse of TensorProtos.
func TensorsFromProtos(protos []*pb.TensorProto) (tensors []spec.Tensor, err error) {
	tensors = make([]spec.Tensor, len(protos))
	bytes := 0 // a few bytes of a message can stand for a huge tensor
	for i, p := range protos {
		if p.GetDtype() == 0 {
			continue
		}
		if tensors[i], err = spec.TensorFromProto(p); err != nil {
			return nil, err
		}
		bytes += tensors[i].Bytes()
		if err := limits.MemoryMiB.CheckBytes(bytes); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}
