package campaign

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
)

const saveInterval = 2 * time.Second

// An Observer follows a campaign.
type Observer struct {
	Say      func(text string) // once what it says is saved
	Progress func(Status)
}

// Seed returns the seed with which the campaign in state, which may be nil, goes on.
// wanted describes the search that is asked for; its seed counts if isSeeded.
func Seed(state, wanted *report.Report, isSeeded bool) (uint64, error) {
	switch {
	case state == nil && isSeeded:
		return wanted.Seed, nil
	case state == nil && wanted.Shard.Count() > 1:
		return runner.DefaultSeed, nil // shards must agree on one
	case state == nil:
		return uint64(rand.Uint32()), nil
	case state.Implementation.Name != wanted.Implementation.Name:
		return 0, fmt.Errorf("holds a campaign on %s, not %s; use another --out", state.Implementation.Name, wanted.Implementation.Name)
	case state.Profile != wanted.Profile:
		return 0, fmt.Errorf("holds a campaign with the profile %s; give that --profile or use another --out", state.Profile)
	case isSeeded && state.Seed != wanted.Seed:
		return 0, fmt.Errorf("holds a campaign with seed %d; leave --seed out or use another --out", state.Seed)
	case state.Shard != wanted.Shard:
		return 0, fmt.Errorf("holds shard %v of a campaign, not %v; give that --shard or use another --out", state.Shard, wanted.Shard)
	}
	return state.Seed, nil
}

// Fuzz gives the properties turns for a time, or until the plan's cases or ctx end.
// It goes on from state, if that is not nil.
func Fuzz(ctx context.Context, plan Plan, length time.Duration, folder *Folder, state *report.Report, observer Observer) (*report.Report, error) {
	r := plan.begin(ctx)
	r.Build = build()
	var earlier []*runner.Result
	if state != nil {
		isAnyGone := plan.recheckSaved(ctx, folder, state, r, observer.Say)
		// A fault that is gone shows a change as surely as a version does.
		if isAnyGone || !plan.testsSameAs(state, r) {
			observer.Say("the earlier cases no longer count, and the search starts again; the findings are kept")
			for _, result := range state.Properties {
				result.Restart()
			}
		}
		// What kept a property from checking any case may have been mended.
		earlier = slices.DeleteFunc(state.Properties, func(r *runner.Result) bool { return r.Cases+len(r.Findings)+len(r.Mended) == 0 })
	}
	keeper := folder.NewKeeper(r, earlier, observer)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var unsaved error
	save := func() {
		if unsaved = keeper.Save(); unsaved != nil {
			stop()
		}
	}
	plan.Deadline, plan.Found = time.Now().Add(length), func(*runner.Search) { save() }
	var turns *turns
	turns, r.Properties = newTurns(plan, earlier)
	for save(); ctx.Err() == nil && plan.hasTimeLeft() && !turns.isOver(); {
		turns.take(ctx)
		if keeper.IsDue() {
			save()
		}
	}
	for _, result := range r.Properties {
		if result.Verdict == runner.Inconclusive && result.Cases == 0 {
			result.Reason = cmp.Or(result.Reason, "the search ended before any of its cases was checked")
		}
	}
	return r, cmp.Or(unsaved, keeper.Finish())
}

// testsSameAs reports whether the cases that a campaign has checked say anything of the subject.
func (plan Plan) testsSameAs(state, now *report.Report) bool {
	isPartOfBuild := !plan.Subject.Supervised
	return state.Implementation == now.Implementation && state.Harness == now.Harness &&
		state.Since == now.Since && state.SinceCommand == now.SinceCommand &&
		slices.Equal(state.Shortfall, now.Shortfall) && (!isPartOfBuild || state.Build == now.Build)
}

// recheckSaved replays the campaign's findings, since the implementation may have been
// mended without saying so. Crashes and hangs are slow to repeat, and are replayed only
// if something is known to have changed.
func (plan Plan) recheckSaved(
	ctx context.Context, folder *Folder, state, now *report.Report, say func(string),
) (isAnyGone bool) {
	changed := state.Implementation != now.Implementation || state.Build != now.Build
	if state.Implementation != now.Implementation {
		say(fmt.Sprintf("the implementation has changed from version %q to %q; rechecking the saved findings", state.Implementation.Version, now.Implementation.Version))
	}
	if state.Build != now.Build {
		say(fmt.Sprintf("the harness has changed from %s (build %s) to %s (build %s); rechecking the saved findings", state.Harness, state.Build, now.Harness, now.Build))
	}
	mended := map[string]bool{} // by folder, which properties share
	isMended := func(p *property.Property, f *triage.Finding, c *corpus.Case) bool {
		if _, isReplayed := mended[f.Path]; !isReplayed {
			if recorded, err := corpus.Read(filepath.Join(folder.Dir, f.Path, triage.RecordedFolder)); err == nil {
				c = recorded
			}
			mended[f.Path] = (changed || !f.Kind.IsSlow()) &&
				runner.IsMended(ctx, f.CheckedBy(p), plan.Subject, c, f.Rate)
		}
		return mended[f.Path]
	}
	for _, p := range plan.Properties {
		result := resultOf(state.Properties, p.ID)
		if result == nil {
			continue
		}
		result.Findings = slices.DeleteFunc(result.Findings, func(f *triage.Finding) bool {
			c, err := corpus.Read(filepath.Join(folder.Dir, f.Path))
			switch {
			case err != nil:
				say(fmt.Sprintf("a finding of %s is dropped, and may be found again: %v", p.ID, err))
			case isMended(p, f, c):
				say(fmt.Sprintf("mended in %s: %s", p.ID, f.Headline()))
				result.Mended = append(result.Mended, f)
			default:
				plan.Ledger.Place(ctx, f, f.CheckedBy(p), c)
				runner.ExcuseIfOld(ctx, plan.Previous, p, f, c)
				return false
			}
			isAnyGone = true
			return true
		})
	}
	return isAnyGone
}
