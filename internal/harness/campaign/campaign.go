// Package campaign searches several properties, to a budget of cases or of time,
// and keeps the results in a folder.
package campaign

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// A Plan says what to search.
type Plan struct {
	runner.Options
	Subject    *property.Subject
	Profile    *oracles.Profile
	Properties []*property.Property
	Cases      int // generated per property, by all shards together
	Known      runner.Accepted
	Origin     report.Origin
	Since      string // the command of Previous
}

// NewReport returns a report of the plan without results.
func (plan Plan) NewReport() *report.Report {
	r := report.New(plan.Subject.Description, plan.Profile, plan.Seed)
	r.Shard, r.Origin = plan.Shard, plan.Origin
	if plan.Previous != nil {
		r.Since = report.Implementation{Name: plan.Previous.Name, Version: plan.Previous.Version}
		r.SinceCommand = plan.Since
	}
	return r
}

// begin replays the known faults, and returns a report without results.
func (plan *Plan) begin(ctx context.Context) *report.Report {
	r := plan.NewReport()
	plan.Subject = plan.Subject.Within(plan.Profile)
	plan.Ledger = runner.NewLedger(ctx, plan.Subject, plan.Properties, plan.Known, plan.Jobs)
	r.Lapsed = plan.Ledger.Lapses
	return r
}

// Run checks the corpus and then the generated cases of each property in turn. It
// calls finished with the report so far after each.
func Run(ctx context.Context, plan Plan, finished func(*report.Report)) *report.Report {
	r := plan.begin(ctx)
	for _, p := range plan.Properties {
		search := runner.NewSearch(p, plan.Subject, plan.Options, nil)
		search.Run(ctx, corpus.BuiltIn(), plan.Shard.Share(plan.Cases))
		r.Properties = append(r.Properties, &search.Result)
		finished(r)
	}
	return r
}

// TuneCollector suits the garbage collector to a search, which keeps little and
// discards much, and so by default would collect all the time.
func TuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(600)
	}
}
