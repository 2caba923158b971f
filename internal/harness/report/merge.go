package report

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
)

// Merge reads folders of results. It gives one report per implementation, version,
// profile and harness, in the order in which they first occur. Each finding is yet
// to be copied from the folder that its From names.
func Merge(dirs []string) ([]*Report, error) {
	var sources []source
	for _, dir := range dirs {
		more, err := readFolder(dir)
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
	}
	var groups [][]source
	for _, s := range sources {
		if err := s.checkFindings(); err != nil {
			return nil, err
		}
		at := slices.IndexFunc(groups, func(group []source) bool {
			return group[0].Implementation == s.Implementation && group[0].Profile == s.Profile && group[0].Harness == s.Harness
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], s)
	}
	var reports []*Report
	for _, group := range groups {
		reports = append(reports, mergeGroup(group))
	}
	return reports, nil
}

func mergeGroup(sources []source) *Report {
	first := sources[0]
	merged := &Report{
		Format: formatVersion, Implementation: first.Implementation, Harness: first.Harness, Seed: first.Seed,
		Profile: first.Profile,
		Origin:  Origin{Replay: first.Replay, Bundled: first.Bundled}, Properties: []*runner.Result{},
	}
	byID, dirOf := map[string][]*runner.Result{}, map[*runner.Result]string{}
	for _, s := range sources {
		merged.Since, merged.SinceCommand = cmp.Or(merged.Since, s.Since), cmp.Or(merged.SinceCommand, s.SinceCommand)
		merged.Commands, merged.Shortfall = union(merged.Commands, s.Commands), union(merged.Shortfall, s.Shortfall)
		merged.Lapsed, merged.DeclaredOps = union(merged.Lapsed, s.Lapsed), union(merged.DeclaredOps, s.DeclaredOps)
		for _, p := range s.Properties {
			p.Streams, byID[p.ID], dirOf[p] = s.streamsOf(p), append(byID[p.ID], p), s.Dir
			for _, f := range p.Findings {
				f.From = filepath.Join(s.Dir, f.Path)
			}
		}
	}
	repeated := map[string]int{}
	for _, id := range inOrder(byID) {
		result, repeats := runner.Merge(byID[id])
		merged.Properties = append(merged.Properties, result)
		for _, repeat := range repeats {
			repeated[dirOf[repeat]]++
		}
	}
	runner.ShareFindings(merged.Properties)
	for _, dir := range slices.Sorted(maps.Keys(repeated)) {
		merged.Notes = append(merged.Notes, fmt.Sprintf("%s repeats cases of another folder in %s; its findings are kept, and its counts left out",
			dir, Count(repeated[dir], "property")))
	}
	merged.Notes = append(merged.Notes, merged.missingShards()...)
	return merged
}

// streamsOf returns the streams that a result of r counts.
func (r *Report) streamsOf(p *runner.Result) []runner.Stream {
	if len(p.Streams) > 0 {
		return p.Streams
	}
	return []runner.Stream{{Seed: r.Seed, Shard: r.Shard}}
}

// missingShards says, for each seed that is only partly there, what it lacks.
func (r *Report) missingShards() (notes []string) {
	missing, isListed := map[uint64][]string{}, map[runner.Stream]bool{}
	for _, p := range r.Properties {
		for _, stream := range runner.MissingShards(r.streamsOf(p)) {
			if !isListed[stream] {
				isListed[stream], missing[stream.Seed] = true, append(missing[stream.Seed], stream.Shard.String())
			}
		}
	}
	for _, seed := range slices.Sorted(maps.Keys(missing)) {
		notes = append(notes, fmt.Sprintf("seed %d lacks %s: %s", seed, Count(len(missing[seed]), "shard"), listSome(missing[seed])))
	}
	return notes
}

// Seeds returns the seeds of all that r counts.
func (r *Report) Seeds() []uint64 {
	seeds := []uint64{r.Seed}
	for _, p := range r.Properties {
		for _, stream := range p.Streams {
			seeds = union(seeds, []uint64{stream.Seed})
		}
	}
	slices.Sort(seeds)
	return seeds
}

// inOrder returns ids as oracles.All lists them, and then those that it lacks.
func inOrder[V any](byID map[string]V) []string {
	rank := map[string]int{}
	for i, p := range oracles.All {
		rank[p.ID] = i - len(oracles.All)
	}
	return slices.SortedFunc(maps.Keys(byID), func(a, b string) int { return cmp.Or(rank[a]-rank[b], strings.Compare(a, b)) })
}

func union[E comparable](list, more []E) []E {
	for _, e := range more {
		if !slices.Contains(list, e) {
			list = append(list, e)
		}
	}
	return list
}
