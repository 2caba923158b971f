// Command mutants builds the harness with each seeded fault, runs the generated suite,
// and prints which properties catch it. With -mechanical it does so for random edits.
// It exits with 1 if a seeded fault survives.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
)

type options struct {
	json, named bool
	only, under string
	seeds       int
	mechanical  int
	draw        uint64
	jobs        int
}

func main() {
	var o options
	flag.BoolVar(&o.json, "json", false, "print one JSON document, and all else on standard error")
	flag.BoolVar(&o.named, "named", false, "run only the properties that each fault names")
	flag.StringVar(&o.only, "only", "*", "`globs` of the seeded faults' names, with commas between")
	flag.IntVar(&o.seeds, "seeds", 1, "run with each seed up to this; a property counts only if it kills with all")
	flag.IntVar(&o.mechanical, "mechanical", 0, "try this many random edits of impl/ instead, each until its first kill")
	flag.Uint64Var(&o.draw, "draw", 1, "seed of the random edits")
	flag.StringVar(&o.under, "under", "impl", "`folder or file` that the random edits are in")
	flag.IntVar(&o.jobs, "jobs", runtime.GOMAXPROCS(0), "mutants at once")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	rows, err := o.run(ctx, os.Stdout, os.Stderr)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(2)
	}
	if o.mechanical == 0 && slices.ContainsFunc(rows, row.survives) {
		os.Exit(1)
	}
}

// A row is what became of one mutant. Its figures are the best of its killers'.
type row struct {
	Name     string   `json:"name"`
	KilledBy []string `json:"killed_by"`
	Cases    int      `json:"cases"`                // up to the first that failed
	Most     int      `json:"most_cases,omitempty"` // the same with the unluckiest seed
	Nodes    int      `json:"nodes"`
	Checks   int      `json:"checks"` // that its reduction took
	Note     string   `json:"note,omitempty"`
}

func (r row) survives() bool { return len(r.KilledBy) == 0 }

func (r row) String() string {
	if r.survives() {
		return strings.TrimSpace(fmt.Sprintf("survives %s  %s", r.Name, r.Note))
	}
	return strings.TrimSpace(fmt.Sprintf("killed   %s: %d cases, %d nodes, %d checks: %s  %s", r.Name, max(r.Cases, r.Most), r.Nodes, r.Checks, strings.Join(r.KilledBy, " "), r.Note))
}

func (o options) candidates(root string) ([]mutants.Mutant, error) {
	if o.mechanical > 0 {
		return mutants.Mechanical(root, o.draw, o.under)
	}
	chosen := slices.DeleteFunc(slices.Clone(mutants.All), func(m mutants.Mutant) bool {
		return !slices.ContainsFunc(strings.Split(o.only, ","), func(pattern string) bool {
			matches, _ := path.Match(pattern, m.Name) // a bad pattern matches nothing
			return matches
		})
	})
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no seeded fault matches %q", o.only)
	}
	return chosen, nil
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

func (o options) run(ctx context.Context, stdout, stderr io.Writer) ([]row, error) {
	if o.seeds < 1 || o.jobs < 1 || o.mechanical < 0 || o.mechanical > 0 && o.named {
		return nil, errors.New("-seeds and -jobs must be positive, and random edits name no property")
	}
	module, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		return nil, fmt.Errorf("run this inside the checkout: %w", err)
	}
	t := trials{options: o, root: strings.TrimSpace(string(module))}
	if t.scratch, err = os.MkdirTemp("", "mutants"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(t.scratch) //nolint:errcheck // only a temporary folder
	candidates, err := o.candidates(t.root)
	if err != nil {
		return nil, err
	}
	programs, err := t.build(ctx, candidates)
	if err == nil && !o.named {
		t.reach, err = t.measureReach(ctx)
	}
	if err != nil {
		return nil, err
	}
	text := stdout
	if o.json {
		text = stderr
	}
	rows, err := t.tryAll(ctx, programs, text)
	if err != nil {
		return nil, err
	}
	summarize(text, rows)
	if o.json {
		return rows, report.WriteJSON(stdout, map[string]any{"mutants": rows})
	}
	return rows, nil
}

func (t trials) tryAll(ctx context.Context, all []mutants.Program, text io.Writer) ([]row, error) {
	rows := make([]row, len(all))
	var printing sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.jobs)
	for i, p := range all {
		group.Go(func() (err error) {
			if rows[i], err = t.try(ctx, p); err == nil {
				printing.Lock()
				defer printing.Unlock()
				fmt.Fprintln(text, rows[i])
			}
			return err
		})
	}
	return rows, group.Wait()
}

func summarize(text io.Writer, rows []row) {
	killed := slices.DeleteFunc(slices.Clone(rows), row.survives)
	fmt.Fprintf(text, "%d of %d are killed within %d cases a property.\n", len(killed), len(rows), runner.DefaultCases)
	median := func(of func(row) int) int {
		slices.SortFunc(killed, func(a, b row) int { return of(a) - of(b) })
		return of(killed[len(killed)/2])
	}
	if len(killed) > 0 {
		fmt.Fprintf(text, "The median takes %d cases, and is reduced to %d nodes in %d checks.\n",
			median(func(r row) int { return r.Cases }), median(func(r row) int { return r.Nodes }), median(func(r row) int { return r.Checks }))
	}
}
