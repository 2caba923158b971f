package known

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
)

// updatedRecords joins the records of a run with those in the file. A property that no entry
// concerns needs none, since every failure of it is new.
func (f *File) updatedRecords(old []*runner.Record, results []*runner.Result, entries []entry) []*runner.Record {
	accepted, isConcerned := runner.Fingerprints{}, map[string]bool{}
	for _, e := range entries {
		c, err := corpus.Read(f.folderOf(e))
		owner := oracles.Lookup(e.Property)
		if err != nil || owner == nil {
			continue // Read refuses such an entry by name
		}
		accepted[c.Fingerprint()] = true
		for _, p := range oracles.All {
			isConcerned[p.ID] = isConcerned[p.ID] || p.IsKin(owner)
		}
	}
	records := map[string]*runner.Record{}
	for _, record := range old {
		records[record.Property] = record
	}
	for _, r := range results {
		if r.Record == nil {
			continue
		}
		for _, finding := range r.Findings {
			if finding.Case != nil {
				r.Record.Faults[finding.Case.Fingerprint()] = true
			}
		}
		if before := records[r.ID]; before != nil {
			r.Record.KeepFrom(before, accepted)
		}
		records[r.ID] = r.Record
	}
	var kept []*runner.Record
	for _, id := range slices.Sorted(maps.Keys(records)) {
		if record := records[id]; isConcerned[id] && len(record.Passed)+len(record.Failed) > 0 {
			kept = append(kept, record)
		}
	}
	return kept
}
