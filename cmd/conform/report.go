package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
)

type reportFlags struct {
	json          jsonFlag
	out, baseline string
}

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report DIR... --out DIR",
		Short: "Merge runs or shards; several implementations give a matrix",
		Example: `  conform report shard-1 shard-2 --out merged
  conform report results/* --baseline last-release --out matrix`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.json.addTo(cmd)
	cmd.Flags().StringVar(&f.out, "out", "", "`folder` for the merged results")
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "`folder` of earlier results; list what is new, fixed and no longer checked")
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, dirs []string) error {
	if f.out == "" {
		return errors.New("report needs a folder for its results: --out DIR")
	}
	reports, err := report.Merge(dirs)
	if err != nil {
		return err
	}
	verdict := runner.Pass
	for _, r := range reports {
		r.Certify()
		verdict = runner.Worse(verdict, r.Verdict())
	}
	matrix := report.NewMatrix(reports)
	if f.baseline != "" {
		dirs = append(dirs, f.baseline)
		if matrix.Changes, err = report.Compare(reports, f.baseline); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
	}
	folder, err := campaign.OpenMerged(f.out, dirs, matrix.Columns)
	if err != nil {
		return writeFault(fmt.Errorf("--out: %w", err))
	}
	err = errors.Join(folder.SaveMerged(reports, matrix), folder.Close())

	text := f.json.textOutput(cmd)
	report.NewPrinter(text).Merged(reports, matrix, f.out)
	if err == nil {
		fmt.Fprintln(text, "See", filepath.Join(f.out, "index.html"))
	}
	if f.json.on {
		var document any = matrix
		if len(reports) == 1 {
			document = reports[0]
		}
		err = cmp.Or(err, report.WriteJSON(cmd.OutOrStdout(), document))
	}
	return cli.ExitWith(verdict, err)
}
