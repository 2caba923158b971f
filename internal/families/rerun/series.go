// Package rerun draws series of runs of one graph, which differ in their feeds and fetches.
package rerun

import (
	"iter"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
)

// A Series is a run, and the variations of it that are run one after another.
type Series struct {
	Base       spec.Run
	Variations []Variation

	// The program and the tripwire that Base is rendered from, until it is edited node by node.
	program  *program.Program
	tripwire *tripwire
}

// Programs is a generator of programs, such as program.Any.
type Programs = func(steering.Settings) *rapid.Generator[program.Program]

// Of draws series on the programs of a generator.
func Of(programs Programs) func(steering.Settings) *rapid.Generator[Series] {
	return func(settings steering.Settings) *rapid.Generator[Series] {
		generator, tripwires := programs(settings), tripwiresFor(settings)
		return rapid.Custom(func(t *rapid.T) Series {
			d, p := dice.New(t), generator.Draw(t, "program")
			s := Series{Variations: lists.Times(d.Between(3, 5), func() Variation { return drawVariation(d, settings) })}
			if len(tripwires) > 0 && d.OneIn(3) {
				s.tripwire = dice.Pick(d, tripwires...)
				s.Variations[d.Below(len(s.Variations)-1)].trips = true
			}
			return s.on(p)
		})
	}
}

func (s Series) on(p program.Program) Series {
	s.program, s.Base = &p, p.Run()
	if s.tripwire != nil {
		s.Base = s.tripwire.addTo(s.Base)
	}
	return s
}

// Smaller lists series with fewer runs, then with a smaller graph, then with runs that differ less.
func (s Series) Smaller() iter.Seq[Series] {
	return func(yield func(Series) bool) {
		for _, edits := range []iter.Seq[Series]{s.fewerRuns, s.smallerPrograms, s.smallerGraphs, s.plainerRuns} {
			for smaller := range edits {
				if !yield(smaller) {
					return
				}
			}
		}
	}
}

func (s Series) withVariations(variations []Variation) Series {
	s.Variations = variations
	return s
}

func (s Series) fewerRuns(yield func(Series) bool) {
	for i := range s.Variations {
		if !yield(s.withVariations(lists.Without(s.Variations, i))) {
			return
		}
	}
}

func (s Series) smallerPrograms(yield func(Series) bool) {
	if s.program == nil {
		return
	}
	if s.tripwire != nil && !yield(Series{Variations: s.Variations}.on(*s.program)) {
		return
	}
	for p := range s.program.Smaller() {
		if !yield(s.on(p)) {
			return
		}
	}
}

func (s Series) smallerGraphs(yield func(Series) bool) {
	for g := range (program.Graph{Run: s.Base}).Smaller() {
		if !yield(Series{Base: g.Run, Variations: s.Variations}) {
			return
		}
	}
}

func (s Series) plainerRuns(yield func(Series) bool) {
	for i, v := range s.Variations {
		for _, plainer := range v.plainer() {
			if !yield(s.withVariations(lists.With(s.Variations, i, plainer))) {
				return
			}
		}
	}
}
