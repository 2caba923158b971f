package runner

import (
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
)

// BenchmarkProperties times one checked case on the reference, generation included.
func BenchmarkProperties(b *testing.B) {
	subject := oracles.NewSubject(impl.Reference{}, 0)
	subject.Against = subject
	for _, p := range oracles.All {
		b.Run(p.ID, func(b *testing.B) {
			search := NewSearch(p, subject, Options{Seed: DefaultSeed}, nil)
			if !search.Applies() {
				b.Skip(search.Reason)
			}
			if search.Generate(b.Context(), b.N); search.Verdict != Pass {
				b.Fatal(search.Verdict, search.Reason)
			}
		})
	}
}

// BenchmarkLargeLowerings times those positions of the stream of lowering.preserves-results
// whose programs have 25 nodes or more, with the draws that they discard. Each of -cpu is a job.
func BenchmarkLargeLowerings(b *testing.B) {
	const fewestNodes = 25
	defer debug.SetGCPercent(debug.SetGCPercent(600)) // as the command does
	options := Options{Seed: DefaultSeed, Jobs: runtime.GOMAXPROCS(0)}
	search := NewSearch(oracles.Lookup("lowering.preserves-results"), oracles.NewSubject(impl.Reference{}, 0), options, nil)
	var positions []int
	nodes := 0
	for position := 0; len(positions) < min(b.N, 2000); position++ {
		if size := search.generate(b.Context(), position).checked.Nodes(); size >= fewestNodes {
			positions, nodes = append(positions, position), nodes+size
		}
	}
	b.ResetTimer()
	search.step(b.Context(), new(int), b.N, roundAt, func(i int) trial { return search.generate(b.Context(), positions[i%len(positions)]) })
	if search.Verdict != Pass || search.Cases != b.N {
		b.Fatal(search.Verdict, search.Reason, search.Cases)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "cases/s")
	b.ReportMetric(float64(nodes)/float64(len(positions)), "nodes/case")
}
