package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func addMarkedOnlyTo(cmd *cobra.Command, opts *spec.LowerOptions) {
	cmd.Flags().BoolVar(&opts.MarkedOnly, "marked-only", false, "lower only nodes with "+spec.LowerUsingSwitchMerge+" or "+spec.LowerAsMultiDeviceFunction)
}

func lowerCommand() *cobra.Command {
	var subject cli.Subject
	var opts spec.LowerOptions
	var out string
	cmd := &cobra.Command{
		Use:     "lower FILE -o OUT",
		Short:   "Rewrite If, While and Case to Switch and Merge, and inline calls",
		Example: "  conform lower graph.pb -o lowered.pbtxt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return errors.New("lower needs a file to write: -o OUT")
			}
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			if file.IsModel && load.IsSameFile(file.Name, out) {
				return fmt.Errorf("%s: a GraphDef in its place would lose the rest of the model; write another file", out)
			}
			lowered, err := onGraph(cmd, &subject, file, func(s *property.Subject, g *pb.GraphDef) (*pb.GraphDef, error) {
				if s.Supervised {
					if err := countLowered(cmd.Context(), g, opts); err != nil {
						return nil, err
					}
				}
				return s.Lower(cmd.Context(), g, opts)
			})
			if err != nil {
				return err
			}
			if out == "-" {
				return cli.MachineFault(load.WriteBinary(cmd.OutOrStdout(), lowered))
			}
			return writeFault(load.WriteMessage(out, lowered))
		},
	}
	subject.AddTo(cmd, wholeGraphTimeout)
	cmd.Flags().StringVarP(&out, "output", "o", "", "`file` to write: text if it ends in .pbtxt, else binary; - is standard output")
	addMarkedOnlyTo(cmd, &opts)
	return cmd
}

// countLowered holds an adapter's lowering to the limits before it starts. Whether
// the graph is valid is left for the adapter to say.
func countLowered(ctx context.Context, def *pb.GraphDef, opts spec.LowerOptions) error {
	g, err := graph.ImportWithCustomOps(def)
	if err == nil {
		_, err = lowering.Rewritten(ctx, g, opts)
	}
	if errors.Is(err, spec.ErrLimit) {
		return err
	}
	return nil
}
