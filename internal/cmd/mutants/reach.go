package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/cover"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/oracles"
)

const module = "github.com/tfconform/conform/"

// reach holds the code that each property runs. One that never gets to an edit cannot
// catch it, and need not be run.
type reach struct {
	profiles [][]*cover.Profile // by position in oracles.All
	results  []*runner.Result
}

// measureReach also makes sure that every property passes without a fault.
func (t trials) measureReach(ctx context.Context) (*reach, error) {
	program := filepath.Join(t.scratch, "cover.exe")
	if err := mustRun(exec.CommandContext(ctx, "go", "build", "-C", t.root, "-covermode=count",
		"-coverpkg=./impl/...,./internal/core/arith,./cmd/conform", "-o", program, "./cmd/conform")); err != nil {
		return nil, err
	}
	r := &reach{make([][]*cover.Profile, len(oracles.All)), make([]*runner.Result, len(oracles.All))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.jobs)
	for i, p := range oracles.All {
		group.Go(func() (err error) {
			r.profiles[i], r.results[i], err = profileOf(ctx, program, filepath.Join(t.scratch, p.ID), p.ID)
			return err
		})
	}
	return r, group.Wait()
}

// profileOf takes the first seed alone, since a property must kill with that too.
func profileOf(ctx context.Context, program, dir, id string) ([]*cover.Profile, *runner.Result, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, nil, err
	}
	covered := mutants.Program{Path: program, Env: "GOCOVERDIR=" + dir}
	output, err := runProperty(ctx, covered, dir, id, runner.DefaultSeed, runner.DefaultCases, time.Minute).Output()
	if err != nil {
		return nil, nil, fmt.Errorf("%s without a fault: %w\n%.2000s", id, err, output)
	}
	text := filepath.Join(dir, "profile.txt")
	if err := mustRun(exec.CommandContext(ctx, "go", "tool", "covdata", "textfmt", "-i", dir, "-o", text)); err != nil {
		return nil, nil, err
	}
	profiles, err := cover.ParseProfiles(text)
	return profiles, resultIn(output), err
}

// propertiesFor returns those worth running on any of these faults: with -named the ones that they name,
// else the ones that get to an edit, or all where the reach was not measured.
func (t trials) propertiesFor(faults ...mutants.Program) (ids []string, err error) {
	for _, p := range faults {
		var own []string
		switch {
		case t.named:
			own = p.KilledBy
		case t.reach == nil:
			return []string{"*"}, nil
		default:
			if own, err = t.reach.propertiesOf(p.Mutant, t.root); err != nil {
				return nil, err
			}
		}
		for _, id := range own {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}

// scoresLess reports whether a score is below what it is without a fault.
func (r *reach) scoresLess(result *runner.Result) bool {
	sound := r.results[slices.IndexFunc(r.results, func(other *runner.Result) bool { return other.ID == result.ID })]
	for name, score := range result.Scores {
		if want := sound.Scores[name]; want != nil && score.Value < want.Value {
			return true
		}
	}
	return false
}

func mustRun(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%.2000s", command, err, output)
	}
	return nil
}

// propertiesOf returns those that run any of the lines that m edits, the likeliest killers
// first. Where the lines hold no statement, as in a declaration, that is all of them.
func (r *reach) propertiesOf(m mutants.Mutant, root string) (ids []string, err error) {
	first, last, err := m.Lines(root)
	if err != nil {
		return nil, err
	}
	visits := map[string]int{}
	for i, profiles := range r.profiles {
		id, isStatement := oracles.All[i].ID, false
		for _, profile := range profiles {
			for _, b := range profile.Blocks {
				if b.StartLine <= last && first <= b.EndLine && profile.FileName == module+m.File {
					isStatement, visits[id] = true, max(visits[id], b.Count)
				}
			}
		}
		if !isStatement || visits[id] > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return visits[b] - visits[a] })
	return ids, nil
}
