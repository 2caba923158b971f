package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/mutants"
)

// buildSets returns the faults of each trial.
func (t trials) buildSets(ctx context.Context) ([][]mutants.Program, error) {
	candidates, err := t.candidates()
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, fmt.Errorf("no fault matches %q", t.only)
	}
	programs, err := t.build(ctx, candidates)
	switch {
	case err != nil:
		return nil, err
	case t.fives > 0:
		return t.drawSets(programs, t.fives, 5)
	case t.pairs > 0:
		return t.drawSets(programs, t.pairs, 2)
	case t.wider:
		return slices.Collect(slices.Chunk(programs, 2)), nil
	}
	return slices.Collect(slices.Chunk(programs, 1)), nil
}

// candidates has, for -wider, each narrow fault and then its twin.
func (t trials) candidates() (all []mutants.Mutant, err error) {
	switch {
	case t.mechanical > 0:
		return mutants.Mechanical(t.root, t.draw, t.under)
	case t.wider:
		for _, twins := range choose(t.options, mutants.AllTwins, func(w mutants.Twins) string { return w.Name }) {
			all = append(all, twins.Faults()...)
		}
		return all, nil
	}
	return choose(t.options, mutants.All, func(m mutants.Mutant) string { return m.Name }), nil
}

// choose applies -only and -sample.
func choose[T any](o options, all []T, nameOf func(T) string) []T {
	chosen := slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		return !slices.ContainsFunc(strings.Split(o.only, ","), func(pattern string) bool {
			matches, _ := path.Match(pattern, nameOf(item)) // a bad pattern matches nothing
			return matches
		})
	})
	if o.sample == 0 {
		return chosen
	}
	return pick(rand.New(rand.NewPCG(o.draw, 0)), chosen, o.sample)
}

// pick returns up to count of the items, at random.
func pick[T any](random *rand.Rand, items []T, count int) (picked []T) {
	for _, i := range random.Perm(len(items))[:min(count, len(items))] {
		picked = append(picked, items[i])
	}
	return picked
}

// build takes every seeded fault, or the first random edits that compile.
func (t trials) build(ctx context.Context, candidates []mutants.Mutant) ([]mutants.Program, error) {
	if t.mechanical > 0 {
		candidates = candidates[:min(len(candidates), t.mechanical*4/3+5)] // about one in eight does not
	}
	programs, err := mutants.Build(ctx, t.root, t.scratch, candidates)
	if t.mechanical > 0 {
		programs = slices.DeleteFunc(programs, func(p mutants.Program) bool { return p.Err != nil })
		programs = programs[:min(len(programs), t.mechanical)]
	}
	for _, p := range programs {
		err = errors.Join(err, p.Err)
	}
	return programs, err
}

// drawSets returns random sets of faults that one program can have at once.
func (o options) drawSets(programs []mutants.Program, count, size int) (sets [][]mutants.Program, err error) {
	const drawsPerSet = 100
	random := rand.New(rand.NewPCG(o.draw, 1))
	for range count * drawsPerSet {
		set := pick(random, programs, size)
		if _, ok := mutants.Combine(set...); ok && len(set) == size {
			sets = append(sets, set)
		}
		if len(sets) == count {
			return sets, nil
		}
	}
	return nil, fmt.Errorf("a set needs %d faults that edit different functions, and too few are chosen", size)
}
