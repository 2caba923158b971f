package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tfconform/conform/internal/mutants"
)

// The exit statuses of conform.
const (
	green = 0
	red   = 1
)

const firstSeed = 1

// A workspace is where a trial runs faulty builds as a user would, all with the same properties and timeout.
type workspace struct {
	dir        string
	properties []string
	timeout    time.Duration
}

func (t trials) newWorkspace(dir string, faults []mutants.Program) (w workspace, err error) {
	w = workspace{dir: dir, timeout: faults[0].Timeout()}
	for _, p := range faults {
		w.timeout = min(w.timeout, p.Timeout())
	}
	w.properties, err = t.propertiesFor(faults...)
	if err == nil && len(w.properties) == 0 {
		err = fmt.Errorf("no property runs the code that %s edits", faults[0].Name)
	}
	return w, err
}

// A finding holds the documented keys of one in report.json.
type finding struct{ Case, Title, Summary string }

// run returns the exit status and the findings, each once however many properties list it.
// A run that ends without a report has none.
func (w workspace) run(
	ctx context.Context, p mutants.Program, seed int, flags ...string,
) (status int, findings []finding, err error) {
	out, err := os.MkdirTemp(w.dir, "out")
	if err != nil {
		return 0, nil, err
	}
	args := []string{
		"run", "--json", "--jobs=1", "--out", out,
		"--seed", strconv.Itoa(seed), "--only", strings.Join(w.properties, ","),
	}
	status, output, err := w.execute(ctx, p, append(args, flags...))
	var report struct {
		Properties []struct{ Findings []finding }
	}
	_ = json.Unmarshal(output, &report) // the status tells why there is none
	isListed := map[string]bool{}
	for _, property := range report.Properties {
		for _, f := range property.Findings {
			if f.Case = filepath.Join(out, f.Case); !isListed[f.Case] {
				findings, isListed[f.Case] = append(findings, f), true
			}
		}
	}
	return status, findings, err
}

// failsAny reports whether the program fails the case of any finding.
func (w workspace) failsAny(ctx context.Context, p mutants.Program, findings []finding) (bool, error) {
	args := []string{"replay"}
	for _, f := range findings {
		args = append(args, f.Case)
	}
	status, _, err := w.execute(ctx, p, args)
	return status == red, err
}

func (w workspace) execute(ctx context.Context, p mutants.Program, args []string) (status int, _ []byte, _ error) {
	command := p.Command(ctx, append(args, "--timeout", w.timeout.String())...)
	command.Dir = w.dir
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), output, ctx.Err()
	}
	return green, output, err
}
