package funcruntime_test

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/funcruntime"
	"github.com/tfconform/conform/oracles/internal/runtimemodel"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

func TestACallWithTwoReasonsToFailGivesOneOfThem(t *testing.T) {
	drafts, met := oracles.Lookup("runtime.handles-are-shared").Drafts(generators.Settings{}), 0
	for seed := range 500 {
		c, _ := drafts.Example(seed).Case()
		script, want := corpus.MessagesOf[*protocol.RuntimeScript](c)[0], corpus.MessagesOf[*protocol.RuntimeTrace](c)[0]
		at := slices.IndexFunc(want.GetResults(), func(r *protocol.RuntimeResult) bool { return len(funcruntime.AllowedCodes(r.Code)) > 1 })
		if at < 0 {
			continue
		}
		met++
		got, err := impl.Reference{}.PlayRuntime(t.Context(), script)
		if err != nil || runtimemodel.Compare(script, got, want) != nil {
			t.Fatalf("seed %d: the reference fails: %v", seed, err)
		}
		got.Results[at].Code = spec.Unknown.String()
		if runtimemodel.Compare(script, got, want) == nil {
			t.Errorf("seed %d: UNKNOWN passes for %s", seed, want.Results[at].Code)
		}
	}
	if met == 0 {
		t.Error("no call has two reasons to fail")
	}
}

// Programs that a trace cannot answer are left out, which must not starve the overlays.
func TestOverlaysAreOftenPrograms(t *testing.T) {
	drafts, met := oracles.Lookup("runtime.overlay-replaces-library").Drafts(generators.Settings{}), 0
	for seed := range 200 {
		c, ok := drafts.Example(seed).Case()
		if !ok {
			continue
		}
		overlays := corpus.MessagesOf[*protocol.RuntimeScript](c)[0].Overlays
		if len(overlays) > 0 && subgraph.FindFunction(overlays[0], "Main") != nil {
			met++
		}
	}
	if met < 20 {
		t.Errorf("%d of 200 scripts have a program as an overlay", met)
	}
}
