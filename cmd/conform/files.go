package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/spec/pb"
)

const skipUnknownFields = "skip-unknown-fields"

// addSkipUnknownFieldsTo is for the commands that write no graph, and so can lose nothing.
func addSkipUnknownFieldsTo(cmd *cobra.Command) {
	cmd.Flags().Bool(skipUnknownFields, false, "pass over the fields of a text file that this version does not know")
}

// openFile reads a graph for any command.
func openFile(cmd *cobra.Command, path string) (load.File, error) {
	skip, notOffered := cmd.Flags().GetBool(skipUnknownFields)
	file, err := load.Open(path, load.Options{Stdin: cmd.InOrStdin(), SkipUnknownFields: skip})
	if errors.Is(err, load.ErrUnknownField) && notOffered == nil {
		err = fmt.Errorf("%w; --%s passes over it", err, skipUnknownFields)
	}
	return file, err
}

// firstGraph is openFile for a command that has no other way to say what it leaves out.
func firstGraph(cmd *cobra.Command, path string) (*pb.GraphDef, error) {
	file, err := openFile(cmd, path)
	if file.Others > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "conform: %s: warning: only the first of its %d graphs is read\n", report.Printable(path), 1+file.Others)
	}
	return file.Graph, err
}
