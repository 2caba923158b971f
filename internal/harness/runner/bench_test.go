package runner

import (
	"fmt"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// BenchmarkProperties times one checked case on the reference, generation included.
func BenchmarkProperties(b *testing.B) {
	subject := property.NewSubject(impl.Reference{}, 0)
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

// BenchmarkReduce times one reduction, on an implementation that takes Mul for AddV2.
func BenchmarkReduce(b *testing.B) {
	for _, doublings := range []int{0, 3} {
		b.Run(fmt.Sprint("doublings=", doublings), func(b *testing.B) {
			search := NewSearch(matchesModel, property.NewSubject(misreading{"Mul": "AddV2"}, 0), Options{Seed: DefaultSeed}, nil)
			search.drafts = matchesModel.Drafts(generators.Settings{Doublings: doublings})
			var failures []trial
			for position := 0; len(failures) < 20; position++ {
				if t := search.generate(b.Context(), position); t.Status == property.Failed {
					failures = append(failures, t)
				}
			}
			var before, after, checks int
			for b.Loop() {
				for _, failure := range failures {
					reduced, count := search.options.Ledger.triage.Reduce(b.Context(), failure.Trial)
					before, after, checks = before+failure.Case.Nodes(), after+reduced.Case.Nodes(), checks+count
				}
			}
			reductions := float64(b.N * len(failures))
			b.ReportMetric(float64(b.Elapsed())/reductions, "ns/op")
			b.ReportMetric(float64(before)/reductions, "nodes-before")
			b.ReportMetric(float64(after)/reductions, "nodes-after")
			b.ReportMetric(float64(checks)/reductions, "checks/op")
		})
	}
}
