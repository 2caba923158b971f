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

	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/oracles"
)

const module = "github.com/tfconform/conform/"

// reach holds the code that each property runs. One that never gets to an edit cannot
// catch it, and need not be run.
type reach struct {
	profiles [][]*cover.Profile // by position in oracles.All
}

// measureReach also makes sure that every property passes without a fault.
func measureReach(ctx context.Context, root string, seeds, jobs int) (*reach, error) {
	scratch, err := os.MkdirTemp("", "reach")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // only a temporary folder
	program := filepath.Join(scratch, "conform.exe")
	if err := mustRun(exec.CommandContext(ctx, "go", "build", "-C", root, "-cover", "-coverpkg=./impl/...,./internal/arith,./cmd/conform", "-o", program, "./cmd/conform")); err != nil {
		return nil, err
	}
	r := &reach{make([][]*cover.Profile, len(oracles.All))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	for i, p := range oracles.All {
		group.Go(func() (err error) {
			r.profiles[i], err = profileOf(ctx, program, filepath.Join(scratch, p.ID), p.ID, seeds)
			return err
		})
	}
	return r, group.Wait()
}

func profileOf(ctx context.Context, program, dir, id string, seeds int) ([]*cover.Profile, error) {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return nil, err
	}
	for seed := 1; seed <= seeds; seed++ {
		command := runProperty(ctx, program, dir, id, seed, time.Minute)
		command.Env = append(os.Environ(), "GOCOVERDIR="+dir)
		if err := mustRun(command); err != nil {
			return nil, fmt.Errorf("without a fault: %w", err)
		}
	}
	text := filepath.Join(dir, "profile.txt")
	if err := mustRun(exec.CommandContext(ctx, "go", "tool", "covdata", "textfmt", "-i", dir, "-o", text)); err != nil {
		return nil, err
	}
	return cover.ParseProfiles(text)
}

func mustRun(command *exec.Cmd) error {
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%.2000s", command, err, output)
	}
	return nil
}

// propertiesOf returns those that run any of the lines that m edits. Where the lines
// hold no statement, as in a declaration, that is all of them.
func (r *reach) propertiesOf(m mutants.Mutant, root string) (ids []string, err error) {
	first, last, err := m.Lines(root)
	if err != nil {
		return nil, err
	}
	isEdited := func(b cover.ProfileBlock) bool { return b.StartLine <= last && first <= b.EndLine }
	isFile := func(p *cover.Profile) bool { return p.FileName == module+m.File }
	for i, profiles := range r.profiles {
		at := slices.IndexFunc(profiles, isFile)
		isStatement := at >= 0 && slices.ContainsFunc(profiles[at].Blocks, isEdited)
		if !isStatement || slices.ContainsFunc(profiles[at].Blocks, func(b cover.ProfileBlock) bool { return isEdited(b) && b.Count > 0 }) {
			ids = append(ids, oracles.All[i].ID)
		}
	}
	return ids, nil
}
