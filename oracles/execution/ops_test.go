package execution_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

func searchOps(t *testing.T, implementation any, cases int, inspect func(*testing.T, *runner.Search)) {
	t.Helper()
	properties, err := oracles.Select("execution.arithmetic", "execution.containers")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range properties {
		t.Run(p.ID, func(t *testing.T) {
			search := runner.NewSearch(p, property.NewSubject(implementation, 0), runner.Options{Seed: runner.DefaultSeed, Jobs: 1}, nil)
			if search.Generate(t.Context(), cases); search.Cases != cases {
				t.Errorf("%d of %d cases were checked: %s", search.Cases, cases, search.Reason)
			}
			inspect(t, search)
		})
	}
}

// tensorFlowOpFaults has a part of the site of each fault in docs/ops.md, all of which
// TensorFlow's Python API shows too.
var tensorFlowOpFaults = []string{
	"Round",
	"Expected dimension in the range", // ArgMax
	"tensor_shape.cc",                 // Transpose
	"Unexpected error in binary operator",
	"there is only one output", // SplitV
	"ResourceScatter",
	"ResourceGather",
	"TensorListGather",
	"AvgPoolGrad",
	"tensor.cc", // ReadVariableOp
	"items skipped by TensorListScatterIntoExistingList",
}

func TestOpsAgreeWithTensorFlow(t *testing.T) {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	// ArgMax reads stale memory, which a fresh process need not have. Without restarts
	// every failure is a finding, and so must be one of those listed.
	withoutRestarts := struct {
		spec.Executor
		spec.Describer
	}{host, host}
	searchOps(t, withoutRestarts, 2*runner.DefaultCases, func(t *testing.T, search *runner.Search) {
		for _, f := range search.Findings {
			isAtSite := func(part string) bool { return strings.Contains(f.Causes[0].Site, part) }
			if !slices.ContainsFunc(tensorFlowOpFaults, isAtSite) {
				t.Errorf("%q: %s", f.Causes, f.Summary)
			}
		}
	})
}

// A narrowReference fails a run that uses what it has not declared.
type narrowReference struct {
	impl.Reference
	declared spec.Description
}

func (r narrowReference) Describe() spec.Description { return r.declared }

func (r narrowReference) Execute(ctx context.Context, run spec.Run) ([]spec.Tensor, error) {
	for _, n := range run.Graph.Node {
		for name, value := range n.Attr {
			if dtype := value.GetType(); dtype != 0 && !r.declared.TakesDType(dtype) {
				return nil, fmt.Errorf("attr %s of %s is %v", name, n.Op, dtype)
			}
		}
	}
	return r.Reference.Execute(ctx, run)
}

func TestOpScriptsKeepToWhatIsDeclared(t *testing.T) {
	narrow := narrowReference{declared: spec.Description{
		Ops:    []string{"AddN", "Cast", "GatherV2", "Shape", "Less", "TensorListReserve", "TensorListSetItem", "TensorListStack"},
		DTypes: []spec.DType{spec.Float32, spec.Int32},
	}}
	searchOps(t, narrow, 500, func(t *testing.T, search *runner.Search) {
		for _, f := range search.Findings {
			t.Error(f.Summary)
		}
	})
}

// Calls that fail are dropped from a script, which must not starve any op.
func TestEveryContainerOpSucceedsInSomeCase(t *testing.T) {
	properties, err := oracles.Select("execution.containers")
	if err != nil {
		t.Fatal(err)
	}
	scripts, drafts := op.Containers(generators.Settings{}), properties[0].Drafts(generators.Settings{})
	succeeded := map[string]int{}
	for seed := range runner.DefaultCases {
		for _, call := range scripts.Example(seed).Calls {
			succeeded[call.Op] += 0
		}
		if c, ok := drafts.Example(seed).Case(); ok && c.Error == spec.OK {
			for _, n := range c.Graph.Node {
				succeeded[n.Op]++
			}
		}
	}
	for op, count := range succeeded {
		if count < 10 {
			t.Errorf("%s succeeds only %d times", op, count)
		}
	}
}
