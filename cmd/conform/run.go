package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/campaign"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/internal/shell"
)

// defaultOut keeps the findings of a run that was given no --out.
const defaultOut = "conform-out"

func runCommand() *cobra.Command {
	var f searchFlags
	cmd := &cobra.Command{
		Use:     "run [--impl NAME]",
		Short:   "Check the corpus, then generated cases, for each property",
		Example: "  conform run --impl tensorflow --only 'function.*' --out results",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return run(cmd, &f) },
	}
	f.addTo(cmd)
	cmd.Flags().IntVar(&f.cases, "cases", runner.DefaultCases, "generated cases per property")
	cmd.Flags().Uint64Var(&f.seed, "seed", runner.DefaultSeed, "seed of the generated cases")
	cmd.Flags().StringVar(&f.out, "out", "", "`folder` for the reports, the findings and the certificate (default "+defaultOut+", if anything is found)")
	return cmd
}

func run(cmd *cobra.Command, f *searchFlags) error {
	plan, err := f.plan()
	if err != nil {
		return err
	}
	subject, release, err := f.subject.Open(cmd)
	if _, isBroken := errors.AsType[cli.Exit](err); isBroken && f.out != "" {
		// An implementation that does not start loses its certificate too.
		if folder, err := campaign.OpenResults(f.out); err == nil {
			_ = folder.Close() // only a lock
		}
	}
	if err != nil {
		return err
	}
	defer release()
	var folder *campaign.Folder
	if f.out != "" {
		if folder, err = campaign.OpenResults(f.out); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}

	text, progress := f.json.textOutput(cmd), newMeter(cmd)
	printer := report.NewPrinter(text)
	fmt.Fprintf(text, "%s, seed %d\n", shell.Printable(subject.Name+" "+subject.Version), plan.Seed)
	plan.Origin = f.origin(cmd, plan.Seed)
	plan.Subject, plan.Progress = subject, progress.tick
	// A run goes on if it cannot save, for its results are still printed.
	var unsaved error
	r := campaign.Run(cmd.Context(), plan, func(r *report.Report) {
		latest := r.Properties[len(r.Properties)-1]
		if f.out == "" && latest.Verdict == runner.Fail && len(latest.Findings) > 0 {
			f.out = defaultOut
			folder, unsaved = campaign.OpenResults(f.out)
		}
		if folder != nil {
			unsaved = folder.SaveSoon(r)
		}
		progress.clear()
		printer.Result(latest, f.replayFinding)
	})
	if r.Certify(); folder != nil {
		unsaved = cmp.Or(folder.Finish(r), folder.Close())
	}
	return f.conclude(cmd, r, unsaved)
}
