package main

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

// A collector holds the starter's activities. It alone touches the folders, and they
// alone say how far the campaign has come.
type collector struct {
	shards  map[runner.Shard]*shardFolder
	merged  *campaign.Folder   // nil if there is one shard
	folders []*campaign.Folder // all of these
}

// A shardFolder is a folder such as conform fuzz keeps.
type shardFolder struct {
	sync.Mutex
	*campaign.Folder
	report *report.Report
	keeper *campaign.Keeper
}

// take takes the folder of each shard and that of their merge, and withdraws their results.
func (c *collector) take(out string, shards int) (err error) {
	c.shards = map[runner.Shard]*shardFolder{}
	if shards > 1 {
		if c.merged, err = campaign.OpenMerged(out, nil, nil); err != nil {
			return err
		}
		c.folders = append(c.folders, c.merged)
	}
	for _, shard := range runner.Shards(shards) {
		dir := out
		if shards > 1 {
			dir = filepath.Join(out, "shard-"+strings.Replace(shard.String(), "/", "of", 1))
		}
		folder, err := campaign.OpenFolder(dir)
		if err != nil {
			return err
		}
		c.shards[shard], c.folders = &shardFolder{Folder: folder}, append(c.folders, folder)
	}
	return c.each((*campaign.Folder).Withdraw)
}

func (c *collector) each(do func(*campaign.Folder) error) (err error) {
	for _, folder := range c.folders {
		err = errors.Join(err, do(folder))
	}
	return err
}

// open reads the campaign of each shard, and settles the plan's seed.
func (c *collector) open(plan *campaign.Plan, isSeeded bool, about About, observer campaign.Observer) error {
	for _, plan.Shard = range runner.Shards(len(c.shards)) {
		shard := c.shards[plan.Shard]
		folder, dir := shard.Folder, shard.Dir
		state, err := folder.State()
		if err != nil {
			return err
		}
		if plan.Seed, err = campaign.Seed(state, plan.NewReport(), isSeeded); err != nil {
			return fmt.Errorf("%s %w", dir, err)
		}
		plan.Origin = about.Origin
		isSeeded, shard.report = true, plan.NewReport()
		var earlier []*runner.Result
		if state != nil {
			if earlier = state.Properties; state.Implementation != shard.report.Implementation {
				return fmt.Errorf("%s holds a campaign on version %q; resume it once with conform fuzz, which rechecks its findings", dir, state.Implementation.Version)
			}
			if state.Harness != shard.report.Harness {
				return fmt.Errorf("%s holds a campaign of conform %q; resume it once with conform fuzz, which rechecks its findings", dir, state.Harness)
			}
		}
		for _, p := range plan.Properties {
			result := &runner.Result{ID: p.ID, Verdict: runner.Inconclusive, Findings: []*triage.Finding{}}
			if at := slices.IndexFunc(earlier, func(r *runner.Result) bool { return r.ID == p.ID }); at >= 0 {
				result = earlier[at]
			}
			shard.report.Properties = append(shard.report.Properties, result)
		}
		shard.keeper = folder.NewKeeper(shard.report, earlier, observer)
		if err := shard.keeper.Save(); err != nil {
			return err
		}
	}
	return nil
}

// finish saves each shard for the last time, and returns their folders.
func (c *collector) finish() (dirs []string, err error) {
	for _, shard := range c.shards {
		shard.Lock()
		dirs, err = append(dirs, shard.Dir), errors.Join(err, shard.keeper.Finish())
		shard.Unlock()
	}
	slices.Sort(dirs)
	return dirs, err
}

// Load is the activity that gives a chain the results to go on from.
func (c *collector) Load(_ context.Context, id runner.Shard, property string) ([]*runner.Result, error) {
	shard := c.shards[id]
	shard.Lock()
	defer shard.Unlock()
	isOther := func(r *runner.Result) bool { return r.ID != property }
	return slices.DeleteFunc(slices.Clone(shard.report.Properties), isOther), nil
}

// Save is the activity that takes in a batch. Its results replace those before.
func (c *collector) Save(_ context.Context, id runner.Shard, harvest Harvest) error {
	for _, r := range harvest.Results {
		for _, f := range r.Findings {
			if files, isNew := harvest.Cases[f.Path]; isNew {
				var err error
				if f.Case, err = corpus.FromFiles(f.Path, files); err != nil {
					return err
				}
				f.Name, f.Path = path.Base(f.Path), ""
			}
		}
	}
	shard := c.shards[id]
	shard.Lock()
	defer shard.Unlock()
	for i, old := range shard.report.Properties {
		if at := slices.IndexFunc(harvest.Results, func(r *runner.Result) bool { return r.ID == old.ID }); at >= 0 {
			shard.report.Properties[i] = harvest.Results[at]
		}
	}
	if len(harvest.Cases) > 0 || shard.keeper.IsDue() {
		return shard.keeper.Save()
	}
	return nil
}
