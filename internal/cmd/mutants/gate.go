package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tfconform/conform/internal/mutants"
)

// A gate holds the exit statuses of runs with a known-fault file that accepts the first of two faults.
// Each list starts with the seed of that file, and goes on with the others.
type gate struct {
	First    string `json:"first"`
	Second   string `json:"second"`
	Accepted int    `json:"accepted"` // findings
	Alone    []int  `json:"first_alone"`
	Worse    []int  `json:"with_second"`
}

// misses asks for the first alone to be green too, since a gate that is always red hides nothing.
func (g gate) misses() bool { return g.Accepted == 0 || g.Alone[0] != green || g.Worse[0] != red }

func (g gate) String() string {
	verdict := "holds "
	switch {
	case g.Accepted == 0:
		verdict = "unseen"
	case slices.Contains(g.Worse, green):
		verdict = "hides "
	case g.misses() || slices.ContainsFunc(g.Alone, func(status int) bool { return status != green }):
		verdict = "alarms"
	}
	return fmt.Sprintf("%s %s (%d accepted) exits with %v, and with %s %v",
		verdict, g.First, g.Accepted, g.Alone, g.Second, g.Worse)
}

// mostWrites is how often the known-fault file is written, since a new crash or hang cuts a search short.
const mostWrites = 3

func (t trials) tryGate(ctx context.Context, dir string, pair []mutants.Program) (gate, error) {
	first, worse := pair[0], pair[1] // a wider fault replaces its twin
	g := gate{First: first.Name, Second: worse.Name}
	if !t.wider {
		worse, _ = mutants.Combine(pair...) // they were drawn so that they do
	}
	w, err := t.newWorkspace(dir, pair)
	if err != nil {
		return g, err
	}
	const known = "--known=known.json"
	g.Alone, g.Worse = make([]int, 1+t.seeds), make([]int, 1+t.seeds)
	for range mostWrites {
		_, accepted, err := w.run(ctx, first, firstSeed, known, "--write-known")
		if err != nil {
			return g, err
		}
		g.Accepted = len(accepted)
		if g.Alone[0], _, err = w.run(ctx, first, firstSeed, known); err != nil {
			return g, err
		}
		if g.Alone[0] == green {
			break
		}
	}
	for i := range g.Worse {
		if g.Worse[i], _, err = w.run(ctx, worse, firstSeed+i, known); err != nil {
			return g, err
		}
	}
	for i := 1; i <= t.seeds; i++ {
		if g.Alone[i], _, err = w.run(ctx, first, firstSeed+i, known); err != nil {
			return g, err
		}
	}
	return g, nil
}

func summarizeGates(text io.Writer, gates []gate) {
	var aloneRecorded, aloneOther, worseRecorded, worseOther []int
	for _, g := range gates {
		aloneRecorded, aloneOther = append(aloneRecorded, g.Alone[0]), append(aloneOther, g.Alone[1:]...)
		worseRecorded, worseOther = append(worseRecorded, g.Worse[0]), append(worseOther, g.Worse[1:]...)
	}
	fmt.Fprintf(text, "The second fault is hidden in %s at the recorded seed, and in %s on other seeds.\n",
		greenShare(worseRecorded), greenShare(worseOther))
	fmt.Fprintf(text, "The first alone is green in %s at the recorded seed, and in %s on other seeds.\n",
		greenShare(aloneRecorded), greenShare(aloneOther))
}

func greenShare(statuses []int) string {
	greens := 0
	for _, status := range statuses {
		if status == green {
			greens++
		}
	}
	return fmt.Sprintf("%d of %d runs (%.1f%%)", greens, len(statuses), 100*float64(greens)/float64(len(statuses)))
}
