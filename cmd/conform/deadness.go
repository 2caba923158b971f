package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec/pb"
)

func deadnessCommand() *cobra.Command {
	var subject cli.Subject
	var json jsonFlag
	var predicates bool
	cmd := &cobra.Command{
		Use:     "deadness FILE",
		Short:   "List the nodes whose inputs may be part live, part dead, and say why",
		Example: "  conform deadness --predicates graph.pbtxt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			flagged, err := onGraph(cmd, &subject, file, func(s *property.Subject, g *pb.GraphDef) ([]string, error) {
				return s.MayMismatch(cmd.Context(), g)
			})
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), subject.Timeout)
			defer cancel()
			cmd.SetContext(ctx)
			return printMismatches(cmd, &json, file.Graph, flagged, predicates)
		},
	}
	subject.AddTo(cmd, wholeGraphTimeout)
	json.addTo(cmd)
	addSkipUnknownFieldsTo(cmd)
	cmd.Flags().BoolVar(&predicates, "predicates", false, "also print when each output is live, according to the reference")
	return cmd
}

// mostExplained bounds the output, since a witness can be as long as the graph is deep.
const mostExplained = 1000

// printMismatches takes its reasons from the reference, whoever flagged the nodes.
func printMismatches(cmd *cobra.Command, json *jsonFlag, def *pb.GraphDef, flagged []string, predicates bool) error {
	text, why := json.textOutput(cmd), map[string]*deadness.Witness{}
	var analysis *deadness.Analysis
	g, err := graph.ImportWithCustomOps(def)
	if err == nil {
		analysis, err = deadness.Analyze(cmd.Context(), g)
	}
	if errors.Is(err, context.Canceled) {
		return cli.MachineFault(err)
	}
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "conform: the reference can give no reasons:", shell.Printable(err.Error()))
	} else if predicates {
		if err := analysis.Print(text); err != nil {
			return cli.MachineFault(err)
		}
	}
	var lines strings.Builder
	for i, name := range flagged {
		lines.WriteString(name)
		if analysis != nil && i < mostExplained {
			if n, err := g.Find(name); err != nil || analysis.Explain(n) == nil {
				lines.WriteString(": the reference finds no mismatch here")
			} else {
				why[name] = analysis.Explain(n)
				lines.WriteString(": " + why[name].String())
			}
		}
		lines.WriteString("\n")
	}
	if json.on {
		return cli.MachineFault(report.WriteJSON(cmd.OutOrStdout(), map[string]any{"mismatching": append([]string{}, flagged...), "why": why}))
	}
	_, err = fmt.Fprintf(text, "%s%d of %d nodes may get a live and a dead input.\n", shell.Printable(lines.String()), len(flagged), len(def.GetNode()))
	return cli.MachineFault(err)
}
