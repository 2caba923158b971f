package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// explainOperands makes the commands under parent say what they take, where cobra
// only counts operands or calls them unknown commands.
func explainOperands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		explainOperands(cmd)
		if cmd.HasSubCommands() {
			// Cobra answers any operand of a command that cannot run with its help, and status 0.
			cmd.Args, cmd.RunE = noOtherCommand, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		} else if check := cmd.Args; check != nil {
			cmd.Args = func(cmd *cobra.Command, args []string) error {
				if check(cmd, args) == nil {
					return nil
				}
				problem := "an operand is missing"
				if len(args) > 0 {
					problem = fmt.Sprintf("%q is one operand too many", args[firstExtra(cmd, check, args)])
				}
				return fmt.Errorf("%s; the usage is: %s", problem, cmd.UseLine())
			}
		}
	}
}

func firstExtra(cmd *cobra.Command, check cobra.PositionalArgs, args []string) int {
	n := len(args) - 1
	for n > 0 && check(cmd, args[:n]) != nil {
		n--
	}
	return n
}

func noOtherCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return fmt.Errorf("unknown command %q; %s has %s", args[0], cmd.CommandPath(), strings.Join(names, ", "))
}
