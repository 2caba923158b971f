package main

// What the commands on one graph file share.

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

// wholeGraphTimeout is the default where one request may hold a million nodes.
const wholeGraphTimeout = 12 * limits.DefaultTimeout

// onGraph asks the implementation one thing about a file.
func onGraph[R any](cmd *cobra.Command, f *cli.Subject, file load.File, ask func(*property.Subject, *pb.GraphDef) (R, error)) (answer R, err error) {
	subject, release, err := f.Open(cmd)
	if err != nil {
		return answer, err
	}
	defer release()
	if answer, err = ask(subject, file.Graph); err == nil {
		warnOfUnknownOps(cmd, file)
		return answer, nil
	}
	status := cli.BadInput
	switch {
	case errors.Is(err, spec.ErrCrash), errors.Is(err, spec.ErrTimeout):
		status = cli.Violation
	case errors.Is(err, spec.ErrAdapter), errors.Is(err, spec.ErrUnsupported), errors.Is(err, context.Canceled):
		status = cli.NotChecked
	}
	return answer, cli.Exit{Status: status, Err: fmt.Errorf("%s: %w", file.Name, err)}
}
