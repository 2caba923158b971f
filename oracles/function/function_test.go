package function_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
)

// Each of these was also seen through TensorFlow's own API. Any other finding is
// a false alarm until that has been done for it too.
var tensorFlowFunctionFaults = map[string][]string{
	"function.equality-is-equivalence": {"equality is no equivalence"}, // of a repeated node, or declaration of an attr
	"function.equality-sees-every-field": {
		"functions are called equal: the field arg_attr",
		"functions are called equal: the field node_def.experimental_type",
		"functions are called equal: the field resource_arg_unique_id",
	},
	"function.hash-follows-equality": {"hashes differ: whether an input ends in :0"},
	"function.canonical-key-distinguishes": {
		"keys collide: the boundaries within a string tensor",
		"keys collide: the elements of a list of strings",
		"keys collide: the elements of a numeric tensor",
		"keys collide: the elements of a string tensor",
		"keys collide: where an option ends and an attr begins",
	},
	"function.instantiation-specialises": {"a result with a wrong source"},
	"function.instantiation-refuses-malformed": {
		"a wrong value: a huge list length",
		"crashes: a negative list length",
	},
	// The function that is not found is reported in two wordings.
	"function.call-runs-as-specialised": {
		"fails: Connecting to invalid output _ of source node _ which has _ outputs",
		"fails: Failed to find definition for function",
		"fails: Function minus is not defined",
	},
	"function.calls-keep-attrs-apart": {"a wrong value: polymorphic-function"},
	"library.add-is-atomic":           {"is refused but changes the library: ADD_FUNCTION"},
}

func TestGeneratorsFindTensorFlowsFunctionFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("one of the faults ends the adapter, which is slow to restart")
	}
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close() //nolint:errcheck // it never fails
	properties, err := oracles.Select("function.*", "callframe.*", "library.*")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range properties {
		search := runner.NewSearch(p, property.NewSubject(host, 0), runner.Options{Seed: runner.DefaultSeed, Jobs: 2}, nil)
		search.Generate(t.Context(), runner.DefaultCases)
		var groups []string
		for _, f := range search.Findings {
			cause := f.Causes[0]
			groups = append(groups, strings.TrimSuffix(string(cause.Symptom)+": "+cause.Site, ": "))
		}
		if slices.Sort(groups); !slices.Equal(groups, tensorFlowFunctionFaults[p.ID]) {
			t.Errorf("%s finds %q, want %q", p.ID, groups, tensorFlowFunctionFaults[p.ID])
		}
		if isRemoved := p.ID == "library.removes-gradients"; (search.Generated == runner.DefaultCases) == isRemoved {
			t.Errorf("%s checks %d cases: %s", p.ID, search.Generated, search.Reason)
		}
	}
}
