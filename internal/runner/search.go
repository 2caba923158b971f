// Package runner checks a property on saved and generated cases, and turns the
// failures into reduced findings. A seed gives one result at any number of jobs.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/oracles"
)

// The budget of a run unless it is given one.
const (
	DefaultSeed  = 1
	DefaultCases = 1000
)

// Options apply to a whole search.
type Options struct {
	Seed  uint64
	Shard Shard
	Jobs  int // checks at once; with 1 or less, the subject is never called concurrently
	// Deadline, if set, is when generation stops. Reducing goes on for a short while more.
	Deadline time.Time
	// MinPrecision is the least that the score oracles.Precision may be.
	MinPrecision float64
	// Ledger, if set, is shared with the run's other searches, which must not run at once.
	Ledger *Ledger
	// Progress, if set, is called after each case, from any goroutine.
	Progress func()
}

// A Search is one property being checked on one subject.
type Search struct {
	Result
	// Exhausted says that the search can learn no more.
	Exhausted bool

	property *oracles.Property
	subject  *oracles.Subject
	options  Options
	drafts   *rapid.Generator[oracles.Draft]
	repeats  map[string]int // how many failures each finding has explained, by its name
	outside  bool           // whether no case could be drawn within the subject's description
}

// NewSearch begins a search, or goes on with an earlier one if that is not nil.
func NewSearch(p *oracles.Property, s *oracles.Subject, options Options, earlier *Result) *Search {
	search := &Search{
		Result:   Result{ID: p.ID, Findings: []*Finding{}},
		property: p, subject: s, options: options, repeats: map[string]int{},
		drafts: p.Drafts(generators.Settings{Subject: s.Description}),
	}
	if earlier != nil {
		search.Result = *earlier
	}
	for _, f := range search.Findings {
		f.Name = path.Base(f.Path)
	}
	if search.Applies() {
		options.Ledger.join(search)
	}
	search.judge()
	return search
}

// Applies reports whether the subject has what the property needs.
func (s *Search) Applies() bool { return len(s.property.Lacks(s.subject)) == 0 }

// Drafts returns the generator of the search's cases.
func (s *Search) Drafts() *rapid.Generator[oracles.Draft] { return s.drafts }

// A cost is a share of the patience that one step of a search has with an
// implementation that keeps hanging or dying. It is counted, not timed, so that
// the step ends at the same case on every machine.
type cost int

const patience cost = 60

func costOf(o oracles.Outcome) cost {
	switch {
	case o.Kind == oracles.Timeout:
		return 30
	case o.Status == oracles.Inconclusive:
		return 6
	case o.Kind == oracles.Crash:
		return 3
	}
	return 0
}

// A trial is one checked case.
type trial struct {
	oracles.Outcome
	draft     oracles.Draft // nil for a saved case
	position  int           // in the stream
	given     *corpus.Case
	checked   *corpus.Case // that, or one that shows its failure more directly
	features  oracles.Features
	discarded int
	// nothingLeft, if set, says why no further draw is of use.
	nothingLeft string
}

// Replay checks those of the saved cases that the property takes. It comes before Generate.
func (s *Search) Replay(ctx context.Context, cases []*corpus.Case) {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *corpus.Case) bool { return !s.property.Takes(c) })
	s.step(ctx, len(cases), func(int) int { return roundSize }, func(i int) trial {
		return trial{Outcome: s.property.Replay(ctx, s.subject, cases[i]), checked: cases[i]}
	})
	s.Corpus = s.tally()
}

// Generate checks the next count cases of the seed's stream.
func (s *Search) Generate(ctx context.Context, count int) {
	first := s.Next
	s.Next += s.step(ctx, count, func(done int) int { return roundAt(first + done) }, func(i int) trial {
		return s.generate(ctx, s.options.Shard.position(first+i))
	})
	s.judge()
}

// Turn returns how many cases to ask of Generate, where searches take turns.
func (s *Search) Turn() int { return roundAt(s.Next) }

// Try checks one draft from Drafts.
func (s *Search) Try(ctx context.Context, draft oracles.Draft) {
	if c, decided := draft.Case(); decided {
		s.step(ctx, 1, roundAt, func(int) trial { return s.check(ctx, draft, c) })
	}
}

func (s *Search) check(ctx context.Context, draft oracles.Draft, c *corpus.Case) trial {
	o := s.property.Check(ctx, s.subject, c)
	return trial{Outcome: o, draft: draft, given: c, checked: cmp.Or(o.Shown, c), features: oracles.FeaturesOf(c)}
}

// draw returns one draft for a position of the stream.
func (s *Search) draw(position, attempt int) oracles.Draft {
	name := s.ID + "/" + strconv.Itoa(position) + "/" + strconv.Itoa(attempt)
	return s.drafts.Example(int(xxh3.HashStringSeed(name, s.options.Seed)))
}

func (s *Search) generate(ctx context.Context, position int) trial {
	const attempts, detours = 200, 30
	var spent cost
	avoided, undeclared := false, ""
	established := s.established()
	// Half of the cases go around what has been found, so that it hides nothing else.
	goesAround := xxh3.HashString(strconv.Itoa(position))%2 == 0
	for attempt := range attempts {
		draft := s.draw(position, attempt)
		c, decided := draft.Case()
		if !decided {
			continue
		}
		if slow, quick := s.foreseen(c, established); slow || quick && goesAround && attempt < detours {
			avoided = avoided || slow
			continue
		}
		t := s.check(ctx, draft, c)
		t.position, t.discarded = position, attempt
		if spent += costOf(t.Outcome); t.Status == oracles.Vacuous && spent > patience/6 {
			t.Status = oracles.Inconclusive
		}
		if t.IsUndeclared() {
			undeclared = t.Summary
		} else if t.Status != oracles.Vacuous {
			return t
		}
	}
	t := trial{discarded: attempts}
	switch {
	case avoided:
		t.nothingLeft = "stopped early, because every further case would repeat a crash or hang that is found"
	case undeclared != "" && s.Generated+s.Unsupported == 0 && position == s.options.Shard.position(s.Next):
		t.Status, t.nothingLeft = oracles.Unsupported, "its cases lie outside the implementation or the profile: "+undeclared
		return t
	case undeclared != "":
		t.Status = oracles.Vacuous
		return t
	}
	t.Status, t.Summary = oracles.Inconclusive, fmt.Sprintf("%d cases in a row did not meet the property's premise", attempts)
	return t
}

// overtime is how long past the deadline failures are still reduced.
const overtime = 15 * time.Second

func (s *Search) isLate(by time.Duration) bool {
	return !s.options.Deadline.IsZero() && time.Since(s.options.Deadline) > by
}

// step records up to count trials in order, and returns how many. round gives the size
// of a round from the number done.
func (s *Search) step(ctx context.Context, count int, round func(done int) int, run func(i int) trial) (done int) {
	if !s.Applies() {
		return 0
	}
	start := time.Now()
	defer func() {
		s.Seconds += time.Since(start).Seconds()
		s.judge()
	}()
	expired := func() bool { return ctx.Err() != nil || s.isLate(0) }
	for spent := cost(0); done < count && !expired(); {
		if spent >= patience {
			s.Reason = cmp.Or(s.Reason, "stopped early, because the implementation keeps crashing or hanging")
			break
		}
		first := done
		for _, t := range runRound(min(count-done, round(done)), s.options.Jobs, func(i int) (trial, roundControl) {
			if expired() {
				return trial{}, endBefore
			}
			t := run(first + i)
			if s.options.Progress != nil {
				s.options.Progress()
			}
			switch {
			case ctx.Err() != nil:
				return t, endBefore
			case costOf(t.Outcome) > 0, t.nothingLeft != "":
				return t, endAfter
			case t.Status != oracles.Failed:
				t.given, t.checked = nil, nil // a round holds on only to what it needs
			}
			return t, goOn
		}) {
			if s.Exhausted = t.nothingLeft != ""; s.Exhausted {
				s.Reason, s.outside = t.nothingLeft, t.Status == oracles.Unsupported
				return done
			}
			// A campaign that goes on meets this failure again, with time to reduce it.
			if t.Status == oracles.Failed && s.hasNewFinding() && expired() {
				return done
			}
			s.record(ctx, t)
			spent += costOf(t.Outcome)
			done++
		}
	}
	return done
}

func (s *Search) record(ctx context.Context, t trial) {
	s.Discarded += t.discarded
	switch t.Status {
	case oracles.Vacuous:
		s.Discarded++
		return
	case oracles.Unsupported:
		if t.IsUndeclared() {
			s.Undeclared++
		} else if s.Unsupported++; s.Cases+s.Inconclusive == 0 {
			s.Reason = t.Summary
		}
		return
	case oracles.Inconclusive:
		if s.Inconclusive++; s.Inconclusive == 1 {
			s.Reason = strings.TrimSpace(t.Summary + "\n" + t.Detail)
		}
		return
	}
	if s.Cases++; s.Cases == 1 && s.Inconclusive == 0 {
		s.Reason = ""
	}
	if t.draft != nil {
		s.Generated++
		s.addScores(t.Scores)
		s.count(t.features)
	}
	if t.Status == oracles.Failed {
		s.recordFailure(ctx, t)
	}
}

func (s *Search) judge() {
	switch {
	case !s.Applies():
		s.Verdict, s.Reason = Unsupported, fmt.Sprintf("the implementation lacks %q", s.property.Lacks(s.subject))
	case s.hasNewFinding():
		s.Verdict = Fail
	case s.Inconclusive > 0:
		s.Verdict = Inconclusive
	case s.outside || s.Undeclared > 0 && s.Cases+s.Unsupported == 0:
		s.Verdict, s.Reason = Unsupported, cmp.Or(s.Reason, "its saved cases lie outside the implementation or the profile")
	case s.Unsupported > 0 && (s.Cases == 0 || s.Next > 0 && s.Generated == 0):
		s.Verdict, s.Reason = Unsupported, cmp.Or(s.Reason, "the implementation declined every generated case")
	case s.Cases == 0 && len(s.Findings) == 0:
		s.Verdict = Inconclusive
	default:
		s.Verdict = Pass
		if s.property.Scored && s.options.MinPrecision > 0 {
			s.Verdict, s.Reason = judgePrecision(s.Scores[oracles.Precision], s.options.MinPrecision)
		}
		if len(s.Findings) > 0 {
			s.Verdict = Worse(s.Verdict, Known)
		}
	}
}

func (s *Search) hasNewFinding() bool {
	return slices.ContainsFunc(s.Findings, func(f *Finding) bool { return f.Known == "" })
}

func judgePrecision(score *Score, floor float64) (Verdict, string) {
	switch {
	case score == nil:
		return Inconclusive, "there is a floor on precision, but no case has measured it"
	case score.Value < floor:
		return Fail, fmt.Sprintf("precision is %.4f, below the floor of %g", score.Value, floor)
	}
	return Pass, ""
}

// Interrupt marks a search that was stopped short of its budget.
func (s *Search) Interrupt() {
	if s.Applies() && s.Verdict != Fail {
		s.Verdict, s.Reason = Inconclusive, cmp.Or(s.Reason, "interrupted")
	}
}
