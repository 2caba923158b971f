package campaign

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
)

// Teams parts properties into sets of kin. A team's members share their findings and
// take turns in a fixed order, and teams share nothing. So neither the clock nor the
// machine on which a team runs changes what a budget of cases finds.
func Teams(properties []*oracles.Property) (teams [][]*oracles.Property) {
	for _, p := range properties {
		at := slices.IndexFunc(teams, func(team []*oracles.Property) bool { return team[0].IsKin(p) })
		if at < 0 {
			at, teams = len(teams), append(teams, nil)
		}
		teams[at] = append(teams[at], p)
	}
	return teams
}

// A team holds the searches that have more to do.
type team struct {
	searches []*runner.Search
	cases    int // of each
}

// newTeams goes on from those of the earlier results that it has a property for. It
// returns the results in the order of the plan's properties.
func newTeams(plan Plan, earlier []*runner.Result) (teams []*team, results []*runner.Result) {
	plan.Adaptive = true
	searches := map[*oracles.Property]*runner.Search{}
	for _, p := range plan.Properties {
		searches[p] = runner.NewSearch(p, plan.Subject, plan.Options, resultOf(earlier, p.ID))
		results = append(results, &searches[p].Result)
	}
	for _, members := range Teams(plan.Properties) {
		t := &team{cases: plan.Shard.Share(plan.Cases)}
		for _, p := range members {
			t.searches = append(t.searches, searches[p])
		}
		teams = append(teams, t)
	}
	return teams, results
}

func resultOf(results []*runner.Result, id string) *runner.Result {
	if at := slices.IndexFunc(results, func(r *runner.Result) bool { return r.ID == id }); at >= 0 {
		return results[at]
	}
	return nil
}

// isOver lets go of the searches that are done, and reports whether none is left.
func (t *team) isOver() bool {
	// A search that has checked nothing in a whole turn never will.
	t.searches = slices.DeleteFunc(t.searches, func(s *runner.Search) bool {
		return !s.Applies() || s.Exhausted || s.Next >= t.cases || s.Cases == 0 && s.Inconclusive > 0
	})
	return len(t.searches) == 0
}

// takeTurn gives one round to the search that is furthest behind.
func (t *team) takeTurn(ctx context.Context) {
	s := slices.MinFunc(t.searches, func(a, b *runner.Search) int { return cmp.Compare(a.Next, b.Next) })
	s.Generate(ctx, min(s.Turn(), t.cases-s.Next))
}

// seconds is the time that each member has had, on average.
func (t *team) seconds() (sum float64) {
	for _, s := range t.searches {
		sum += s.Seconds
	}
	return sum / float64(len(t.searches))
}

// Batch goes on from earlier results with the plan's properties, which must be one
// team, for whole turns until its time is up. keep is given each result that has a new
// finding, and must give that its Path. over says that no further batch is of use.
func Batch(ctx context.Context, plan Plan, earlier []*runner.Result, length time.Duration, keep func(*runner.Result)) (results []*runner.Result, over bool) {
	end := time.Now().Add(length)
	plan.begin(ctx)
	plan.Found = func(s *runner.Search) { keep(&s.Result) }
	teams, results := newTeams(plan, earlier)
	for ctx.Err() == nil && plan.hasTimeLeft() {
		if teams[0].isOver() {
			return results, true
		}
		if teams[0].takeTurn(ctx); time.Now().After(end) {
			return results, false
		}
	}
	return results, ctx.Err() == nil
}

func (plan Plan) hasTimeLeft() bool { return time.Now().Before(plan.Deadline) }
