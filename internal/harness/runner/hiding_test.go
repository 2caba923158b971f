package runner

// Ways in which one fault could hide another.

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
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
	mustShowBoth := func(s *Search) *triage.Finding {
		t.Helper()
		if sites := sitesOf(s); !slices.Equal(sites, []string{"Maximum", "constants"}) {
			t.Fatalf("found %q", sites)
		}
		at := slices.IndexFunc(s.Findings, func(f *triage.Finding) bool { return f.Causes[0].Site == "constants" })
		return s.Findings[at]
	}
	first, _ := searched(t, faulty, 2, nil, matchesModel)
	folded := mustShowBoth(first[0])
	again, _ := searched(t, faulty, 2, []KnownFault{{Property: matchesModel, Reason: "old", Kind: folded.Kind, Case: folded.Case}}, matchesModel)
	mustShowBoth(again[0])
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
	subject := property.NewSubject(hanging{}, time.Millisecond)
	ledger := NewLedger(t.Context(), subject, []*property.Property{matchesModel}, Accepted{Faults: []KnownFault{{Property: matchesModel, Reason: "old", Kind: fail.Timeout, Case: saved[0]}}}, 1)
	search := NewSearch(matchesModel, subject, Options{Ledger: ledger}, nil)
	if search.Run(t.Context(), saved, 0); search.Verdict != Known || search.Cases != len(saved) {
		t.Errorf("got %s after %d cases: %s", search.Verdict, search.Cases, search.Reason)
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
		known = append(known, KnownFault{Property: matchesModel, Reason: "old", Kind: crash.Kind, Case: crash.Case})
	}
	again, _ := searched(t, brittle{misreading{"Mul": "AddV2"}}, 1, known, matchesModel)
	if s := again[0]; s.Verdict != Fail || s.Next != 1500 || s.Excused <= int(triage.Patience/3) {
		t.Errorf("%s after %d cases, %d of them excused: %s", s.Verdict, s.Next, s.Excused, s.Reason)
	}
}
