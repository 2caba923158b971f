package runner

// Ways in which one fault could hide another.

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// misfolding also spoils a float of any run without feeds, which is what reducing gives.
type misfolding struct{ misreading }

func (m misfolding) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	got, err := m.misreading.Execute(ctx, run)
	if len(run.Feeds) == 0 && len(got) > 0 && got[0].IsScalar() && got[0].DType() == spec.Float32 {
		got[0] = spec.Scalar(float32(777))
	}
	return got, err
}

func TestAFaultThatReductionsSlideIntoHidesNoOther(t *testing.T) {
	faulty := misfolding{misreading{"Maximum": "Minimum"}}
	mustShowBoth := func(s *Search) *Finding {
		t.Helper()
		patterns := wrongValues(s)
		at := slices.IndexFunc(s.Findings, func(f *Finding) bool { return slices.Equal(f.Features, []string{"no-feeds"}) })
		if at < 0 || len(patterns) != 2 || !slices.Contains(slices.Concat(patterns...), "Maximum") {
			t.Fatalf("found %q", patterns)
		}
		return s.Findings[at]
	}
	first, _ := searched(t, faulty, 2, nil, matchesModel)
	folded := mustShowBoth(first[0])
	again, _ := searched(t, faulty, 2, []KnownFault{{matchesModel, "old", folded.Kind, folded.Case, 0}}, matchesModel)
	mustShowBoth(again[0])
}

func TestManyKnownFaultsExcuseNoOther(t *testing.T) {
	search := NewSearch(matchesModel, oracles.NewSubject(misreading{"Abs": "Neg"}, 0), Options{Seed: 1}, nil)
	for i := range mostFindings {
		search.Findings = append(search.Findings, &Finding{Known: "old", Group: Group{Signature: fmt.Sprint(i)}})
	}
	if search.Generate(t.Context(), 200); search.Verdict != Fail {
		t.Errorf("got %s: %s", search.Verdict, search.Reason)
	}
}

// hanging never answers.
type hanging struct{}

func (hanging) Execute(ctx context.Context, _ spec.Run) ([]spec.Tensor, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func TestKnownHangsDoNotCutTheCorpusShort(t *testing.T) {
	at := slices.IndexFunc(corpus.BuiltIn(), func(c *corpus.Case) bool { return matchesModel.Takes(c) && c.Want != nil })
	saved := slices.Repeat(corpus.BuiltIn()[at:at+1], 4)
	subject := oracles.NewSubject(hanging{}, time.Millisecond)
	ledger := NewLedger(t.Context(), subject, []*oracles.Property{matchesModel}, Accepted{Faults: []KnownFault{{matchesModel, "old", oracles.Timeout, saved[0], 0}}}, 1)
	search := NewSearch(matchesModel, subject, Options{Ledger: ledger}, nil)
	if search.Run(t.Context(), saved, 0); search.Verdict != Known || search.Cases != len(saved) {
		t.Errorf("got %s after %d cases: %s", search.Verdict, search.Cases, search.Reason)
	}
}

func TestASavedCaseIsGroupedOnlyWithAFindingThatExplainsIt(t *testing.T) {
	for want, features := range map[int][]string{1: {"Abs", "no-feeds"}, 2: {"if", "Abs"}} {
		findings := func() []*Finding {
			return []*Finding{{Source: FromCorpus, Group: Group{Features: []string{"Abs"}}}, {Source: FromGenerator, Group: Group{Features: features}}}
		}
		search := &Search{property: matchesModel}
		for _, f := range findings() {
			search.add(f)
		}
		if merged := regroup(matchesModel.ID, findings()); len(search.Findings) != want || len(merged) != want {
			t.Errorf("beside %q, a search has %d findings and a merge %d, want %d", features, len(search.Findings), len(merged), want)
		}
	}
}

// brittle dies on Abs and Neg, and misreads ops besides.
type brittle struct{ misreading }

func (b brittle) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	_, _ = unfed{}.Execute(ctx, run) // only for its panic
	return b.misreading.Execute(ctx, run)
}

func TestAcceptedCrashesDoNotCutAFailingSearchShort(t *testing.T) {
	first, _ := searched(t, brittle{}, 1, nil, matchesModel)
	var known []KnownFault
	for _, crash := range first[0].Findings {
		known = append(known, KnownFault{matchesModel, "old", crash.Kind, crash.Case, 0})
	}
	again, _ := searched(t, brittle{misreading{"Mul": "AddV2"}}, 1, known, matchesModel)
	if s := again[0]; s.Verdict != Fail || s.Next != 1500 || s.Excused <= int(patience/3) {
		t.Errorf("%s after %d cases, %d of them excused: %s", s.Verdict, s.Next, s.Excused, s.Reason)
	}
}
