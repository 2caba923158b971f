package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// mostChains is below the 2,000 children that a server lets a workflow start at once.
const mostChains = 1900

type starter struct {
	Job
	length time.Duration
	out    string
	only   []string
	shards int
}

func startCommand(server *serverFlags) *cobra.Command {
	var s starter
	cmd := &cobra.Command{
		Use:     "start --for DURATION --out DIR",
		Short:   "Run a campaign on the queue's workers, going on from DIR",
		Example: "  conform-temporal start --queue tflite --for 48h --shards 8 --out campaign",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.run(cmd, server) },
	}
	flags := cmd.Flags()
	flags.DurationVar(&s.length, "for", 0, "how long to search, such as 48h")
	flags.StringVar(&s.out, "out", "", "`folder` of the campaign")
	flags.StringSliceVar(&s.only, "only", nil, "check only the properties whose ids match this `glob`; may be repeated")
	flags.StringVar(&s.Profile, "profile", oracles.Full.Name, "`name` of the part of the specification to check")
	flags.IntVar(&s.Cases, "cases", 0, "stop a property once the campaign has this many of its cases (default no limit)")
	flags.Uint64Var(&s.Seed, "seed", 0, "seed of the generated cases (default the campaign's, or a new one)")
	flags.IntVar(&s.shards, "shards", 1, "cut the cases into this many shards, so that more workers have something to do")
	flags.DurationVar(&s.Batch, "batch", 10*time.Second, "how long a worker searches before it reports")
	flags.DurationVar(&s.Silence, "silence", 30*time.Second, "how long a worker may be silent before its batch goes to another")
	return cmd
}

func (s *starter) plan() (plan campaign.Plan, ids []string, err error) {
	switch {
	case s.length <= 0 || s.out == "":
		return plan, nil, errors.New("start needs a time and a folder, such as --for 48h --out campaign")
	case s.Cases < 0 || s.shards < 1 || s.Batch <= 0 || s.Silence < time.Second:
		return plan, nil, errors.New("--cases cannot be negative, --shards and --batch must be positive, and --silence at least 1s")
	}
	plan.Seed, s.Cases = s.Seed, cmp.Or(s.Cases, math.MaxInt)
	if plan.Profile, err = oracles.LookupProfile(s.Profile); err != nil {
		return plan, nil, err
	}
	if plan.Properties, err = plan.Profile.Select(s.only...); err != nil {
		return plan, nil, err
	}
	for _, p := range plan.Properties {
		ids = append(ids, p.ID)
	}
	if s.shards > mostChains/len(ids) {
		err = fmt.Errorf("--shards may be at most %d for these properties; narrow them with --only",
			mostChains/len(ids))
	}
	return plan, ids, err
}

func (s *starter) run(cmd *cobra.Command, server *serverFlags) error {
	plan, ids, err := s.plan()
	if err != nil {
		return err
	}
	// Earlier results go first, since no server or worker may answer.
	collector := &collector{}
	defer collector.each((*campaign.Folder).Close) //nolint:errcheck // only locks
	if err := collector.take(s.out, s.shards); err != nil {
		return errors.Join(err, collector.each((*campaign.Folder).Restore))
	}
	c, err := server.dial(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	// A queue of its own keeps the tasks of a starter that was killed from this one.
	home := "conform-starter-" + rand.Text()
	w := worker.New(c, home, worker.Options{})
	for _, definition := range []any{describeWorkflow, campaignWorkflow, chainWorkflow} {
		w.RegisterWorkflow(definition)
	}
	w.RegisterActivity(collector)
	if err := w.Start(); err != nil {
		return cli.MachineFault(err)
	}
	defer w.Stop()

	say := func(text string) { fmt.Fprintln(cmd.OutOrStdout(), shell.Printable(text)) }
	say("waiting for a worker on the queue " + server.queue)
	s.Queue, s.Deadline = server.queue, time.Now().Add(s.length)
	var about About
	if err := await(cmd.Context(), c, home, home, &about, describeWorkflow, s.Job); err != nil {
		return cli.MachineFault(fmt.Errorf("no worker has answered: %w", err))
	}
	plan.Subject = &property.Subject{Description: about.Description}
	observer := campaign.Observer{Say: say, Progress: func(campaign.Status) {}}
	if err := collector.open(&plan, cmd.Flags().Changed("seed"), about, observer); err != nil {
		return errors.Join(err, collector.each((*campaign.Folder).Restore))
	}
	s.Implementation, s.Harness, s.Seed = plan.NewReport().Implementation, spec.Version, plan.Seed
	say(fmt.Sprintf("%s %s, seed %d", s.Implementation.Name, s.Implementation.Version, s.Seed))

	err = await(cmd.Context(), c, s.workflowID(), home, nil, campaignWorkflow, s.Job, s.shards, ids)
	if cmd.Context().Err() != nil {
		err = nil // an interrupted campaign has kept all that it announced
	}
	dirs, unsaved := collector.finish()
	return s.conclude(cmd, dirs, collector.merged, errors.Join(err, unsaved))
}

// workflowID is the same each time that a folder's campaign is started.
func (s *starter) workflowID() string {
	host, _ := os.Hostname()      // either may be empty
	dir, _ := filepath.Abs(s.out) // at the cost of a less telling name
	return "conform " + host + " " + dir
}

// await runs a workflow, in the place of any that a killed starter has left.
func await(ctx context.Context, c client.Client, id, queue string, result, definition any, args ...any) error {
	options := client.StartWorkflowOptions{ID: id, TaskQueue: queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING}
	run, err := c.ExecuteWorkflow(ctx, options, definition, args...)
	if err != nil {
		return err
	}
	if err = run.Get(ctx, result); ctx.Err() != nil {
		return errors.Join(err, c.TerminateWorkflow(context.WithoutCancel(ctx), id, run.GetRunID(), "interrupted"))
	}
	return err
}

// conclude prints the results. Those of several shards are merged into the folder above them.
func (s *starter) conclude(cmd *cobra.Command, dirs []string, merged *campaign.Folder, trouble error) error {
	reports, err := report.Merge(dirs)
	if err != nil {
		return cli.MachineFault(errors.Join(trouble, err))
	}
	matrix := report.NewMatrix(reports)
	if merged != nil {
		trouble = errors.Join(trouble, merged.SaveMerged(reports, matrix))
	}
	report.NewPrinter(cmd.OutOrStdout()).Merged(reports, matrix, s.out)
	return cli.ExitWith(reports[0].Verdict(), trouble)
}
