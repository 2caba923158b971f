package program

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/pb"
)

// A second mistake would let an implementation that overlooks the first give the right code.
func TestOnlyOneMistakeRepeatsAName(t *testing.T) {
	programs := WithSeed(Plain)(steering.Settings{})
	for seed := range 400 {
		run, what, _ := programs.Example(seed).MalformedRun()
		names := slices.Compact(slices.Sorted(slices.Values(lists.Map(run.Graph.Node, (*pb.NodeDef).GetName))))
		if repeats := len(names) < len(run.Graph.Node); what != "" && repeats != (what == "two nodes of one name") {
			t.Errorf("seed %d: a run with %s has %d names for %d nodes", seed, what, len(names), len(run.Graph.Node))
		}
	}
}
