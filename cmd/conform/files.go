package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/core/subgraph"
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
func firstGraph(cmd *cobra.Command, path string) (load.File, error) {
	file, err := openFile(cmd, path)
	if file.Others > 0 {
		warn(cmd, file, "only the first of its %d graphs is read", 1+file.Others)
	}
	return file, err
}

// writeFault marks a failed write as the machine's fault, unless the user's path or graph is the cause.
func writeFault(err error) error {
	badPaths := []syscall.Errno{
		syscall.ENOENT, syscall.ENOTDIR, syscall.EISDIR, syscall.EEXIST,
		syscall.EACCES, syscall.ENAMETOOLONG, syscall.ELOOP,
	}
	errno, isSystem := errors.AsType[syscall.Errno](err)
	if isSystem && !slices.Contains(badPaths, errno) {
		return cli.MachineFault(err)
	}
	return err
}

func warn(cmd *cobra.Command, file load.File, format string, args ...any) {
	fmt.Fprintln(cmd.ErrOrStderr(), shell.Printable("conform: "+file.Name+": warning: "+fmt.Sprintf(format, args...)))
}

// warnOfUnknownOps names the ops that are taken for custom ones, lest a misspelt op
// or a missing function go unseen.
func warnOfUnknownOps(cmd *cobra.Command, file load.File) {
	if unknown := subgraph.CustomOps(file.Graph); len(unknown) > 0 {
		warn(cmd, file, "unknown ops are taken for custom ones: %.500s", strings.Join(unknown, ", "))
	}
}
