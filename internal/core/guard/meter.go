package guard

import (
	"runtime"
	"runtime/metrics"
	"sync/atomic"

	"github.com/tfconform/conform/spec/limits"
)

// A Meter holds one run to MemoryMiB. The run is past it once it has allocated that
// much and the process's live heap has grown by as much, so neither its own garbage
// nor the memory of the program around it counts. The zero value is ready for use.
type Meter struct {
	unmeasured int
	headStart  int // on the interval between checks
	total      *total
}

// A total is shared by the meters of one run.
type total struct {
	spent  atomic.Int64
	before int // the heap when the run began
}

const checkInterval = 1 << 20

// Spend notes an allocation, and reports whether it is time to call Check.
func (m *Meter) Spend(bytes int) (isDue bool) {
	m.unmeasured += bytes
	return m.unmeasured+m.headStart >= checkInterval
}

// Check returns an ErrPassed if the run is past the limit.
func (m *Meter) Check() error {
	m.begin()
	spent := int(m.total.spent.Add(int64(m.unmeasured)))
	m.unmeasured = 0
	if limits.MemoryMiB.CheckBytes(spent) == nil {
		return nil
	}
	return CheckHeap(m.total.before)
}

// Fork returns a meter for another goroutine of the same run. It is due at every
// allocation, since a run may have thousands of goroutines that each allocate little.
func (m *Meter) Fork() Meter {
	m.begin()
	return Meter{headStart: checkInterval, total: m.total}
}

func (m *Meter) begin() {
	if m.total == nil {
		m.total = &total{before: max(0, heapBytes()-m.unmeasured)}
	}
}

// CheckHeap holds the process's live heap, less so many bytes, to MemoryMiB.
func CheckHeap(exempt int) error {
	if heapBytes()-exempt <= limits.MemoryMiB.Get()<<20 {
		return nil
	}
	runtime.GC()
	return limits.MemoryMiB.CheckBytes(heapBytes() - exempt)
}

func heapBytes() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
