package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// TensorFlow 2.19.1 refuses each of these, on import or when it makes the Const's kernel.
func TestWhatTensorFlowRefusesIsInvalid(t *testing.T) {
	type edit = func(g *pb.GraphDef)
	named := func(name string) edit { return func(g *pb.GraphDef) { g.Node[2].Name = name } }
	attr := func(node int, name string, value *pb.AttrValue) edit {
		return func(g *pb.GraphDef) { g.Node[node].Attr[name] = value }
	}
	versions := func(v *pb.VersionDef) edit { return func(g *pb.GraphDef) { g.Versions = v } }
	content := func(dtype spec.DType, bytes int) edit {
		value := &pb.TensorProto{Dtype: dtype, TensorShape: pb.NewShape(2), TensorContent: make([]byte, bytes)}
		return func(g *pb.GraphDef) {
			g.Node[1].Attr = pb.Attrs{"dtype": pb.TypeAttr(dtype), "value": pb.TensorAttr(value)}
		}
	}
	for i, test := range []struct {
		edit
		says string // empty if it is valid
	}{
		{named(".y>z"), ""},
		{named("_y"), `node "_y"`},
		{named("/y"), `node "/y"`},
		{named("y>"), `node "y>"`},
		{content(spec.Int32, 8), ""},
		{content(spec.Int32, 7), `node "c": 7 bytes`},
		{content(spec.Int32, 12), `node "c": 12 bytes`},
		{content(pb.DataType_DT_HALF, 4), ""},
		{content(pb.DataType_DT_HALF, 3), `node "c": 3 bytes`},
		{attr(1, "dtype", pb.TypeAttr(spec.Float32)), "its value is int32"},
		{attr(0, "shape", pb.ShapeAttr(pb.NewShape(-5))), "below -1"},
		{attr(0, "shape", pb.ShapeAttr(pb.NewShape(slices.Repeat([]int{1}, 300)...))), "300 dimensions"},
		{attr(2, "_class", pb.ListAttr(&pb.AttrValue_ListValue{S: [][]byte{[]byte("loc:@x")}})), ""},
		{attr(2, "_class", pb.ListAttr(&pb.AttrValue_ListValue{S: [][]byte{[]byte("loc:@gone")}})), `"gone"`},
		{attr(2, "_output_shapes", pb.ListAttr(&pb.AttrValue_ListValue{})), "shapes for 0"},
		{versions(&pb.VersionDef{Producer: -1}), "negative"},
		{versions(&pb.VersionDef{MinConsumer: consumerVersion + 1}), "min_consumer"},
		{versions(&pb.VersionDef{BadConsumers: []int32{consumerVersion}}), "bad_consumers"},
		{func(g *pb.GraphDef) { g.Node[2].Op, g.Versions = "BatchCholesky", &pb.VersionDef{Producer: 100} }, "was removed"},
	} {
		g := graphtext.Parse("x = Placeholder dtype=float32\nc = Const value=1\ny = Neg x T=float32")
		test.edit(g)
		want := Invalid
		if test.says == "" {
			want = Valid
		}
		if r := Graph(t.Context(), nil, g, Options{}); r.Verdict != want || !strings.Contains(r.Message, test.says) {
			t.Errorf("row %d gives %s: %s; want %s: %s", i, r.Verdict, r.Message, want, test.says)
		}
	}
}
