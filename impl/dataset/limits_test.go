package dataset_test

import (
	"errors"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/pb"
)

func TestLimitsHoldInsideAPipeline(t *testing.T) {
	length := function.Const("length", spec.Vector[int32](1<<14))
	functions := []*pb.FunctionDef{
		digits, upTo, define("Large x:int64 -> y:int64", length, node("y", "Fill", "", "length", "x")),
		// Each state holds the one before it, and a tensor too small to be noticed alone.
		define("Hoard s:variant x:int64 -> y:variant", length, node("large", "Fill", "", "length", "x"),
			node("one", "TensorDataset", "", "large"), node("y", "ConcatenateDataset", "", "s", "one")),
	}
	variant, keep := pb.TypesAttr(spec.Variant), function.Const("keep", spec.Scalar(false))
	for name, test := range map[string]struct {
		limit *limits.Limit
		most  int
		nodes []function.Node
	}{
		"stages":       {limits.CallDepth, 2, []function.Node{node("a", "TakeDataset", "", "r", "one"), node("b", "TakeDataset", "", "a", "n"), node("d", "TakeDataset", "", "b", "n")}},
		"a long batch": {limits.Elements, 100, []function.Node{keep, node("d", "BatchDatasetV2", "", "r", "n", "keep")}},
		"a wide batch": {limits.MemoryMiB, 16, []function.Node{keep, node("m", "MapDataset", "Large", "r"), node("d", "BatchDatasetV2", "", "m", "n", "keep")}},
		"iterators":    {limits.MemoryMiB, 16, []function.Node{node("d", "InterleaveDataset", "UpTo", "r", "n", "one")}},
		"a growing state": {limits.MemoryMiB, 16, []function.Node{
			number("count", 1000), node("some", "TakeDataset", "", "r", "count"),
			withAttr(withAttr(node("d", "ReduceDataset", "Hoard", "some", "r"), "Tstate", variant), "output_types", variant),
		}},
	} {
		f, before := prepare(append([]*pb.FunctionDef{reducing(test.nodes...)}, functions...)...), test.limit.Get()
		_ = test.limit.Set(test.most)
		runtime.GC() // what earlier runs left would hide this one's growth
		_, err := f.Call(*newStep(t.Context()), nil, numbers(2, math.MaxInt64, 1, math.MaxInt64)...)
		if _ = test.limit.Set(before); !errors.Is(err, spec.ErrLimit) || !strings.Contains(err.Error(), "--"+test.limit.Name) {
			t.Errorf("%s: got %v, want the limit %s", name, err, test.limit.Name)
		}
	}
}

func TestSlicesAreMadeAsTheyAreRead(t *testing.T) {
	f := prepare(define("F x:int64 -> y:int64", number("one", 1), node("rows", "TensorSliceDataset", "", "x"),
		node("d", "TakeDataset", "", "rows", "one"), node("y", "ReduceDataset", "Digits", "d", "one")), digits)
	rows := make([]int64, 1<<20)
	rows[0] = 7
	var before, after runtime.MemStats
	x := spec.NewTensor([]int{len(rows)}, rows)
	runtime.ReadMemStats(&before)
	got, err := f.Call(*newStep(t.Context()), nil, x)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || got[0] != spec.Scalar[int64](17) || allocated > 1<<20 {
		t.Errorf("got %v, %v in %d bytes; want 17 in few", got, err, allocated)
	}
}
