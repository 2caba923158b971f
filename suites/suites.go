// Package suites checks a Go implementation from inside its own tests.
//
//	func TestConformance(t *testing.T) {
//		suites.Test(t, myruntime.New(), suites.Options{})
//	}
//
// An implementation is any value that satisfies interfaces of package spec. The
// properties that need others are skipped. For Ginkgo, see package ginkgosuite.
package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/known"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// Options adjust a suite. The zero value is what conform run does, on one goroutine.
type Options struct {
	Seed    uint64        // 1 if zero
	Cases   int           // generated per property; 1,000 if zero
	Profile string        // the part of the specification to check; "full" if empty
	Only    []string      // globs of property ids; all if empty
	Jobs    int           // cases checked at once; 1 if zero
	Timeout time.Duration // of one call of the implementation; 5 s if zero
	// Against is the second implementation in properties across two, such as
	// impl.Reference{}. Without one those are skipped.
	Against any
	// MinPrecision fails a deadness analysis whose precision is below this share.
	MinPrecision float64
	// Known is a file of accepted faults, as conform run --write-known writes it. A
	// fault in it that no longer fails is logged.
	Known string
	// Dir holds case folders, at any depth, that are replayed first. Failures are
	// saved in its folder conform. It is "testdata" if empty.
	Dir string
}

// A Check is one property, ready to be run on one implementation. Test and
// ginkgosuite are built on it, and so can the glue for another framework be.
type Check struct {
	ID string
	// Logf is told of accepted faults, and of those that no longer fail. It starts as log.Printf.
	Logf func(format string, args ...any)

	property *property.Property
	subject  *property.Subject
	saved    []*corpus.Case
	known    runner.Accepted
	opts     Options
	suite    *suite
}

// Checks returns a Check per selected property. It fails if a saved case cannot
// be read, or if no property applies to the implementation.
func Checks(implementation any, opts Options) ([]Check, error) {
	opts.Seed, opts.Cases, opts.Dir = cmp.Or(opts.Seed, runner.DefaultSeed), cmp.Or(opts.Cases, runner.DefaultCases), cmp.Or(opts.Dir, "testdata")
	if opts.Cases < 0 || opts.Timeout < 0 {
		return nil, errors.New("suites: Cases and Timeout cannot be negative")
	}
	if err := guard.CheckRoomForCases(); err != nil {
		return nil, err
	}
	profile, err := oracles.LookupProfile(opts.Profile)
	if err != nil {
		return nil, err
	}
	properties, err := profile.Select(opts.Only...)
	if err != nil {
		return nil, err
	}
	saved, err := corpus.ReadAll(opts.Dir)
	if err != nil {
		return nil, err
	}
	accepted := &known.File{}
	if opts.Known != "" {
		if accepted, err = known.Read(opts.Known, false); err != nil {
			return nil, err
		}
	}
	subject := property.NewSubject(implementation, opts.Timeout).Within(profile)
	if err := errors.Join(oracles.CheckOps(spec.Describe(implementation)), oracles.CheckLacks(subject.Description)); err != nil {
		return nil, err
	}
	if opts.Against != nil {
		subject.Against = property.NewSubject(opts.Against, opts.Timeout)
	}
	whole := &suite{results: map[string]*searched{}}
	anyApplies := false
	for _, p := range properties {
		whole.checks = append(whole.checks, Check{p.ID, log.Printf, p, subject, saved, accepted.Accepted, opts, whole})
		anyApplies = anyApplies || len(p.Lacks(subject)) == 0
	}
	if !anyApplies {
		return nil, fmt.Errorf("no selected property applies to %s, whose capabilities are %q; see the interfaces of package spec, and pass a pointer if its methods take one", subject.Name, subject.Capabilities)
	}
	return slices.Clone(whole.checks), nil
}

// Run checks the saved cases, the corpus and the generated cases. If most of them
// could not be checked, the error is a spec.ErrUnsupported, which calls for a skip.
// It is a failure instead if that leaves too little checked by all the Checks together.
func (c Check) Run(ctx context.Context) error {
	done := c.suite.take(ctx, c)
	for _, lapse := range done.lapses {
		if lapse.Property == c.ID {
			c.Logf("%s: %s", known.DescribeLapse(lapse), lapse.Reason)
		}
	}
	for _, f := range done.Findings {
		if f.Known != "" {
			c.Logf("known fault: %s", f.Known)
		}
	}
	if gaps := c.suite.gapsOf(ctx, done.Result); len(gaps) > 0 {
		return fmt.Errorf("%s is inconclusive: %s. %s", c.ID, strings.Join(gaps, "; "), shell.Printable(done.Reason))
	}
	return c.explain(done.Result)
}

func (c Check) search(ctx context.Context) *searched {
	ledger := c.newLedger(ctx)
	search := c.newSearch(ledger)
	search.Run(ctx, slices.Concat(c.saved, corpus.BuiltIn()), c.opts.Cases)
	return &searched{Result: &search.Result, lapses: ledger.Lapses}
}

func (c Check) newLedger(ctx context.Context) *runner.Ledger {
	return runner.NewLedger(ctx, c.subject, []*property.Property{c.property}, c.known, c.opts.Jobs)
}

func (c Check) newSearch(ledger *runner.Ledger) *runner.Search {
	options := runner.Options{Seed: c.opts.Seed, Jobs: c.opts.Jobs, MinPrecision: c.opts.MinPrecision, Ledger: ledger}
	return runner.NewSearch(c.property, c.subject, options, nil)
}

// explain saves the generated findings, and says all that there is to say.
func (c Check) explain(r *runner.Result) error {
	switch r.Verdict {
	case runner.Pass, runner.Known:
		return nil
	case runner.Unsupported:
		return spec.Unsupportedf("%s", r.Reason)
	case runner.Inconclusive:
		return fmt.Errorf("%s is inconclusive: %s", r.ID, shell.Printable(cmp.Or(r.Reason, r.Crash)))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s fails, with seed %d. %s", r.ID, c.opts.Seed, r.Reason)
	for _, f := range r.Findings {
		if f.Known != "" {
			continue
		}
		text.WriteString("\n\n" + f.Show())
		if len(f.Saved) > 0 {
			fmt.Fprintf(&text, "Saved cases that fail in this way: %s\n", strings.Join(f.Saved, ", "))
		}
		if f.Source != triage.FromGenerator {
			continue
		}
		dir := filepath.Join(c.opts.Dir, "conform", f.Name)
		if err := corpus.Write(dir, f.Case); err != nil {
			fmt.Fprintf(&text, "The case could not be saved: %v\n", err)
		} else {
			fmt.Fprintf(&text, "Saved as %s\n", dir)
		}
	}
	return errors.New(shell.Printable(strings.TrimSpace(text.String())))
}
