package reproducer

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfconform/conform/adapters/bundled"
)

// A Verdict says how a script ended.
type Verdict string

// The verdicts.
const (
	shows  Verdict = "shows"
	dies   Verdict = "dies" // of a signal
	passes Verdict = "passes"
	broken Verdict = "broken"
)

// A Runner runs scripts on what an installed adapter uses, with the commands that
// issue.md gives.
type Runner struct {
	// Scratch is a folder for builds.
	Scratch string
	// Precompiled has TensorFlow's headers compiled once, which pays from the third
	// C++ program on, but hides an #include that a program lacks.
	Precompiled bool
}

// Run builds and runs a script, and returns all that it printed.
func (r *Runner) Run(ctx context.Context, adapterName string, script *Script) (Verdict, string, error) {
	adapter, ok := bundled.Lookup(adapterName)
	if !ok {
		return "", "", fmt.Errorf("there is no bundled adapter %q", adapterName)
	}
	prefix, err := adapter.Prefix()
	if err != nil {
		return "", "", err
	}
	dir, err := os.MkdirTemp(r.Scratch, "script")
	if err != nil {
		return "", "", err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the scratch folder goes too
	if err := os.WriteFile(filepath.Join(dir, script.File), []byte(script.Text), 0o666); err != nil {
		return "", "", err
	}
	compiler := cmp.Or(os.Getenv("CXX"), "g++")
	if _, err := exec.LookPath("ld.gold"); err == nil {
		compiler += " -fuse-ld=gold" // The usual linker is far slower over TensorFlow's symbols.
	}
	env := append(os.Environ(), "PREFIX="+prefix, "CXX="+compiler)
	if script.language == cxx && r.Precompiled {
		header, err := r.precompile(ctx, env)
		if err != nil {
			return "", "", err
		}
		env = append(env, "CXX="+compiler+" -Werror=invalid-pch -include ../"+header)
	}
	if output, err := inShell(ctx, dir, env, script.Build); err != nil {
		return broken, output, ctx.Err()
	}
	output, err := inShell(ctx, dir, env, "ulimit -c 0; exec "+script.Run)
	return verdictOf(output, err), output, ctx.Err()
}

func (r *Runner) precompile(ctx context.Context, env []string) (header string, err error) {
	header = "tensorflow.h"
	if _, err := os.Stat(filepath.Join(r.Scratch, header+".gch")); err == nil {
		return header, nil
	}
	if err := os.WriteFile(filepath.Join(r.Scratch, header), []byte(everyInclude()), 0o666); err != nil {
		return "", err
	}
	if output, err := inShell(ctx, r.Scratch, env, cxxCompiler+" -x c++-header "+header); err != nil {
		return "", fmt.Errorf("compiling TensorFlow's headers: %w\n%s", err, output)
	}
	return header, nil
}

func inShell(ctx context.Context, dir string, env []string, command string) (string, error) {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, env
	output, err := cmd.CombinedOutput()
	return string(bytes.TrimSpace(output)), err
}

// verdictOf wants a script's last word too, as an interpreter that cannot parse
// it also exits with 1.
func verdictOf(output string, err error) Verdict {
	exit := &exec.ExitError{}
	switch {
	case err == nil && strings.HasSuffix(output, "\nOK"):
		return passes
	case !errors.As(err, &exit):
	case exit.ExitCode() == 1 && strings.HasSuffix(output, "\nFAULT"):
		return shows
	case !exit.Exited():
		return dies
	}
	return broken
}

// IsShownBy reports whether a script that ended so has shown this fault and no other.
func (f *Fault) IsShownBy(verdict Verdict) bool {
	if f.IsFatal() {
		return verdict == dies
	}
	return verdict == shows
}
