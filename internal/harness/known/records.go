package known

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/harness/runner"
)

// updatedRecords joins the records of a run with those in the file. A file without entries
// needs none, since every failure is new.
func (f *File) updatedRecords(old []*runner.Record, results []*runner.Result, entries []entry) []*runner.Record {
	accepted := runner.Fingerprints{}
	for _, e := range entries {
		// Read refuses an entry without its case by name.
		if c, err := corpus.Read(f.folderOf(e)); err == nil {
			accepted[c.Fingerprint()] = true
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
		if record := records[id]; len(entries) > 0 && len(record.Passed)+len(record.Failed) > 0 {
			kept = append(kept, record)
		}
	}
	return kept
}
