package check

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// layerGraph applies an op to an input of this shape, and to constants.
func layerGraph(op string, attrs pb.Attrs, shape []int, constants ...spec.Tensor) *pb.GraphDef {
	input := pb.Attrs{"dtype": pb.TypeAttr(spec.Float32), "shape": pb.ShapeAttr(pb.NewShape(shape...))}
	g := &pb.GraphDef{Node: []*pb.NodeDef{{Name: "x", Op: "Placeholder", Attr: input}}}
	y, dtypes := &pb.NodeDef{Name: "y", Op: op, Input: []string{"x"}}, []spec.DType{spec.Float32}
	for i, value := range constants {
		n := &pb.NodeDef{Name: "c" + string(rune('0'+i)), Op: "Const", Attr: pb.Attrs{}}
		setValue(n, value)
		g.Node, y.Input, dtypes = append(g.Node, n), append(y.Input, n.Name), append(dtypes, value.DType())
	}
	y.Attr = ops.Lookup(op).ImpliedAttrs(dtypes)
	maps.Copy(y.Attr, attrs)
	g.Node = append(g.Node, y)
	return g
}

func TestLayersRaiseNoFalseAlarmOnTensorFlow(t *testing.T) {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close() //nolint:errcheck // it never fails
	image, channel := []int{2, 4, 4, 2}, spec.Vector[float32](0.3, 1.7)
	statistics := slices.Repeat([]spec.Tensor{channel}, 4)
	smoothed := spec.NewTensor([]int{16, 1000}, slices.Repeat([]float32{0.001}, 16_000))
	masked := layerGraph("Minimum", nil, image, spec.Scalar(float32(math.Inf(-1))))
	window := pb.ListAttr(&pb.AttrValue_ListValue{I: []int64{1, 2, 2, 1}})
	masked.Node = append(masked.Node, &pb.NodeDef{Name: "pool", Op: "MaxPool", Input: []string{"y"},
		Attr: pb.Attrs{"ksize": window, "strides": window, "padding": pb.StringAttr("SAME")}})
	inference, unsorted := pb.Attrs{"is_training": pb.BoolAttr(false)}, pb.Attrs{"sorted": pb.BoolAttr(false)}
	for name, c := range map[string]struct {
		graph *pb.GraphDef
		want  runner.Verdict
	}{
		"training":     {layerGraph("FusedBatchNormV3", nil, image, statistics...), runner.Pass},
		"inference":    {layerGraph("FusedBatchNormV3", inference, image, statistics...), runner.Pass},
		"many classes": {layerGraph("SoftmaxCrossEntropyWithLogits", nil, smoothed.Shape(), smoothed), runner.Pass},
		"unsorted":     {layerGraph("TopKV2", unsorted, []int{2, 10}, spec.Scalar[int32](4)), Partial},
		"masked":       {masked, Partial},
	} {
		if got := checked(t, host, c.graph); got.Verdict != c.want {
			t.Errorf("%s: got %s, want %s: %s", name, got.Verdict, c.want, got.Message)
		}
	}
}
