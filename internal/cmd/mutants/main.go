// Command mutants builds the harness with each seeded fault, runs the generated suite,
// and prints which properties catch it. With -mechanical it does so for random edits.
// Its other modes count the findings that faults give, and what a known-fault file hides.
// It exits with 1 if a seeded fault survives, or a trial of another mode misses its goal.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

type options struct {
	json, named bool
	only, under string
	sample      int
	seeds       int
	draw        uint64
	jobs        int

	// At most one mode is set. With none, the kill matrix is made.
	mechanical, fives, pairs int
	findings, wider          bool
}

func main() {
	var o options
	flag.BoolVar(&o.json, "json", false, "print one JSON document, and all else on standard error")
	flag.BoolVar(&o.named, "named", false, "run only the properties that each fault names")
	flag.StringVar(&o.only, "only", "*", "`globs` of the seeded faults' names, with commas between")
	flag.IntVar(&o.sample, "sample", 0, "take only this many of the seeded faults, at random")
	flag.IntVar(&o.seeds, "seeds", 1,
		"how many seeds a property must kill with; for -pairs and -wider, how many besides the recorded one")
	flag.IntVar(&o.mechanical, "mechanical", 0, "try this many random edits of impl/, each until its first kill")
	flag.BoolVar(&o.findings, "findings", false, "count the findings that each fault gives")
	flag.IntVar(&o.fives, "fives", 0, "count the findings of this many random sets of five faults at once")
	flag.IntVar(&o.pairs, "pairs", 0, "for this many random pairs, see whether accepting one fault hides the other")
	flag.BoolVar(&o.wider, "wider", false, "see whether accepting a narrow fault hides the same fault made wider")
	flag.Uint64Var(&o.draw, "draw", 1, "seed of the random edits, samples, fives and pairs")
	flag.StringVar(&o.under, "under", "impl", "`folder or file` that the random edits are in")
	flag.IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "trials at once")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	missed, err := o.run(ctx, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(2)
	}
	if missed && o.mechanical == 0 {
		os.Exit(1)
	}
}

func (o options) validate() error {
	modes := []bool{o.mechanical > 0, o.findings, o.fives > 0, o.pairs > 0, o.wider}
	switch {
	case min(o.seeds, o.jobs) < 1 || min(o.mechanical, o.fives, o.pairs, o.sample) < 0:
		return errors.New("counts must be positive")
	case len(slices.DeleteFunc(modes, func(isSet bool) bool { return !isSet })) > 1:
		return errors.New("give only one of -mechanical, -findings, -fives, -pairs and -wider")
	case o.mechanical > 0 && o.named:
		return errors.New("random edits name no property")
	}
	return nil
}

type trials struct {
	options
	root, scratch  string
	stdout, stderr io.Writer
	reach          *reach // nil unless it was measured
}

// run reports whether any trial missed its goal.
func (o options) run(ctx context.Context, stdout, stderr io.Writer) (missed bool, err error) {
	if err := o.validate(); err != nil {
		return false, err
	}
	module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return false, fmt.Errorf("run this inside the checkout: %w", err)
	}
	t := trials{options: o, root: strings.TrimSpace(string(module)), stdout: stdout, stderr: stderr}
	if t.scratch, err = os.MkdirTemp("", "mutants"); err != nil {
		return false, err
	}
	defer os.RemoveAll(t.scratch) //nolint:errcheck // only a temporary folder
	sets, err := t.buildSets(ctx)
	if err != nil {
		return false, err
	}
	isMatrix := !o.findings && !o.wider && o.fives+o.pairs == 0
	if !o.named && (isMatrix || len(sets) > fewTrials) {
		if t.reach, err = t.measureReach(ctx); err != nil {
			return false, err
		}
	}
	switch {
	case isMatrix:
		return tryAll(ctx, t, "mutants", slices.Concat(sets...), t.try, summarizeKills)
	case o.findings, o.fives > 0:
		return tryAll(ctx, t, "findings", sets, t.countFindings, summarizeFindings)
	}
	return tryAll(ctx, t, "pairs", sets, t.tryGate, summarizeGates)
}

// fewTrials take less time with every property than measuring the reach would.
const fewTrials = 3

// An outcome is what became of one trial.
type outcome interface {
	fmt.Stringer
	misses() bool // its goal
}

// tryAll gives each trial a folder, prints the outcomes as they come, and reports whether any missed its goal.
// With -json they are listed under key.
func tryAll[S any, O outcome](
	ctx context.Context, t trials, key string, subjects []S,
	try func(ctx context.Context, dir string, subject S) (O, error), summarize func(io.Writer, []O),
) (missed bool, err error) {
	text := t.stdout
	if t.json {
		text = t.stderr
	}
	outcomes := make([]O, len(subjects))
	var printing sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.jobs)
	for i, subject := range subjects {
		group.Go(func() error {
			dir, err := os.MkdirTemp(t.scratch, "trial")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir) //nolint:errcheck // only a temporary folder
			if outcomes[i], err = try(ctx, dir, subject); err != nil {
				return err
			}
			printing.Lock()
			defer printing.Unlock()
			fmt.Fprintln(text, outcomes[i])
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return false, err
	}
	summarize(text, outcomes)
	if t.json {
		encoder := json.NewEncoder(t.stdout)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(map[string][]O{key: outcomes})
	}
	return slices.ContainsFunc(outcomes, O.misses), err
}
