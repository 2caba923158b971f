package runner

import (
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
