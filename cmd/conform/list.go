package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

type listed struct {
	ID      string            `json:"id"`
	Claim   string            `json:"claim"`
	Clauses []string          `json:"clauses"`
	Needs   []spec.Capability `json:"needs"`
}

func listCommand() *cobra.Command {
	var json jsonFlag
	var features bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the properties and their clauses",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
			if features {
				return listFeatures(out, json.on)
			}
			if json.on {
				var properties []listed
				for _, p := range oracles.All {
					properties = append(properties, listed{p.ID, p.Claim, p.Clauses, p.Needs})
				}
				return cli.MachineFault(report.WriteJSON(out, map[string]any{"properties": properties, "clauses": spec.Clauses}))
			}
			for _, p := range oracles.All {
				fmt.Fprintf(out, "%s\n    %s\n", p.ID, p.Claim)
				for _, clause := range spec.Clauses {
					if slices.Contains(p.Clauses, clause.ID) {
						fmt.Fprintf(out, "    %s (%s): %s\n", clause.ID, clause.Basis, clause.Text)
					}
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&features, "features", false, "list the features of cases instead")
	json.addTo(cmd)
	return cmd
}

func listFeatures(out io.Writer, asJSON bool) error {
	if asJSON {
		return cli.MachineFault(report.WriteJSON(out, map[string]any{"features": oracles.AllFeatures}))
	}
	for _, f := range oracles.AllFeatures {
		fmt.Fprintf(out, "%-31s %s", f.Name, f.Meaning)
		if f.PartOf != "" {
			fmt.Fprintf(out, " (part of %s)", f.PartOf)
		}
		fmt.Fprintln(out)
	}
	return nil
}
