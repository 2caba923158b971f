package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/internal/mutants"
)

// A row is what became of one mutant. Its figures are the best of its killers'.
type row struct {
	Name     string   `json:"name"`
	KilledBy []string `json:"killed_by"`
	Cases    int      `json:"cases"`                // up to the first that failed
	Most     int      `json:"most_cases,omitempty"` // the same with the unluckiest seed
	Nodes    int      `json:"nodes"`
	Checks   int      `json:"checks"` // that its reduction took
	Note     string   `json:"note,omitempty"`

	Upstream *mutants.Origin `json:"upstream,omitempty"`
}

func (r row) survives() bool { return len(r.KilledBy) == 0 }

func (r row) misses() bool { return r.survives() }

func (r row) String() string {
	if r.survives() {
		return strings.TrimSpace(fmt.Sprintf("survives %s  %s", r.Name, r.Note))
	}
	return strings.TrimSpace(fmt.Sprintf("killed   %s: %d cases, %d nodes, %d checks: %s  %s",
		r.Name, max(r.Cases, r.Most), r.Nodes, r.Checks, strings.Join(r.KilledBy, " "), r.Note))
}

func summarizeKills(text io.Writer, rows []row) {
	killed := slices.DeleteFunc(slices.Clone(rows), row.survives)
	fmt.Fprintf(text, "%d of %d are killed within %d cases a property.\n", len(killed), len(rows), runner.DefaultCases)
	median := func(of func(row) int) int {
		slices.SortFunc(killed, func(a, b row) int { return of(a) - of(b) })
		return of(killed[len(killed)/2])
	}
	if len(killed) > 0 {
		fmt.Fprintf(text, "The median takes %d cases, and is reduced to %d nodes in %d checks.\n",
			median(func(r row) int { return r.Cases }),
			median(func(r row) int { return r.Nodes }),
			median(func(r row) int { return r.Checks }))
	}
}

func (t trials) try(ctx context.Context, dir string, p mutants.Program) (r row, err error) {
	properties, err := t.propertiesFor(p)
	if err != nil {
		return r, err
	}
	r = row{Name: p.Name, KilledBy: []string{}, Upstream: mutants.Upstream[p.Name]}
	if len(properties) == 0 {
		r.Note = "(no property runs this code)"
	}
	if t.mechanical > 0 {
		t.tryRandomEdit(ctx, &r, p, dir, properties)
		return r, ctx.Err()
	}
	for _, id := range properties {
		first, last, seed := t.searchEachSeed(ctx, p, dir, id)
		if seed > t.seeds {
			r.add(id, first)
			r.Most = min(cmp.Or(r.Most, last), last)
		} else if slices.Contains(p.KilledBy, id) {
			r.Note += "(" + id + " misses it with seed " + strconv.Itoa(seed) + ")"
		}
	}
	return r, ctx.Err()
}

// tryRandomEdit stops at the first sign of the edit in a report.
func (t trials) tryRandomEdit(ctx context.Context, r *row, p mutants.Program, dir string, properties []string) {
	for _, cases := range mutants.Budgets(runner.DefaultCases) {
		for _, id := range properties {
			result := check(ctx, p, dir, id, runner.DefaultSeed, cases)
			switch {
			case len(result.Findings) > 0:
				r.add(id, result.Findings[0])
				r.Note = ""
				return
			case result.Verdict != runner.Pass:
				r.KilledBy, r.Note = []string{id}, "("+string(result.Verdict)+")"
				return
			case cases == runner.DefaultCases && t.reach.scoresLess(result):
				r.Note = lowerScore
			}
		}
	}
}

const lowerScore = "(but a score falls)"

// searchEachSeed returns the first seed's finding, the most cases that a seed took, and the
// first seed that finds nothing or was not asked for.
func (t trials) searchEachSeed(ctx context.Context, p mutants.Program, dir, id string) (first *triage.Finding, most, seed int) {
	for seed = 1; seed <= t.seeds; seed++ {
		var f *triage.Finding
		for _, cases := range mutants.Budgets(runner.DefaultCases) {
			if f == nil {
				f = search(ctx, p, dir, id, seed, cases)
			}
		}
		if f == nil {
			break
		}
		first, most = cmp.Or(first, f), max(most, f.Position+1)
	}
	return first, most, seed
}

func (r *row) add(id string, f *triage.Finding) {
	r.KilledBy = append(r.KilledBy, id)
	if f.Summary == "" {
		return
	}
	if r.Cases == 0 || f.Nodes < r.Nodes {
		r.Nodes, r.Checks = f.Nodes, f.Checks
	}
	r.Cases = min(cmp.Or(r.Cases, f.Position+1), f.Position+1)
}

// search returns the earliest finding that generation reaches, if any.
func search(ctx context.Context, p mutants.Program, dir, id string, seed, cases int) *triage.Finding {
	findings := slices.DeleteFunc(check(ctx, p, dir, id, seed, cases).Findings, func(f *triage.Finding) bool { return f.Source != triage.FromGenerator })
	if len(findings) == 0 {
		return nil
	}
	return slices.MinFunc(findings, func(a, b *triage.Finding) int { return a.Position - b.Position })
}

// check runs one property. A mutant that takes the whole process down has a blank finding.
func check(ctx context.Context, p mutants.Program, dir, id string, seed, cases int) *runner.Result {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	output, err := runProperty(ctx, p, dir, id, seed, cases, p.Timeout()).Output()
	if result := resultIn(output); result != nil {
		return result
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil && (!exit.Exited() || goCrash.Match(exit.Stderr)) {
		return &runner.Result{Findings: []*triage.Finding{{Source: triage.FromGenerator}}}
	}
	return &runner.Result{Verdict: runner.Inconclusive}
}

var goCrash = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// resultIn returns nil if the output is no report.
func resultIn(output []byte) *runner.Result {
	var r report.Report
	if json.Unmarshal(output, &r) != nil || len(r.Properties) != 1 {
		return nil
	}
	return r.Properties[0]
}

func runProperty(ctx context.Context, p mutants.Program, dir, id string, seed, cases int, timeout time.Duration) *exec.Cmd {
	command := p.Command(ctx, "run", "--json", "--jobs=1", "--only", id,
		"--seed", strconv.Itoa(seed), "--cases", strconv.Itoa(cases), "--timeout", timeout.String())
	command.Dir = dir
	return command
}
