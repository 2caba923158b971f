// Package oracles holds the properties: what is generated, what must hold of an
// implementation, and the model that says so. It never imports the reference.
package oracles

import (
	"context"
	"fmt"
	"iter"
	"path"
	"slices"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/spec"
)

// A Property is one claim about implementations. This one declaration serves the
// command line, go test, Ginkgo and the fuzzer.
type Property struct {
	ID      string
	Claim   string
	Clauses []string
	Needs   []spec.Capability

	// Drafts generates cases.
	Drafts func(generators.Settings) *rapid.Generator[Draft]
	// Fits reports whether Check can take a saved case.
	Fits func(*corpus.Case) bool
	// Check draws nothing, so a case checks alike when generated and when replayed.
	Check func(context.Context, *Subject, *corpus.Case) Outcome
}

// All lists every property, in the order of reports.
var All = slices.Concat(
	functionProperties,
	callFrameProperties,
	libraryProperties,
	executionProperties,
	opProperties,
	loweringProperties,
	deadnessProperties,
)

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

// Takes reports whether a saved case is one of p's.
func (p *Property) Takes(c *corpus.Case) bool {
	return (c.Property == "" || c.Property == p.ID) && p.Fits(c)
}

// SavedAs is what the Property of p's saved findings says. Those of execution are
// plain graph cases, which serve other properties too.
func (p *Property) SavedAs() string {
	if p == matchesModel || slices.Contains(opProperties, p) {
		return ""
	}
	return p.ID
}

// Lacks returns the capabilities that p needs and s does not have.
func (p *Property) Lacks(s *Subject) []spec.Capability {
	return slices.DeleteFunc(slices.Clone(p.Needs), s.Has)
}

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

// drafts pairs a generator with the way to turn its values into cases.
func drafts[C reducible[C]](generator func(generators.Settings) *rapid.Generator[C], toCase func(C) (*corpus.Case, bool)) func(generators.Settings) *rapid.Generator[Draft] {
	return func(settings generators.Settings) *rapid.Generator[Draft] {
		return rapid.Map(generator(settings), func(value C) Draft { return draft[C]{value, toCase} })
	}
}
