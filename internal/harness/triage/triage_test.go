package triage_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A fault changes a node before the reference runs it, or fails the run.
type fault func(n *pb.NodeDef, isInFunction bool) error

type faulty []fault

func (faults faulty) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	run.Graph = proto.CloneOf(run.Graph)
	for _, scope := range subgraph.Scopes(run.Graph) {
		for _, n := range scope.Nodes {
			for _, f := range faults {
				if err := f(n, scope.Function != nil); err != nil {
					return nil, err
				}
			}
		}
	}
	return impl.Reference{}.Execute(ctx, run)
}

func misreads(op, as string) fault {
	return func(n *pb.NodeDef, _ bool) error {
		if n.Op == op {
			n.Op = as
		}
		return nil
	}
}

func inFunctions(f fault) fault {
	return func(n *pb.NodeDef, isInFunction bool) error {
		if !isInFunction {
			return nil
		}
		return f(n, true)
	}
}

func swapsBranches(n *pb.NodeDef, _ bool) error {
	if n.Attr["then_branch"] != nil {
		n.Attr["then_branch"], n.Attr["else_branch"] = n.Attr["else_branch"], n.Attr["then_branch"]
	}
	return nil
}

func refusesTiles(n *pb.NodeDef, _ bool) error {
	if n.Op == "Tile" {
		return spec.AtNode(n.Name, errors.New("there is no kernel for it"))
	}
	return nil
}

func diesOnSigns(n *pb.NodeDef, _ bool) error {
	if n.Op == "Sign" {
		return spec.ErrCrash
	}
	return nil
}

// drifting makes each float32 a little too large.
type drifting struct{}

func (drifting) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	got, err := impl.Reference{}.Execute(ctx, run)
	for i, t := range got {
		if values, ok := t.Elements().([]float32); ok && !t.IsDead() {
			values = slices.Clone(values)
			for k, v := range values {
				values[k] = v + float32(math.Abs(float64(v)))/1000
			}
			got[i] = spec.NewTensor(t.Shape(), values)
		}
	}
	return got, err
}

// findingsOf returns the findings of the properties of execution, each once.
func findingsOf(t *testing.T, implementation any, seed uint64) (findings []*triage.Finding) {
	t.Helper()
	subject := property.NewSubject(implementation, 300*time.Millisecond) // some loops no longer end
	properties, err := oracles.Select("execution.arithmetic", "execution.matches-model", "execution.ignores-*")
	if err != nil {
		t.Fatal(err)
	}
	ledger := runner.NewLedger(t.Context(), subject, properties, runner.Accepted{}, 2)
	for _, p := range properties {
		search := runner.NewSearch(p, subject, runner.Options{Seed: seed, Jobs: 2, Ledger: ledger}, nil)
		if search.Run(t.Context(), []*corpus.Case{}, 600); search.Unexplained > 0 {
			t.Errorf("%s: %s", p.ID, search.Reason)
		}
		for _, f := range search.Findings {
			if !slices.ContainsFunc(findings, func(old *triage.Finding) bool { return old.Name == f.Name }) {
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func TestEachFaultIsOneSmallFindingAtItsSite(t *testing.T) {
	for name, test := range map[string]struct {
		implementation any
		sites          []string
	}{
		"an op":               {faulty{misreads("Mul", "AddV2")}, []string{"Mul"}},
		"an op in a function": {faulty{inFunctions(misreads("Neg", "Abs"))}, []string{"Neg"}},
		"a construct":         {faulty{swapsBranches}, []string{"if"}},
		"a dtype":             {drifting{}, []string{""}},
		"an op and the construct around it": {
			faulty{inFunctions(misreads("Neg", "Abs")), swapsBranches}, []string{"Neg", "if"},
		},
		"five at once": {
			faulty{misreads("Mul", "AddV2"), misreads("Maximum", "Minimum"), swapsBranches, refusesTiles, diesOnSigns},
			[]string{"Maximum", "Mul", "Sign", "if", "there is no kernel for it"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(2) {
				var sites []string
				for _, f := range findingsOf(t, test.implementation, seed) {
					sites = append(sites, f.Causes[0].Site)
					if f.Nodes > 6 {
						t.Errorf("seed %d: %s has %d nodes", seed, f.Title, f.Nodes)
					}
				}
				if slices.Sort(sites); !slices.Equal(sites, test.sites) {
					t.Errorf("seed %d: the sites are %q, want %q", seed, sites, test.sites)
				}
			}
		})
	}
}
