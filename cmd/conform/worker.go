package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
)

func workerCommand() *cobra.Command {
	var address string
	var devices []string
	options := distributed.WorkerOptions{OwnsProcess: true}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Instantiate and run functions for other processes, over gRPC",
		Long: `Instantiate and run functions for other processes, over gRPC, until interrupted.

The first line of standard output is the address that the worker listens on. It
neither encrypts nor authenticates, so expose it only to callers that you trust.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Timeout < 0 {
				return errors.New("--timeout cannot be negative")
			}
			host, port, err := net.SplitHostPort(address)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			process, err := funcruntime.NewProcess(funcruntime.Config{Devices: devices})
			if err != nil {
				return fmt.Errorf("--device: %w", err)
			}
			listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, loopback), port))
			if err != nil {
				return cli.MachineFault(err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), listener.Addr())
			worker := distributed.NewWorkerWith(process, options)
			defer context.AfterFunc(cmd.Context(), worker.Stop)()
			return cli.MachineFault(worker.Serve(listener))
		},
	}
	cmd.Flags().StringVar(&address, "listen", loopback+":0", "`HOST:PORT`; no host means loopback, and port 0 any that is free")
	cmd.Flags().StringArrayVar(&devices, "device", []string{"/job:worker/replica:0/task:0/device:CPU:0"}, "the `NAME` of a device; may be repeated")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 0, "deadline of one run; 0 leaves it to the caller")
	return cmd
}

const loopback = "127.0.0.1"
