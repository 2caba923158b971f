package main

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
)

// A Job is what all the chains of a campaign share.
type Job struct {
	Implementation report.Implementation
	Harness        string // the starter's version, on which the cases of a seed depend
	Profile        string
	Seed           uint64
	Cases          int
	Deadline       time.Time
	Queue          string        // the workers'
	Batch          time.Duration // how long one lasts
	Silence        time.Duration // after which a worker is taken for dead
}

// A Chain is the batches of one property in one shard, each of which goes
// on from the results of the last.
type Chain struct {
	Job
	Shard    runner.Shard
	Property string
	Results  []*runner.Result
}

// A Harvest is what one batch gives.
type Harvest struct {
	Results []*runner.Result
	// Cases holds the files of each new finding's case, by its folder.
	Cases map[string]map[string][]byte
	Over  bool
}

// The activities are named through nil pointers, as Temporal allows.
var (
	onWorker  *searcher
	onStarter *collector
)

// describeWorkflow asks any worker what it tests.
func describeWorkflow(ctx workflow.Context, job Job) (about About, err error) {
	err = workflow.ExecuteActivity(job.onWorkers(ctx), onWorker.Describe).Get(ctx, &about)
	return about, err
}

// campaignWorkflow runs all chains at once. Its history grows with their number, and not with time.
func campaignWorkflow(ctx workflow.Context, job Job, shards int, ids []string) error {
	var chains []workflow.ChildWorkflowFuture
	for _, shard := range runner.Shards(shards) {
		for _, id := range ids {
			chain := Chain{Job: job, Shard: shard, Property: id}
			chains = append(chains, workflow.ExecuteChildWorkflow(ctx, chainWorkflow, chain))
		}
	}
	var err error
	done := workflow.NewSelector(ctx)
	for _, chain := range chains {
		done.AddFuture(chain, func(f workflow.Future) { err = f.Get(ctx, nil) })
	}
	for i := 0; i < len(chains) && err == nil; i++ {
		done.Select(ctx)
	}
	return err
}

// batchesPerRun bounds a chain's history, which then starts afresh.
const batchesPerRun = 25

func chainWorkflow(ctx workflow.Context, chain Chain) error {
	// The starter's disk is not going to mend itself, so a failure there ends the campaign.
	atHome := workflow.WithActivityOptions(ctx, workflow.ActivityOptions{StartToCloseTimeout: 10 * time.Minute, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1}})
	loading := workflow.ExecuteActivity(atHome, onStarter.Load, chain.Shard, chain.Property)
	if err := loading.Get(ctx, &chain.Results); err != nil {
		return err
	}
	for range batchesPerRun {
		if !workflow.Now(ctx).Before(chain.Deadline) {
			return nil
		}
		var harvest Harvest
		err := workflow.ExecuteActivity(chain.onWorkers(ctx), onWorker.Search, chain).Get(ctx, &harvest)
		if timeout := (*temporal.TimeoutError)(nil); errors.As(err, &timeout) {
			return nil // only the deadline stops the retries
		}
		if err == nil {
			err = workflow.ExecuteActivity(atHome, onStarter.Save, chain.Shard, harvest).Get(ctx, nil)
		}
		if chain.Results = harvest.Results; err != nil || harvest.Over {
			return err
		}
	}
	chain.Results = nil
	return workflow.NewContinueAsNewError(ctx, chainWorkflow, chain)
}

// onWorkers has an activity tried, on whichever worker lives, until the deadline.
func (job Job) onWorkers(ctx workflow.Context) workflow.Context {
	const toFinish = 2 * time.Minute
	left := max(job.Deadline.Sub(workflow.Now(ctx)), time.Second)
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: job.Queue, HeartbeatTimeout: job.Silence, ScheduleToStartTimeout: left, ScheduleToCloseTimeout: left + toFinish,
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 10 * time.Second},
	})
}
