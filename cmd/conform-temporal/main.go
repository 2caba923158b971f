// Command conform-temporal spreads a campaign over many machines. docs/campaigns.md
// describes it. It is a module of its own, so that nothing else depends on Temporal.
package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"

	"github.com/tfconform/conform/cmd/internal/cli"
)

func main() { cli.Main(execute) }

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var server serverFlags
	root := &cobra.Command{Use: "conform-temporal", Short: "Run a conform campaign on many machines"}
	flags := root.PersistentFlags()
	flags.StringVar(&server.address, "server", "127.0.0.1:7233", "`address` of the Temporal server")
	flags.StringVar(&server.namespace, "namespace", client.DefaultNamespace, "Temporal `namespace`")
	flags.StringVar(&server.queue, "queue", "conform", "`name` of the workers' task queue; use one for each implementation")
	root.AddCommand(startCommand(&server), workCommand(&server))
	return cli.Execute(ctx, root, args, stdout, stderr)
}

type serverFlags struct{ address, namespace, queue string }

func (f *serverFlags) dial(cmd *cobra.Command) (client.Client, error) {
	c, err := client.DialContext(cmd.Context(), client.Options{
		HostPort: f.address, Namespace: f.namespace,
		Logger: log.NewStructuredLogger(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))),
		// Results are mostly tables of feature names.
		DataConverter: converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), converter.NewZlibCodec(converter.ZlibCodecOptions{})),
	})
	if err != nil {
		return nil, cli.MachineFault(fmt.Errorf("no Temporal server answers at %s; start one with `temporal server start-dev`: %w", f.address, err))
	}
	return c, nil
}
