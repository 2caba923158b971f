// Package campaign searches several properties, to a budget of cases or of time,
// and keeps the results in a folder.
package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/internal/runner"
	"github.com/tfconform/conform/oracles"
)

// A Plan says what to search.
type Plan struct {
	runner.Options
	Subject    *oracles.Subject
	Profile    *oracles.Profile
	Properties []*oracles.Property
	Cases      int // generated per property, by all shards together
	Known      []runner.KnownFault
	Origin     report.Origin
}

func (plan Plan) newReport() *report.Report {
	r := report.New(plan.Subject.Description, plan.Profile, plan.Seed)
	r.Shard, r.Origin = plan.Shard, plan.Origin
	return r
}

// begin replays the known faults, and returns a report without results.
func (plan *Plan) begin(ctx context.Context) *report.Report {
	r := plan.newReport()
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
		search.Replay(ctx, corpus.BuiltIn())
		if search.Generate(ctx, plan.Shard.Share(plan.Cases)); ctx.Err() != nil {
			search.Interrupt()
		}
		r.Properties = append(r.Properties, &search.Result)
		finished(r)
	}
	return r
}

const saveInterval = 2 * time.Second

// Fuzz gives the properties turns until the plan's deadline, its cases or ctx end.
// It goes on from state, if that is not nil, and announces each finding once it
// is saved.
func Fuzz(ctx context.Context, plan Plan, folder *Folder, state *report.Report, announce func(*runner.Result, *runner.Finding)) (*report.Report, error) {
	everything := plan.newReport()
	r := plan.begin(ctx)
	plan.Cases = plan.Shard.Share(plan.Cases)
	if state != nil {
		everything.Properties = state.Properties
	}
	var searches []*runner.Search
	for _, p := range plan.Properties {
		var earlier *runner.Result
		at := slices.IndexFunc(everything.Properties, func(result *runner.Result) bool { return result.ID == p.ID })
		if at >= 0 {
			earlier, everything.Properties = everything.Properties[at], slices.Delete(everything.Properties, at, at+1)
		}
		search := runner.NewSearch(p, plan.Subject, plan.Options, earlier)
		searches, r.Properties = append(searches, search), append(r.Properties, &search.Result)
	}
	everything.Properties = append(everything.Properties, r.Properties...)

	var savedAt time.Time
	save := func() error {
		savedAt = time.Now()
		if err := folder.Save(r); err != nil {
			return err
		}
		return folder.writeJSON(stateName, everything)
	}
	// A search that has checked nothing in a whole turn never will.
	isOver := func(s *runner.Search) bool {
		return !s.Applies() || s.Exhausted || s.Next >= plan.Cases || s.Cases == 0 && s.Inconclusive > 0
	}
	for ctx.Err() == nil && time.Now().Before(plan.Deadline) {
		if searches = slices.DeleteFunc(searches, isOver); len(searches) == 0 {
			break
		}
		// The one with the least time goes next, so that a slow property starves no other.
		search := slices.MinFunc(searches, func(a, b *runner.Search) int { return cmp.Compare(a.Seconds, b.Seconds) })
		search.Generate(ctx, min(search.Turn(), plan.Cases-search.Next))
		fresh := slices.DeleteFunc(slices.Clone(search.Findings), func(f *runner.Finding) bool { return f.Path != "" || f.Known != "" })
		if len(fresh) > 0 || time.Since(savedAt) > saveInterval {
			if err := save(); err != nil {
				return r, err
			}
		}
		for _, finding := range fresh {
			announce(&search.Result, finding)
		}
	}
	if err := save(); err != nil {
		return r, err
	}
	return r, folder.Finish(r)
}
