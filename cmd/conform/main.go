// Command conform checks implementations of TensorFlow's graph functions and
// control flow. docs/commands.md describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/spec"
)

// The exit statuses.
const (
	statusHolds      = 0
	statusViolation  = 1
	statusBadInput   = 2
	statusNotChecked = 3
)

// An exit ends the program with a status, and a message if err is not nil. Any
// other error is bad usage or bad input.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

// machineFault marks an error that is neither the user's nor the implementation's.
func machineFault(err error) error {
	if err == nil {
		return nil
	}
	return exit{statusNotChecked, err}
}

// statusOf sums up verdicts. What is unsupported matters only if all is.
func statusOf(verdicts []runner.Verdict) int {
	switch {
	case slices.Contains(verdicts, runner.Fail):
		return statusViolation
	case slices.Contains(verdicts, runner.Inconclusive), !slices.Contains(verdicts, runner.Pass) && !slices.Contains(verdicts, runner.Known):
		return statusNotChecked
	}
	return statusHolds
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "conform",
		Short: "Check implementations of TensorFlow's graph functions and control flow",
		Long: `Check implementations of TensorFlow's graph functions and control flow.

Exit status: 0 everything checked holds; 1 a violation; 2 bad usage, bad input or
a limit passed; 3 the adapter or the machine is at fault, a property was
inconclusive, or nothing could be checked.`,
		Version:       spec.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(), fuzzCommand(), reportCommand(), replayCommand(), listCommand(), serveCommand(), workerCommand(), adapterCommand())
	root.AddCommand(lowerCommand(), deadnessCommand(), showCommand())
	defer addLimitsTo(root)()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	if err == nil {
		return statusHolds
	}
	end, ok := errors.AsType[exit](err)
	if !ok {
		end = exit{statusBadInput, err}
	}
	if end.err != nil {
		fmt.Fprintln(stderr, "conform:", report.Printable(end.err.Error()))
	}
	return end.status
}
