package runner

import (
	"context"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/oracles"
)

// A KnownFault is a failure that has been accepted.
type KnownFault struct {
	Property *oracles.Property
	Reason   string
	Kind     oracles.Kind // how it fails; any way if empty
	Case     *corpus.Case // the reproducer
	Rate     float64      // the share of replays that fail, if the fault is intermittent
}

// Accepted is what a known-fault file holds.
type Accepted struct {
	Faults  []KnownFault
	Records []*Record
}

// A Lapse is a known fault that did not show.
type Lapse struct {
	Property string `json:"property"`
	Reason   string `json:"reason"`
	Case     string `json:"case"`
	// Verdict is that of the reproducer: pass if the fault is mended, and fail if it
	// now fails in another kind of way.
	Verdict Verdict `json:"verdict"`
}

// A Ledger is what the searches of one run share: the known faults and each other's
// findings. A fault that one property has found is not reduced again by its kin.
// A nil Ledger holds nothing.
type Ledger struct {
	Lapses []Lapse

	faults   []*Finding
	changed  []*Finding // of the reproducers that fail otherwise than was accepted
	sources  map[*Finding]*oracles.Property
	records  map[string]*Record // by property
	showing  Fingerprints       // of the faults' reproducers
	searches []*Search
}

// NewLedger replays those known faults that concern the properties. The pattern of
// each comes from its reproducer, so one that no longer fails excuses nothing.
func NewLedger(ctx context.Context, subject *oracles.Subject, properties []*oracles.Property, accepted Accepted, jobs int) *Ledger {
	l := &Ledger{sources: map[*Finding]*oracles.Property{}, records: map[string]*Record{}, showing: Fingerprints{}}
	for _, record := range accepted.Records {
		l.records[record.Property] = record
	}
	faults := slices.DeleteFunc(slices.Clone(accepted.Faults), func(fault KnownFault) bool {
		return !slices.ContainsFunc(properties, fault.Property.IsKin)
	})
	for i, o := range runRound(len(faults), jobs, func(i int) (oracles.Outcome, roundControl) {
		ctx := ctx
		if isSlow(faults[i].Kind) {
			ctx = retry.Waive(ctx) // it was confirmed when it was found
		}
		return insist(ctx, faults[i].Property, subject, faults[i].Case, faults[i].Rate), goOn
	}) {
		switch fault := faults[i]; {
		case o.Status == oracles.Failed && fault.Kind != "" && !isSameKind(o.Kind, fault.Kind):
			f := newFinding(fault.Property, subject, FromCorpus, fault.Case, o)
			l.changed, l.sources[f] = append(l.changed, f), fault.Property
			l.Lapses = append(l.Lapses, Lapse{fault.Property.ID, fault.Reason, fault.Case.Name, Fail})
		case o.Status == oracles.Failed:
			f := newFinding(fault.Property, subject, FromCorpus, fault.Case, o)
			f.Known, f.Features = fault.Reason, slices.Concat(fault.Property.GistOf(fault.Case), o.Traits)
			f.Rate, l.showing[fault.Case.Fingerprint()] = fault.Rate, true
			l.faults, l.sources[f] = append(l.faults, f), fault.Property
		case !o.IsUndeclared() && ctx.Err() == nil:
			l.Lapses = append(l.Lapses, Lapse{fault.Property.ID, fault.Reason, fault.Case.Name, VerdictOf(o)})
		}
	}
	return l
}

// IsMended reports whether a case that used to fail now passes.
func IsMended(ctx context.Context, p *oracles.Property, subject *oracles.Subject, c *corpus.Case, rate float64) bool {
	return p.Reproduces(c) && oracles.CanReplay(c) == nil && insist(ctx, p, subject, c, rate).Status == oracles.Passed
}

// insist replays several times, since a race or a read of stale memory need not show each time.
func insist(ctx context.Context, p *oracles.Property, subject *oracles.Subject, c *corpus.Case, rate float64) (o oracles.Outcome) {
	tries := 4
	if rate > 0 {
		tries += int(10 / max(rate, 1.0/rateReplays)) // one in 20,000 such faults passes them all
	}
	for range tries {
		if o = p.Replay(ctx, subject, c); o.Status != oracles.Passed {
			break
		}
	}
	return o
}

// KnownOnly returns a ledger of the same known faults, which no search has joined.
func (l *Ledger) KnownOnly() *Ledger {
	return &Ledger{faults: l.faults, sources: l.sources, records: l.records, showing: l.showing}
}

func (l *Ledger) known(p *oracles.Property) []*Finding {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.faults), func(f *Finding) bool { return !p.IsKin(l.sources[f]) })
}

func (l *Ledger) kin(s *Search) []*Search {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.searches), func(other *Search) bool { return other == s || !s.property.IsKin(other.property) })
}

// join says which of a search's earlier findings are known, and gives it the known
// faults of its own property.
func (l *Ledger) join(s *Search) {
	known := l.known(s.property)
	for _, f := range s.Findings {
		f.Known = ""
		accepts := func(fault *Finding) bool {
			return fault.Name == f.Name || fault.mayTakeIn(f) && fault.explains(f.Group)
		}
		if at := slices.IndexFunc(known, accepts); at >= 0 {
			f.Known = known[at].Known
		}
	}
	for _, fault := range known {
		if l.sources[fault] == s.property {
			s.adopt(fault)
		}
	}
	if l == nil {
		return
	}
	for _, f := range l.changed {
		if l.sources[f] == s.property {
			s.add(f)
		}
	}
	l.searches = append(l.searches, s)
}
