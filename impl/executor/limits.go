package executor

import (
	"cmp"
	"unsafe"

	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec/pb"
)

const (
	bytesPerSlot = int(unsafe.Sizeof(slot{}))
	// bytesPerKernel stands for what a kernel keeps out of sight, as in a list.
	bytesPerKernel = 256
	// bytesPerObservation stands for what an Observer keeps of a node's run.
	bytesPerObservation = 128
)

// spend counts memory against the run's limit. It also heeds the context, which a
// graph without loops or calls would otherwise never do.
func (m *machine) spend(bytes int) error {
	return cmp.Or(m.countMemory(bytes), m.step.Context.Err())
}

func (m *machine) countMemory(bytes int) error {
	if m.memory.Spend(bytes) {
		return m.memory.Check()
	}
	return nil
}

// checkCalls refuses a routine whose calls multiply past the limit.
func checkCalls(r *routine) error {
	calls := make([]*pb.NodeDef, len(r.sites))
	for i, site := range r.sites {
		calls[i] = site.node.Def()
	}
	return guard.CheckCalls(calls, func(name string) *pb.FunctionDef {
		if f := r.g.Library.Find(name); f != nil {
			return f.Def
		}
		return nil
	})
}
