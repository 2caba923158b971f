package runner

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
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
	var findings []*triage.Finding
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
	if slices.ContainsFunc(results, func(r *Result) bool { return r.Space != nil }) {
		merged.Space = JointShare(results...)
	}
	slices.SortFunc(merged.Streams, func(a, b Stream) int {
		return cmp.Or(cmp.Compare(a.Seed, b.Seed), cmp.Compare(a.Shard.offset, b.Shard.offset))
	})
	// The findings of a repeat count even where its verdict does not.
	if merged.Findings = union(findings); len(merged.Findings) > 0 && Worse(merged.Verdict, Known) != merged.Verdict {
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
	r.TriageChecks += other.TriageChecks
	r.Streams = append(r.Streams, other.Streams...)
	for name, score := range other.Scores {
		r.addScores([]property.Score{{Name: name, Hits: score.Hits, Of: score.Of}})
	}
	if other.Coverage != nil {
		r.Coverage = cmp.Or(r.Coverage, &Coverage{})
		r.Coverage.Add(other.Coverage)
	}
}

// bestFirst prefers a generated finding, then a small one. The order of the shards does not count.
func bestFirst(findings []*triage.Finding) []*triage.Finding {
	rank := func(f *triage.Finding) int { return slices.Index([]string{triage.FromGenerator}, f.Source) }
	return slices.SortedStableFunc(slices.Values(findings), func(a, b *triage.Finding) int {
		return cmp.Or(rank(b)-rank(a), a.Nodes-b.Nodes, cmp.Compare(a.Path, b.Path))
	})
}

// canMerge keeps a known fault apart, so that it excuses nothing that a search has taken for new.
func canMerge(a, b *triage.Finding) bool {
	if a.Known != "" || b.Known != "" {
		return a.Path == b.Path && fateBy(a) == fateBy(b)
	}
	return a.Path == b.Path || a.IsSameFault(b)
}

// union keeps the best finding of each fault.
func union(findings []*triage.Finding) []*triage.Finding {
	kept := []*triage.Finding{}
	for _, f := range bestFirst(findings) {
		at := slices.IndexFunc(kept, func(best *triage.Finding) bool { return canMerge(best, f) })
		if at < 0 {
			kept = append(kept, f)
			continue
		}
		best := kept[at]
		best.Saved = slices.Compact(slices.Sorted(slices.Values(slices.Concat(best.Saved, f.Saved))))
		best.Repeats += f.Repeats
	}
	return kept
}

// ShareFindings gives all results that have a fault the best finding of it, as the searches
// of one run share theirs.
func ShareFindings(results []*Result) {
	var all []*triage.Finding
	for _, r := range results {
		all = append(all, r.Findings...)
	}
	all = bestFirst(all)
	for _, r := range results {
		for i, own := range r.Findings {
			best := all[slices.IndexFunc(all, func(f *triage.Finding) bool { return canMerge(f, own) })].Share()
			best.Saved, best.Repeats, best.Source, best.Position = own.Saved, own.Repeats, own.Source, own.Position
			r.Findings[i] = best
		}
		r.Findings = union(r.Findings)
	}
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
