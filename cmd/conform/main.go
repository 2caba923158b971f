// Command conform checks implementations of TensorFlow's graph functions and
// control flow. docs/commands.md describes it.
package main

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
)

func main() { cli.Main(execute) }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "conform",
		Short: "Check implementations of TensorFlow's graph functions and control flow",
		Long: `Check implementations of TensorFlow's graph functions and control flow.

Exit status: 0 everything checked holds; 1 a violation; 2 bad usage, bad input or
a limit passed; 3 the adapter or the machine is at fault, a property was
inconclusive, or nothing could be checked.`,
	}
	root.AddCommand(generating(runCommand()), generating(fuzzCommand()))
	root.AddCommand(reportCommand(), replayCommand(), listCommand(), serveCommand(), workerCommand(), adapterCommand())
	root.AddCommand(checkCommand(), lowerCommand(), deadnessCommand(), showCommand())
	defer addLimitsTo(root)()
	return cli.Execute(ctx, root, args, stdout, stderr)
}
