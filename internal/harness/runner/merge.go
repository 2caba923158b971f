package runner

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/oracles"
)

// A Stream names the generated cases of one search.
type Stream struct {
	Seed  uint64 `json:"seed"`
	Shard Shard  `json:"shard"`
}

func (s Stream) overlaps(other Stream) bool {
	return s.Seed == other.Seed && s.Shard.overlaps(other.Shard)
}

// Merge joins results of one property, which must have their Streams. No case is
// counted twice: the corpus counts once, and of results whose streams overlap only
// the longest. The others are returned as repeats. Findings come from all of them.
func Merge(results []*Result) (merged *Result, repeats []*Result) {
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *Result) int {
		return cmp.Or(cmp.Compare(b.Next, a.Next), cmp.Compare(b.Cases, a.Cases))
	})
	merged = &Result{ID: results[0].ID, Verdict: Unsupported, Lacks: results[0].Lacks}
	var findings []*Finding
	for _, r := range results {
		if r.Corpus != nil && (merged.Corpus == nil || r.Corpus.Cases > merged.Corpus.Cases) {
			merged.Corpus, merged.Undeclared = r.Corpus, r.Undeclared
		}
		isRepeat := slices.ContainsFunc(r.Streams, func(s Stream) bool { return slices.ContainsFunc(merged.Streams, s.overlaps) })
		for _, f := range r.Findings {
			own := *f
			if findings = append(findings, &own); isRepeat {
				own.Repeats = 0
			}
		}
		merged.Crash = cmp.Or(merged.Crash, r.Crash)
		if isRepeat {
			repeats = append(repeats, r)
			merged.Crashes += r.Crashes // no later run makes them undone
		} else {
			merged.addCounts(r)
		}
		// A search that was run again to its end makes up for one that was cut short.
		if (!isRepeat || r.Verdict != Inconclusive) && Worse(r.Verdict, merged.Verdict) == r.Verdict {
			if r.Verdict != merged.Verdict || merged.Reason == "" {
				merged.Verdict, merged.Reason = r.Verdict, r.Reason
			}
		}
	}
	merged.Add(merged.Corpus, 1)
	slices.SortFunc(merged.Streams, func(a, b Stream) int {
		return cmp.Or(cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Shard.offset, b.Shard.offset))
	})
	// The findings of a repeat count even where its verdict does not.
	if merged.Findings = regroup(merged.ID, findings); len(merged.Findings) > 0 && Worse(merged.Verdict, Known) != merged.Verdict {
		merged.Verdict, merged.Reason = Known, ""
	}
	if best := merged.bestVerdict(); best != Pass {
		merged.Verdict = Worse(merged.Verdict, best)
	}
	merged.weigh()
	return merged, repeats
}

// addCounts adds what other has counted of its generated cases.
func (r *Result) addCounts(other *Result) {
	r.Add(other.generatedTally(), 1)
	r.Steered = r.Steered || other.Steered
	r.Generated += other.Generated
	r.Next += other.Next
	r.Seconds += other.Seconds
	r.Streams = append(r.Streams, other.Streams...)
	for name, score := range other.Scores {
		r.addScores([]oracles.Score{{Name: name, Hits: score.Hits, Of: score.Of}})
	}
	if other.Coverage != nil {
		r.Coverage = cmp.Or(r.Coverage, &Coverage{})
		r.Coverage.Add(other.Coverage)
	}
}

// bestFirst sorts findings so that none has to give way to a later one, and the order
// of the shards does not count.
func bestFirst(findings []*Finding) []*Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *Finding) int {
		switch {
		case a.isBetterThan(b):
			return -1
		case b.isBetterThan(a):
			return 1
		}
		return cmp.Compare(a.Path, b.Path)
	})
}

// regroup groups findings as a search does. A known fault stays apart, so that it
// excuses nothing that a search has taken for new.
func regroup(id string, findings []*Finding) []*Finding {
	search, kept := &Search{property: oracles.Lookup(id)}, []*Finding{}
	for _, f := range bestFirst(findings) {
		switch at := slices.IndexFunc(kept, func(old *Finding) bool { return old.Path == f.Path }); {
		case f.Known == "":
			search.add(f, f.Saved...)
		case at < 0:
			kept = append(kept, f)
		default:
			kept[at].Saved, kept[at].Repeats = append(kept[at].Saved, f.Saved...), kept[at].Repeats+f.Repeats
		}
	}
	kept = append(kept, search.Findings...)
	for _, f := range kept {
		f.Saved = slices.Compact(slices.Sorted(slices.Values(f.Saved)))
	}
	return kept
}

// ShareFindings gives a merged result the best finding of its kin, itself included,
// for each of its own, as the searches of one run share theirs.
func (r *Result) ShareFindings(kin []*Result) {
	var shared []*Finding
	for _, other := range kin {
		shared = append(shared, other.Findings...)
	}
	shared = bestFirst(slices.DeleteFunc(shared, func(f *Finding) bool { return f.Source != FromGenerator || f.Known != "" }))
	for i, own := range r.Findings {
		if at := slices.IndexFunc(shared, func(f *Finding) bool { return f.explains(own.Group) }); at >= 0 && own.Known == "" {
			adopted := *shared[at]
			adopted.Saved, adopted.Repeats, r.Findings[i] = own.Saved, own.Repeats, &adopted
		}
	}
	r.Findings = regroup(r.ID, r.Findings)
}

// MissingShards returns the shards that the streams lack, of the seeds that they
// have a part of.
func MissingShards(streams []Stream) (missing []Stream) {
	type cut struct {
		seed  uint64
		count int
	}
	seen := map[cut]bool{}
	for _, s := range streams {
		for offset := 0; !seen[cut{s.Seed, s.Shard.Count()}] && offset < s.Shard.Count(); offset++ {
			if sibling := (Stream{s.Seed, Shard{offset, s.Shard.others}}); !slices.ContainsFunc(streams, sibling.overlaps) {
				missing = append(missing, sibling)
			}
		}
		seen[cut{s.Seed, s.Shard.Count()}] = true
	}
	return missing
}
