// Package cli holds what the commands share: how they end, and how they choose an
// implementation.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/runner"
)

// The exit statuses.
const (
	Holds      = 0
	Violation  = 1
	BadInput   = 2
	NotChecked = 3
)

// An Exit ends the program with a status, and a message if Err is not nil. Any
// other error is bad usage or bad input.
type Exit struct {
	Status int
	Err    error
}

func (e Exit) Error() string { return fmt.Sprint(e.Err) }

// MachineFault marks an error that is neither the user's nor the implementation's.
func MachineFault(err error) error {
	if err == nil {
		return nil
	}
	return Exit{NotChecked, err}
}

// StatusOf returns the status of a verdict on a whole run.
func StatusOf(verdict runner.Verdict) int {
	switch verdict {
	case runner.Pass, runner.Known:
		return Holds
	case runner.Fail:
		return Violation
	}
	return NotChecked
}

// ExitWith lets a violation outrank a failure to save it.
func ExitWith(verdict runner.Verdict, err error) error {
	status := StatusOf(verdict)
	if err != nil && status != Violation {
		status = NotChecked
	}
	return Exit{status, err}
}

// Main runs a program until it ends or is interrupted, and exits.
func Main(execute func(ctx context.Context, args []string, stdout, stderr io.Writer) int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Execute runs one command line, and returns its exit status.
func Execute(ctx context.Context, root *cobra.Command, args []string, stdout, stderr io.Writer) int {
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	addCompletions(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd(args...)
	explainOperands(root)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return Holds
	}
	end, ok := errors.AsType[Exit](err)
	if !ok {
		end = Exit{BadInput, err}
	}
	if end.Err != nil {
		fmt.Fprintf(stderr, "%s: %s\n", root.Name(), shell.Printable(end.Err.Error()))
	}
	return end.Status
}
