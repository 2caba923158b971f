package runner

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/spec"
)

// A Record says how the cases of one property fared when its faults were accepted. It goes by
// each case's fingerprint, so it holds wherever that case is met again.
type Record struct {
	Property string `json:"property"`
	// Seed, Cases and Declared name the stream from which the recorded cases can be drawn again.
	Seed     uint64      `json:"seed"`
	Cases    int         `json:"cases"`
	Declared declaration `json:"declared"`
	// Neighbours are later positions, whose cases passed and have the label of an accepted fault.
	Neighbours []int `json:"neighbours,omitempty"`
	// Faults are the reproducers that account for the failures.
	Faults Fingerprints               `json:"faults"`
	Failed map[fail.Kind]Fingerprints `json:"failed"`
	Passed Fingerprints               `json:"passed"`
}

// mostRecorded bounds the passed cases in the record of one run.
const mostRecorded = 5000

// Fingerprints is a set of cases. It is stored as one line, since it has thousands.
type Fingerprints map[string]bool

// MarshalText implements encoding.TextMarshaler.
func (f Fingerprints) MarshalText() ([]byte, error) {
	return []byte(strings.Join(slices.Sorted(maps.Keys(f)), " ")), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Fingerprints) UnmarshalText(text []byte) error {
	*f = Fingerprints{}
	for fingerprint := range strings.FieldsSeq(string(text)) {
		(*f)[fingerprint] = true
	}
	return nil
}

func newRecord(id string, seed uint64, d spec.Description) *Record {
	return &Record{
		Property: id, Seed: seed, Declared: declarationOf(d),
		Faults: Fingerprints{}, Failed: map[fail.Kind]Fingerprints{}, Passed: Fingerprints{},
	}
}

// failureOf returns how a case failed, or "" if that is not on record.
func (r *Record) failureOf(fingerprint string) fail.Kind {
	for kind, cases := range r.Failed {
		if cases[fingerprint] {
			return kind
		}
	}
	return ""
}

func (r *Record) has(fingerprint string) bool {
	return r.Passed[fingerprint] || r.failureOf(fingerprint) != ""
}

func (r *Record) addFailure(fingerprint string, kind fail.Kind) {
	if r.Failed[kind] == nil {
		r.Failed[kind] = Fingerprints{}
	}
	r.Failed[kind][fingerprint] = true
}

// KeepFrom adds what an older record says of the cases that r has not met. Its failures are
// kept only if all their faults are still accepted.
func (r *Record) KeepFrom(old *Record, accepted Fingerprints) {
	if r.Cases < old.Cases {
		r.Seed, r.Cases, r.Declared, r.Neighbours = old.Seed, old.Cases, old.Declared, old.Neighbours
	}
	for fingerprint := range old.Passed {
		if !r.has(fingerprint) {
			r.Passed[fingerprint] = true
		}
	}
	if !accepted.hasAll(old.Faults) {
		return
	}
	maps.Copy(r.Faults, old.Faults)
	for kind, cases := range old.Failed {
		for fingerprint := range cases {
			if !r.has(fingerprint) {
				r.addFailure(fingerprint, kind)
			}
		}
	}
}

func (f Fingerprints) hasAll(others Fingerprints) bool {
	for fingerprint := range others {
		if !f[fingerprint] {
			return false
		}
	}
	return true
}

// keepRecord notes a checked case, if the search was asked to. A campaign's own cases cannot be
// drawn again, so it notes only those that no longer pass.
func (s *Search) keepRecord(t trial, fate Counts) {
	switch {
	case s.Record == nil || s.options.Adaptive && t.standing != isNew:
	case fate.Passed > 0 && len(s.Record.Passed) < mostRecorded:
		s.Record.Passed[t.fingerprint] = true
		if t.isGenerated {
			s.Record.Cases = t.position + 1
		}
	case fate.Failed+fate.Excused > 0:
		s.Record.addFailure(t.fingerprint, t.Kind)
	}
}
