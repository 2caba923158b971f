package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/picture"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var pictureFormats = []string{"svg", "png", "pdf", "dot"}

func showCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "show FILE [-o OUT.svg]",
		Short:   "Print a graph and its functions as text, or draw them",
		Example: "  conform show graph.pb -o graph.svg",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			if out != "" {
				if err = draw(cmd.Context(), file.Graph, out); !errors.Is(err, exec.ErrNotFound) {
					return err
				}
				err = cli.MachineFault(fmt.Errorf("%s is not written, because Graphviz's dot is not on PATH; the graph is shown as text", out))
			}
			_, unwritten := fmt.Fprint(cmd.OutOrStdout(), shell.Printable(function.DebugStringWhole(file.Graph)))
			return cmp.Or(err, cli.MachineFault(unwritten))
		},
	}
	addSkipUnknownFieldsTo(cmd)
	cmd.Flags().StringVarP(&out, "output", "o", "", "picture `file` to write, ending in one of ."+strings.Join(pictureFormats, " ."))
	return cmd
}

func draw(ctx context.Context, g *pb.GraphDef, out string) (err error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(out), "."))
	if !slices.Contains(pictureFormats, format) {
		return fmt.Errorf("%s: a picture's name ends in one of .%s", out, strings.Join(pictureFormats, " ."))
	}
	content := picture.DOT(g)
	if format != "dot" {
		if nodes := (&corpus.Case{Run: spec.Run{Graph: g}}).Nodes(); nodes > picture.MaxNodes {
			return spec.LimitErrorf("the graph has %d nodes, and a picture at most %d; write a .dot file instead", nodes, picture.MaxNodes)
		}
		if content, err = picture.Render(ctx, content, format); errors.Is(err, exec.ErrNotFound) {
			return err
		} else if err != nil {
			return cli.MachineFault(err)
		}
	}
	return writeFault(load.WriteFile(out, content))
}
