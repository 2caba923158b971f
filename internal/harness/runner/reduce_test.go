package runner

import (
	"context"
	"slices"
	"testing"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/retry"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// shaky dies on Abs and, if it is misleading, on every request that gets only one attempt.
type shaky struct {
	isMisleading bool
	confirmed    int // deaths
}

func hasAbs(g *pb.GraphDef) bool {
	return slices.ContainsFunc(g.Node, func(n *pb.NodeDef) bool { return n.Op == "Abs" })
}

func (s *shaky) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	if !hasAbs(run.Graph) && (!s.isMisleading || !retry.IsWaived(ctx)) {
		return impl.Reference{}.Execute(ctx, run)
	}
	if !retry.IsWaived(ctx) {
		s.confirmed++
	}
	return nil, spec.ErrCrash
}

func TestOnlyTheEndOfAReductionIsConfirmedUnlessThatFails(t *testing.T) {
	for _, subject := range []*shaky{{}, {isMisleading: true}} {
		search := NewSearch(matchesModel, property.NewSubject(subject, 0), Options{Seed: 1}, nil)
		for len(search.Findings) == 0 {
			search.Generate(t.Context(), 1)
		}
		if f := search.Findings[0]; !hasAbs(f.Case.Graph) || f.Nodes > 3 || (subject.confirmed > 2) != subject.isMisleading {
			t.Errorf("%+v: the finding is %s", subject, f.Show())
		}
	}
}

func TestMergingSumsTheRepeatsOfDistinctStreams(t *testing.T) {
	result := func(seed uint64, repeats int) *Result {
		f := &triage.Finding{Source: triage.FromGenerator, Path: "findings/a", Repeats: repeats, Causes: []triage.Cause{{Site: "Abs"}}}
		return &Result{ID: matchesModel.ID, Verdict: Fail, Streams: []Stream{{Seed: seed}}, Findings: []*triage.Finding{f}}
	}
	merged, _ := Merge([]*Result{result(1, 3), result(2, 4), result(2, 4)})
	if ShareFindings([]*Result{merged}); len(merged.Findings) != 1 || merged.Findings[0].Repeats != 7 {
		t.Errorf("got %d findings, the first with %d repeats", len(merged.Findings), merged.Findings[0].Repeats)
	}
}

func TestAnInterruptedRepeatKeepsItsKnownFaultFromPassing(t *testing.T) {
	whole := &Result{ID: matchesModel.ID, Verdict: Pass, Next: 100, Streams: []Stream{{}}}
	whole.countCases(Counts{Passed: 100}, nil)
	cut := &Result{ID: matchesModel.ID, Verdict: Inconclusive, Next: 10, Streams: []Stream{{}}, Findings: []*triage.Finding{{Known: "old", Path: "findings/a"}}}
	if merged, _ := Merge([]*Result{whole, cut}); merged.Verdict != Known || len(merged.Findings) != 1 {
		t.Errorf("got %s with %d findings", merged.Verdict, len(merged.Findings))
	}
}
