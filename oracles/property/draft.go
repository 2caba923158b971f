package property

import (
	"iter"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
	"github.com/tfconform/conform/spec"
)

// A Draft is a generated case in the generator's own terms, in which it can be
// reduced.
type Draft interface {
	// Case works out the right answer. It returns false if there is not just one.
	Case() (*corpus.Case, bool)
	Smaller() iter.Seq[Draft]
}

type reducible[C any] interface{ Smaller() iter.Seq[C] }

type draft[C reducible[C]] struct {
	value  C
	toCase func(C) (*corpus.Case, bool)
}

func (d draft[C]) Case() (*corpus.Case, bool) { return d.toCase(d.value) }

func (d draft[C]) Smaller() iter.Seq[Draft] {
	return func(yield func(Draft) bool) {
		for smaller := range d.value.Smaller() {
			if !yield(draft[C]{smaller, d.toCase}) {
				return
			}
		}
	}
}

// Mutations draws variations of runs. It is nil if p can make nothing of them.
func (p *Property) Mutations(sources []spec.Run) *rapid.Generator[Draft] {
	if !p.Mutates || len(sources) == 0 {
		return nil
	}
	return rapid.Map(program.Mutations(sources), func(g program.Graph) Draft { return p.DraftOf(g.Run) })
}

// DraftOf lets a run that was not generated be answered and reduced. It is nil if p takes no such run.
func (p *Property) DraftOf(run spec.Run) Draft {
	if p.FromRun == nil || run.Graph == nil {
		return nil
	}
	toCase := func(g program.Graph) (*corpus.Case, bool) {
		const largest = 1 << 18 // bytes
		if proto.Size(g.Graph) > largest || optable.CheckHarmless(g.Graph) != nil {
			return nil, false
		}
		if answers.CheckFrames(g.Graph, g.Fetches...) != nil || subgraph.HasStrayBackEdge(g.Graph) {
			return nil, false
		}
		return p.FromRun(g.Run)
	}
	return draft[program.Graph]{value: program.Graph{Run: run, Evaluate: answers.Evaluate}, toCase: toCase}
}

// Drafts pairs a generator with the way to turn its values into cases.
func Drafts[C reducible[C]](
	generator func(generators.Settings) *rapid.Generator[C], toCase func(C) (*corpus.Case, bool),
) func(generators.Settings) *rapid.Generator[Draft] {
	return func(settings generators.Settings) *rapid.Generator[Draft] {
		return rapid.Map(generator(settings), func(value C) Draft { return draft[C]{value, toCase} })
	}
}
