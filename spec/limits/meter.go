package limits

import (
	"runtime"
	"runtime/metrics"
)

// A Meter holds one run to MemoryMiB. The run is past it once it has allocated that
// much and the process's live heap has grown by as much, so neither its own garbage
// nor the memory of the program around it counts. The zero value is ready for use.
type Meter struct {
	unmeasured, spent int
	before            int // the heap when the run began
}

// Spend notes an allocation, and reports whether it is time to call Check.
func (m *Meter) Spend(bytes int) (isDue bool) {
	const interval = 1 << 20
	m.unmeasured += bytes
	return m.unmeasured >= interval
}

// Check returns an ErrPassed if the run is past the limit.
func (m *Meter) Check() error {
	if m.spent == 0 {
		m.before = max(0, heapBytes()-m.unmeasured)
	}
	m.spent, m.unmeasured = m.spent+m.unmeasured, 0
	if MemoryMiB.CheckBytes(m.spent) == nil || MemoryMiB.CheckBytes(heapBytes()-m.before) == nil {
		return nil
	}
	runtime.GC()
	return MemoryMiB.CheckBytes(heapBytes() - m.before)
}

func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
