package main

import (
	"fmt"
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
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the properties and their clauses",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out := cmd.OutOrStdout()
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
	json.addTo(cmd)
	return cmd
}
