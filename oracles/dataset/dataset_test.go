package dataset

import (
	"context"
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/oracles/internal/oracletest"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// mereExecutor executes graphs with the ops that it lists, and does nothing else.
type mereExecutor []string

func (e mereExecutor) Describe() spec.Description { return spec.Description{Ops: e} }

func (mereExecutor) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	return impl.Reference{}.Execute(ctx, run)
}

func TestPipelinesNeedDeclaredDatasetOps(t *testing.T) {
	for _, executor := range []mereExecutor{nil, {"AddV2", "If"}} {
		for _, p := range datasetProperties {
			if len(p.Lacks(property.NewSubject(executor, 0))) == 0 {
				t.Errorf("%s applies to an executor of %q", p.ID, executor)
			}
		}
	}
}

func TestPipelinesKeepToTheDeclaredOps(t *testing.T) {
	s := property.NewSubject(mereExecutor{"RangeDataset", "MapDataset", "FlatMapDataset", "ReduceDataset", "AddV2", "Identity"}, 0)
	for _, p := range pipelineProperties[1:] {
		if lacking := p.Lacks(s); len(lacking) > 0 {
			t.Fatalf("%s lacks %q", p.ID, lacking)
		}
		drafts := p.Drafts(generators.Settings{Subject: s.Description})
		for seed := range 100 {
			if c, ok := drafts.Example(seed).Case(); ok {
				if o := p.Check(t.Context(), s, c); o.Status != property.Passed {
					t.Fatalf("%s, seed %d: %s", p.ID, seed, o.Summary)
				}
			}
		}
	}
}

func TestDatasetsAgreeWithTensorFlow(t *testing.T) {
	s, wrapped := oracletest.StartTensorFlow(t), 0
	for _, p := range datasetProperties {
		if lacking := p.Lacks(s); len(lacking) > 0 {
			if lacking[0] != spec.ConstantOutputs {
				t.Errorf("%s lacks %q", p.ID, lacking)
			}
			continue
		}
		drafts, passed := p.Drafts(generators.Settings{}), 0
		for seed := range 150 {
			c, ok := drafts.Example(seed).Case()
			if !ok {
				continue
			}
			switch o := p.Check(t.Context(), s, c); {
			case o.Status == property.Passed:
				passed++
			case o.Status == property.Failed && c.Cause == passesInt64:
				wrapped++
			case o.Status != property.Vacuous:
				t.Errorf("%s, seed %d: %s", p.ID, seed, o.Summary)
			}
		}
		if passed < 75 {
			t.Errorf("%s: only %d cases pass", p.ID, passed)
		}
	}
	if wrapped == 0 {
		t.Error("no range has wrapped around")
	}
}
