package property

import (
	"testing"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles/internal/answers"
)

func TestNoReducedGraphReadsANextIterationButThroughAMerge(t *testing.T) {
	flows, offered := program.Flows(generators.Settings{}), 0
	p := &Property{FromRun: answers.GraphCase}
	for seed := 0; seed < 200 && offered < 20; seed++ {
		if run := flows.Example(seed).Run(); len(run.Graph.Node) <= 30 {
			for g := range (program.Graph{Run: run}).Smaller() {
				if subgraph.HasStrayBackEdge(g.Graph) {
					offered++
					if _, isTaken := p.DraftOf(g.Run).Case(); isTaken {
						t.Fatalf("seed %d gives %v", seed, g.Graph)
					}
				}
			}
		}
	}
	if offered == 0 {
		t.Error("no edit gave such a graph")
	}
}
