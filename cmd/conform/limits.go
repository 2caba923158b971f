package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/guard"
	"github.com/tfconform/conform/spec/limits"
)

// A limitFlag sets a limit of the process as soon as it is parsed.
type limitFlag struct{ *limits.Limit }

func (f limitFlag) String() string { return strconv.Itoa(f.Get()) }
func (limitFlag) Type() string     { return "int" }

func (f limitFlag) Set(text string) error {
	most, _ := strconv.Atoi(text) // what is no number is out of range too
	return f.Limit.Set(most)
}

// addLimitsTo gives every command the flags. restore undoes what they have set.
func addLimitsTo(root *cobra.Command) (restore func()) {
	before := make([]int, len(limits.All))
	for i, limit := range limits.All {
		before[i] = limit.Get()
		root.PersistentFlags().Var(limitFlag{limit}, limit.Name, "the most "+limit.What)
	}
	return func() {
		for i, limit := range limits.All {
			_ = limit.Set(before[i]) // it was in range
		}
	}
}

// generating makes a command that generates its cases say so when a limit is too low for them.
func generating(cmd *cobra.Command) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := guard.CheckRoomForCases(); err != nil {
			return err
		}
		watch := limits.NewWatch()
		err := run(cmd, args)
		passed := watch.Passed()
		end, isVerdict := errors.AsType[cli.Exit](err)
		if passed == nil || err != nil && !isVerdict {
			return err
		}
		if end.Status != cli.Violation {
			end.Status = cli.BadInput
		}
		end.Err = errors.Join(end.Err, fmt.Errorf("some cases were not checked: %w", passed))
		return end
	}
	return cmd
}
