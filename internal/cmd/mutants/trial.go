package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
)

type trials struct {
	options
	root, scratch string
	reach         *reach // nil if only the named properties run
}

// A fault that fails most cases would have hundreds of them reduced, so a search starts
// with the first few cases of its stream.
var budgets = []int{16, runner.DefaultCases}

func (t trials) try(ctx context.Context, p mutants.Program) (r row, err error) {
	dir, err := os.MkdirTemp(t.scratch, "trial")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // only a temporary folder
	properties := p.KilledBy
	if t.reach != nil {
		if properties, err = t.reach.propertiesOf(p.Mutant, t.root); err != nil {
			return r, err
		}
	}
	if r = (row{Name: p.Name, KilledBy: []string{}}); len(properties) == 0 {
		r.Note = "(no property runs this code)"
	}
	if t.mechanical > 0 {
		for _, cases := range budgets {
			for _, id := range properties {
				if f := t.search(ctx, p, dir, id, runner.DefaultSeed, cases); f != nil {
					r.add(id, f)
					return r, ctx.Err()
				}
			}
		}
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

// searchEachSeed returns the first seed's finding, the most cases that a seed took, and the
// first seed that finds nothing or was not asked for.
func (t trials) searchEachSeed(ctx context.Context, p mutants.Program, dir, id string) (first *runner.Finding, most, seed int) {
	for seed = 1; seed <= t.seeds; seed++ {
		var f *runner.Finding
		for _, cases := range budgets {
			if f == nil {
				f = t.search(ctx, p, dir, id, seed, cases)
			}
		}
		if f == nil {
			break
		}
		first, most = cmp.Or(first, f), max(most, f.Position+1)
	}
	return first, most, seed
}

func (r *row) add(id string, f *runner.Finding) {
	r.KilledBy = append(r.KilledBy, id)
	if f.Summary == "" {
		return
	}
	if r.Cases == 0 || f.Nodes < r.Nodes {
		r.Nodes, r.Checks = f.Nodes, f.Checks
	}
	r.Cases = min(cmp.Or(r.Cases, f.Position+1), f.Position+1)
}

// search runs one property, and returns its earliest finding, if any. That is blank if
// the mutant has taken the whole process down. Only a mechanical one may be killed by
// the corpus.
func (t trials) search(ctx context.Context, p mutants.Program, dir, id string, seed, cases int) *runner.Finding {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	output, _ := runProperty(ctx, p, dir, id, seed, cases, p.Timeout()).Output() // the report says it all
	var r report.Report
	if json.Unmarshal(output, &r) != nil || len(r.Properties) != 1 {
		return &runner.Finding{}
	}
	findings := slices.DeleteFunc(r.Properties[0].Findings, func(f *runner.Finding) bool { return t.mechanical == 0 && f.Source != runner.FromGenerator })
	if len(findings) == 0 {
		return nil
	}
	return slices.MinFunc(findings, func(a, b *runner.Finding) int { return a.Position - b.Position })
}

func runProperty(ctx context.Context, p mutants.Program, dir, id string, seed, cases int, timeout time.Duration) *exec.Cmd {
	command := p.Command(ctx, "run", "--json", "--jobs=1", "--only", id,
		"--seed", strconv.Itoa(seed), "--cases", strconv.Itoa(cases), "--timeout", timeout.String())
	command.Dir = dir
	return command
}
