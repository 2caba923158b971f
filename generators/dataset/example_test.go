package dataset_test

import (
	"fmt"

	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/generators/dataset"
	"github.com/tfconform/conform/spec"
)

// Pipelines keep to the dataset ops that an implementation declares.
func ExampleSources() {
	mine := spec.Description{Ops: []string{"RangeDataset", "ReduceDataset"}}
	c := dataset.Sources(generators.Settings{Subject: mine}).Example(1)
	fmt.Println(c.Pipeline[0].Op, c.Sink.Op)
	// Output: RangeDataset ReduceDataset
}
