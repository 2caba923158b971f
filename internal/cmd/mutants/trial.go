package main

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/tfconform/conform/internal/mutants"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
)

type trials struct {
	options
	root  string
	reach *reach // nil if only the named properties run
}

func (t trials) try(ctx context.Context, m mutants.Mutant) (r row, err error) {
	scratch, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // only a temporary folder
	program, err := m.Build(ctx, t.root, scratch)
	if err != nil {
		return r, err
	}
	properties := m.KilledBy
	if t.reach != nil {
		if properties, err = t.reach.propertiesOf(m, t.root); err != nil {
			return r, err
		}
	}
	if r = (row{Name: m.Name, KilledBy: []string{}}); len(properties) == 0 {
		r.Note = "(no property runs this code)"
	}
	for _, id := range properties {
		var first *runner.Finding
		kills := true
		for seed := 1; seed <= t.seeds && kills; seed++ {
			finding := t.search(ctx, program, scratch, id, seed, m)
			first, kills = cmp.Or(first, finding), finding != nil
		}
		if kills {
			if r.add(id, first); t.mechanical > 0 {
				break
			}
		}
	}
	return r, ctx.Err()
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

// search runs one property, and returns its smallest finding, if any. That is blank if
// the mutant has taken the whole process down. Only a mechanical one may be killed by
// the corpus.
func (t trials) search(ctx context.Context, program, scratch, id string, seed int, m mutants.Mutant) *runner.Finding {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	output, _ := runProperty(ctx, program, scratch, id, seed, m.Timeout()).Output() // the report says it all
	var r report.Report
	if json.Unmarshal(output, &r) != nil || len(r.Properties) != 1 {
		return &runner.Finding{}
	}
	findings := slices.DeleteFunc(r.Properties[0].Findings, func(f *runner.Finding) bool { return t.mechanical == 0 && f.Source != runner.FromGenerator })
	if len(findings) == 0 {
		return nil
	}
	return slices.MinFunc(findings, func(a, b *runner.Finding) int { return a.Nodes - b.Nodes })
}

func runProperty(ctx context.Context, program, scratch, id string, seed int, timeout time.Duration) *exec.Cmd {
	argv := []string{program, "run", "--json", "--jobs=1", "--only", id, "--seed", strconv.Itoa(seed), "--timeout", timeout.String()}
	// A mutant may eat memory without end.
	if runtime.GOOS == "linux" {
		argv = append([]string{"sh", "-c", `ulimit -d 4000000 && exec "$@"`, "sh"}, argv...)
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir = scratch
	return command
}
