package check

import (
	"slices"
	"testing"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestAHugeRankIsCutDown(t *testing.T) {
	in := inputs{spent: mostInAll}
	value := in.value("x", spec.Float32, pb.NewShape(slices.Repeat([]int{2}, 1000)...), false)
	if rank := len(value.Shape()); rank != mostDimensions {
		t.Errorf("the value has rank %d", rank)
	}
}
