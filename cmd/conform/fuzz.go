package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/internal/campaign"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
)

func fuzzCommand() *cobra.Command {
	var f searchFlags
	var duration time.Duration
	cmd := &cobra.Command{
		Use:     "fuzz --for DURATION --out DIR",
		Short:   "Check generated cases until the time is up, going on from DIR",
		Example: "  conform fuzz --impl tensorflow --for 10m --out campaign",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return fuzz(cmd, &f, duration) },
	}
	f.addTo(cmd)
	cmd.Flags().DurationVar(&duration, "for", 0, "how long to search, such as 120s")
	cmd.Flags().IntVar(&f.cases, "cases", 0, "stop a property once the campaign has this many of its cases (default no limit)")
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "seed of the generated cases (default the campaign's, or a new one)")
	cmd.Flags().StringVar(&f.out, "out", "", "`folder` of the campaign")
	return cmd
}

func fuzz(cmd *cobra.Command, f *searchFlags, duration time.Duration) error {
	plan, err := f.plan()
	switch {
	case err != nil:
		return err
	case duration <= 0:
		return errors.New("fuzz needs a time, such as --for 120s")
	case f.out == "":
		return errors.New("fuzz needs a folder for its results: --out DIR")
	case plan.Cases == 0:
		plan.Cases = math.MaxInt
	}
	subject, release, err := f.subject.open(cmd)
	if err != nil {
		return err
	}
	defer release()
	folder, err := campaign.OpenFolder(f.out)
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	defer folder.Close() //nolint:errcheck // only a lock
	state, err := folder.State()
	switch seeded := cmd.Flags().Changed("seed"); {
	case err != nil:
		return err
	case state == nil && !seeded && plan.Shard.Count() > 1:
		plan.Seed = runner.DefaultSeed // shards must agree on one
	case state == nil && !seeded:
		plan.Seed = uint64(rand.Uint32())
	case state == nil:
	case state.Implementation.Name != subject.Name:
		return fmt.Errorf("%s holds a campaign on %s, not %s; use another --out", f.out, state.Implementation.Name, subject.Name)
	case state.Profile != plan.Profile.Name:
		return fmt.Errorf("%s holds a campaign with the profile %s; give that --profile or use another --out", f.out, state.Profile)
	case seeded && state.Seed != plan.Seed:
		return fmt.Errorf("%s holds a campaign with seed %d; leave --seed out or use another --out", f.out, state.Seed)
	case state.Shard != plan.Shard:
		return fmt.Errorf("%s holds shard %v of a campaign, not %v; give that --shard or use another --out", f.out, state.Shard, plan.Shard)
	default:
		plan.Seed = state.Seed
	}

	text, progress := f.json.textOutput(cmd), newMeter(cmd)
	printer := report.NewPrinter(text)
	fmt.Fprintf(text, "%s, seed %d\n", report.Printable(subject.Name+" "+subject.Version), plan.Seed)
	if state != nil {
		fmt.Fprintf(text, "resuming the campaign in %s\n", f.out)
	}
	plan.Origin = f.origin(cmd, plan.Seed)
	plan.Subject, plan.Progress, plan.Deadline = subject, progress.tick, time.Now().Add(duration)
	r, err := campaign.Fuzz(cmd.Context(), plan, folder, state, func(result *runner.Result, finding *runner.Finding) {
		progress.clear()
		fmt.Fprintf(text, "found in %s: %s\n", result.ID, report.Printable(finding.Summary))
	})
	progress.clear()
	for _, result := range r.Properties {
		printer.Result(result, f.replayFinding)
	}
	return f.conclude(cmd, r, err)
}
