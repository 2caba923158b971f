package dataset

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/generators"
	datasetgen "github.com/tfconform/conform/internal/families/dataset"
)

func allOps() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(makers)), maps.Keys(consumers))))
}

func TestEveryOpIsGenerated(t *testing.T) {
	pipelines, drawn := datasetgen.Pipelines(generators.Settings{}), map[string]bool{}
	for seed := range 300 {
		for _, n := range pipelines.Example(seed).Run(datasetgen.Reading{Reads: 1}).Graph.Node {
			drawn[n.Op] = true
		}
	}
	for _, op := range allOps() {
		if !drawn[op] {
			t.Errorf("no pipeline has %s", op)
		}
	}
}

func TestTheManualListsTheOps(t *testing.T) {
	content, err := os.ReadFile("../../docs/datasets.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(content), "| Kind | Ops |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	listed := regexp.MustCompile(`\w*(Dataset|Iterator)\w*`).FindAllString(table, -1)
	if slices.Sort(listed); !slices.Equal(listed, allOps()) {
		t.Errorf("docs/datasets.md lists\n%v, want\n%v", listed, allOps())
	}
}
