//go:build unix

package runner

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
)

// BenchmarkLargeLowerings times those positions of the stream of lowering.preserves-results
// whose programs have 25 nodes or more, with the draws that they discard. Each of -cpu is a job.
func BenchmarkLargeLowerings(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(600)) // as the command does
	positions, nodes := largeLowerings()
	search := searchLowerings(runtime.GOMAXPROCS(0))
	b.ResetTimer()
	start := cpuTime(b)
	search.step(b.Context(), new(int), b.N, roundAt, func(i int) trial { return search.generate(b.Context(), positions[i%len(positions)]) })
	if search.Verdict != Pass || search.Cases != b.N {
		b.Fatal(search.Verdict, search.Reason, search.Cases)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "cases/s")
	b.ReportMetric(float64(b.N)/(cpuTime(b)-start).Seconds(), "cases/cpu-s")
	b.ReportMetric(float64(nodes)/float64(len(positions)), "nodes/case")
}

func searchLowerings(jobs int) *Search {
	return NewSearch(oracles.Lookup("lowering.preserves-results"), oracles.NewSubject(impl.Reference{}, 0), Options{Seed: DefaultSeed, Jobs: jobs}, nil)
}

var largeLowerings = sync.OnceValues(func() (positions []int, nodes int) {
	const count, fewestNodes = 2000, 25
	search := searchLowerings(1)
	for position := 0; len(positions) < count; position++ {
		if size := search.generate(context.Background(), position).checked.Nodes(); size >= fewestNodes {
			positions, nodes = append(positions, position), nodes+size
		}
	}
	return positions, nodes
})

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
