// Package oracles holds the properties: what is generated, what must hold of an
// implementation, and the model that says so. It never imports the reference.
package oracles

import (
	"context"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/program"
	"github.com/tfconform/conform/internal/uniform"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
)

// A Property is one claim about implementations. This one declaration serves the
// command line, go test, Ginkgo and the fuzzer.
type Property struct {
	ID      string
	Claim   string
	Clauses []string
	Needs   []spec.Capability
	// NeedsAgainst is what a property across two implementations needs of the second.
	NeedsAgainst []spec.Capability
	// Telling holds the features by which findings are told apart: a failure whose
	// case has all those of a finding is taken for the same.
	Telling Features
	// Detailed adds a case's ops and finer features to those.
	Detailed bool
	// Scored says that the property measures Precision.
	Scored bool

	// Drafts generates cases.
	Drafts func(generators.Settings) *rapid.Generator[Draft]
	// FromRun, if set, makes a case of any run that the model can answer.
	FromRun func(spec.Run) (*corpus.Case, bool)
	// Fits reports whether Check can take a saved case.
	Fits func(*corpus.Case) bool
	// Check draws nothing, so a case checks alike when generated and when replayed.
	Check func(context.Context, *Subject, *corpus.Case) Outcome

	// alsoLacks, if set, names what the property needs that is no capability.
	alsoLacks func(*Subject) []spec.Capability
}

// All lists every property, in the order of reports.
var All = heedingLimits(slices.Concat(
	functionProperties,
	callFrameProperties,
	libraryProperties,
	runtimeProperties,
	distributedProperties,
	gradientProperties,
	exclusionProperties,
	executionProperties,
	opProperties,
	loweringProperties,
	deadnessProperties,
	datasetProperties,
))

// Select returns the properties whose ids match any of the glob patterns, and
// all if there is none. A pattern that matches nothing is an error.
func Select(patterns ...string) ([]*Property, error) {
	if len(patterns) == 0 {
		return All, nil
	}
	selected := map[*Property]bool{}
	for _, pattern := range patterns {
		found := false
		for _, p := range All {
			matches, err := path.Match(pattern, p.ID)
			if err != nil {
				return nil, fmt.Errorf("pattern %q: %w", pattern, err)
			}
			selected[p], found = selected[p] || matches, found || matches
		}
		if !found {
			return nil, fmt.Errorf("no property matches %q; an id is like %q, and a pattern like %q", pattern, matchesModel.ID, "function.*")
		}
	}
	return slices.DeleteFunc(slices.Clone(All), func(p *Property) bool { return !selected[p] }), nil
}

// Lookup returns the property with this id, or nil.
func Lookup(id string) *Property {
	if at := slices.IndexFunc(All, func(p *Property) bool { return p.ID == id }); at >= 0 {
		return All[at]
	}
	return nil
}

// IsKin reports whether a finding of one property may also be one of the other.
func (p *Property) IsKin(other *Property) bool { return p == other || p.Detailed && other.Detailed }

// Reproduces reports whether a saved case can stand for a finding of p.
func (p *Property) Reproduces(c *corpus.Case) bool {
	return p.Takes(c) || p.SavedAs() == "" && matchesModel.Takes(c)
}

// Takes reports whether a saved case is one of p's.
func (p *Property) Takes(c *corpus.Case) bool {
	return (c.Property == "" || c.Property == p.ID) && p.Fits(c)
}

// SavedAs is what the Property of p's saved findings says. Those of execution are
// plain graph cases, which serve other properties too.
func (p *Property) SavedAs() string {
	if strings.HasPrefix(p.ID, "execution.") {
		return ""
	}
	return p.ID
}

// Lacks returns the capabilities that p needs and that s, or the implementation it
// is held against, does not have.
func (p *Property) Lacks(s *Subject) []spec.Capability {
	lacking := slices.DeleteFunc(slices.Clone(p.Needs), s.Has)
	if p.alsoLacks != nil {
		lacking = append(lacking, p.alsoLacks(s)...)
	}
	for _, needed := range p.NeedsAgainst {
		if s.Against == nil || !s.Against.Has(needed) {
			lacking = append(lacking, needed+" in a second implementation")
		}
	}
	return lacking
}

// noSavedCase is the Fits of a property whose findings another one replays.
func noSavedCase(*corpus.Case) bool { return false }

// holds is the Fits of a property whose cases are so many messages of one type.
func holds[M proto.Message](count int) func(*corpus.Case) bool {
	return func(c *corpus.Case) bool { return len(corpus.MessagesOf[M](c)) == count }
}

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
	// graphToCase, if set, lets reduction go on with the case's graph itself.
	graphToCase func(spec.Run) (*corpus.Case, bool)
}

func (d draft[C]) Case() (*corpus.Case, bool) { return d.toCase(d.value) }

func (d draft[C]) Smaller() iter.Seq[Draft] {
	return func(yield func(Draft) bool) {
		for smaller := range d.value.Smaller() {
			if !yield(draft[C]{smaller, d.toCase, d.graphToCase}) {
				return
			}
		}
		if d.graphToCase == nil {
			return
		}
		if c, ok := d.Case(); ok {
			draft[program.Graph]{value: program.Graph{Run: c.Run, Evaluate: evaluate}, toCase: d.checkedGraphToCase}.Smaller()(yield)
		}
	}
}

func (d draft[C]) checkedGraphToCase(g program.Graph) (*corpus.Case, bool) {
	if checkFrames(g.Graph, g.Fetches...) != nil || hasStrayBackEdge(g.Graph) {
		return nil, false
	}
	return d.graphToCase(g.Run)
}

// Mutations draws variations of runs. It is nil if p can make nothing of them.
func (p *Property) Mutations(sources []spec.Run) *rapid.Generator[Draft] {
	if p.FromRun == nil || len(sources) == 0 {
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
		if proto.Size(g.Graph) > largest || ops.CheckHarmless(g.Graph) != nil {
			return nil, false
		}
		return draft[program.Graph]{graphToCase: p.FromRun}.checkedGraphToCase(g)
	}
	return draft[program.Graph]{value: program.Graph{Run: run, Evaluate: evaluate}, toCase: toCase}
}

// CanMutate reports whether the model can answer some variations of a run.
func CanMutate(run spec.Run) bool {
	mutations := matchesModel.Mutations([]spec.Run{run})
	for seed := range 100 {
		if _, decided := mutations.Example(seed).Case(); decided {
			return true
		}
	}
	return false
}

// anyOf draws from one of several kinds of draft, of those whose needs are declared.
func anyOf(kinds ...draftKind) func(generators.Settings) *rapid.Generator[Draft] {
	return func(settings generators.Settings) *rapid.Generator[Draft] {
		var choices []*rapid.Generator[Draft]
		for _, kind := range kinds {
			if settings.Takes(kind.needs...) {
				choices = append(choices, slices.Repeat([]*rapid.Generator[Draft]{kind.drafts(settings)}, kind.weight)...)
			}
		}
		return uniform.Evenly(choices)
	}
}

type draftKind struct {
	weight int
	needs  []string // ops and features
	drafts func(generators.Settings) *rapid.Generator[Draft]
}

// drafts pairs a generator with the way to turn its values into cases.
func drafts[C reducible[C]](generator func(generators.Settings) *rapid.Generator[C], toCase func(C) (*corpus.Case, bool)) func(generators.Settings) *rapid.Generator[Draft] {
	return graphDrafts(generator, toCase, nil)
}

// graphDrafts is drafts for cases whose answer can be had from their graph alone.
func graphDrafts[C reducible[C]](
	generator func(generators.Settings) *rapid.Generator[C],
	toCase func(C) (*corpus.Case, bool),
	graphToCase func(spec.Run) (*corpus.Case, bool),
) func(generators.Settings) *rapid.Generator[Draft] {
	return func(settings generators.Settings) *rapid.Generator[Draft] {
		return rapid.Map(generator(settings), func(value C) Draft { return draft[C]{value, toCase, graphToCase} })
	}
}
