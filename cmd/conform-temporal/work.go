package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
)

// A worker is told what to test on its own command line, so that no server can make
// it run a command.
func workCommand(server *serverFlags) *cobra.Command {
	var s searcher
	cmd := &cobra.Command{
		Use:     "work",
		Short:   "Check batches of any campaign on the queue, until interrupted",
		Example: "  conform-temporal work --impl tflite --queue tflite",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return s.work(cmd, server) },
	}
	s.choice.AddTo(cmd, limits.DefaultTimeout)
	s.choice.AddAgainstTo(cmd)
	cmd.Flags().IntVar(&s.jobs, "jobs", runtime.GOMAXPROCS(0), "cases to check at once")
	return cmd
}

// A searcher holds a worker's activities.
type searcher struct {
	choice  cli.Subject
	jobs    int
	subject *property.Subject
	log     io.Writer
}

func (s *searcher) work(cmd *cobra.Command, server *serverFlags) error {
	if s.jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	c, err := server.dial(cmd)
	if err != nil {
		return err
	}
	defer c.Close()
	subject, release, err := s.choice.Open(cmd)
	if err != nil {
		return err
	}
	defer release()
	s.subject, s.log = subject, cmd.OutOrStdout()
	campaign.TuneCollector()

	w := worker.New(c, server.queue, worker.Options{MaxConcurrentActivityExecutionSize: 1, DisableWorkflowWorker: true})
	w.RegisterActivity(s)
	if err := w.Start(); err != nil {
		return cli.MachineFault(err)
	}
	defer w.Stop()
	fmt.Fprintf(s.log, "%s, on the queue %s\n", shell.Printable(subject.Name+" "+subject.Version), server.queue)
	<-cmd.Context().Done()
	return nil
}

// About says what a worker tests, and how its findings are repeated.
type About struct {
	Description spec.Description
	Origin      report.Origin
}

// Describe is the activity that tells a starter what its workers test.
func (s *searcher) Describe(context.Context) (About, error) {
	return About{s.subject.Description, s.choice.Origin()}, nil
}

// Search is the activity of one batch. It has no effect but its result, so it can be
// run again wherever it was lost.
func (s *searcher) Search(ctx context.Context, chain Chain) (*Harvest, error) {
	if err := s.checkJob(chain.Job); err != nil {
		fmt.Fprintln(s.log, shell.Printable(err.Error()))
		return nil, err
	}
	plan := campaign.Plan{
		Options: runner.Options{Seed: chain.Seed, Shard: chain.Shard, Jobs: s.jobs, Deadline: chain.Deadline},
		Subject: s.subject, Cases: chain.Cases,
	}
	var err error
	if plan.Profile, err = oracles.LookupProfile(chain.Profile); err != nil {
		return nil, err
	}
	if plan.Properties, err = oracles.Select(chain.Property); err != nil {
		return nil, err
	}
	plan.Sources, _ = campaign.Sources(nil, s.log) // only folders can fail
	fmt.Fprintf(s.log, "batch of %s, shard %v\n", chain.Property, chain.Shard)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go beat(ctx, chain.Silence/4)
	harvest := &Harvest{Cases: map[string]map[string][]byte{}}
	harvest.Results, harvest.Over = campaign.Batch(ctx, plan, chain.Results, chain.Batch, func(r *runner.Result) {
		for _, f := range r.Findings {
			if f.Path == "" {
				files, unwritable := f.Case.Files()
				f.Path, err = f.Folder(), errors.Join(err, unwritable)
				harvest.Cases[f.Path] = files
			}
		}
	})
	return harvest, errors.Join(err, ctx.Err())
}

func (s *searcher) checkJob(job Job) error {
	switch own := (report.Implementation{Name: s.subject.Name, Version: s.subject.Version}); {
	case own != job.Implementation:
		return fmt.Errorf("this worker tests %v, and the campaign %v; give each implementation its own --queue", own, job.Implementation)
	case job.Harness != spec.Version:
		return fmt.Errorf("this worker is of conform %s, and the starter of %s; install one version on both", spec.Version, job.Harness)
	}
	return nil
}

func beat(ctx context.Context, interval time.Duration) {
	for ticks := time.Tick(interval); ; {
		select {
		case <-ticks:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return
		}
	}
}
