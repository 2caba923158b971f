package model

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The branch that is never taken adds a vector of two to x.
const untakenSum = `
	node {name: "x" op: "Placeholder" attr {key: "dtype" value {type: DT_FLOAT}}}
	node {name: "never" op: "Const" attr {key: "dtype" value {type: DT_BOOL}}
		attr {key: "value" value {tensor {dtype: DT_BOOL tensor_shape {} bool_val: false}}}}
	node {name: "y" op: "If" input: ["never", "x"] attr {key: "Tcond" value {type: DT_BOOL}}
		attr {key: "Tin" value {list {type: DT_FLOAT}}} attr {key: "Tout" value {list {type: DT_FLOAT}}}
		attr {key: "then_branch" value {func {name: "sum"}}} attr {key: "else_branch" value {func {name: "same"}}}}
	library {
		function {
			signature {name: "sum" input_arg {name: "x" type: DT_FLOAT} output_arg {name: "y" type: DT_FLOAT}}
			node_def {name: "two" op: "Const" attr {key: "dtype" value {type: DT_FLOAT}}
				attr {key: "value" value {tensor {dtype: DT_FLOAT tensor_shape {dim {size: 2}} float_val: [1, 2]}}}}
			node_def {name: "add" op: "AddV2" input: ["x", "two:output:0"] attr {key: "T" value {type: DT_FLOAT}}}
			ret {key: "y" value: "add:z:0"}
		}
		function {
			signature {name: "same" input_arg {name: "x" type: DT_FLOAT} output_arg {name: "y" type: DT_FLOAT}}
			ret {key: "y" value: "x"}
		}
	}`

func TestABranchThatIsNotTakenMustFitToo(t *testing.T) {
	def := &pb.GraphDef{}
	if err := prototext.Unmarshal([]byte(untakenSum), def); err != nil {
		t.Fatal(err)
	}
	g, err := NewGraph(def)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		x    spec.Tensor
		fits bool
	}{
		{spec.Vector[float32](1, 2), true},
		{spec.NewTensor([]int{2, 2}, []float32{1, 2, 3, 4}), true},
		{spec.Vector[float32](1, 2, 3), false}, // the sum fails
		{spec.Scalar[float32](1), false},       // the branches differ
	} {
		if fits := g.FitsEveryWay(map[string]spec.Tensor{"x:0": test.x}, 100); fits != test.fits {
			t.Errorf("%v fits: %v", test.x, fits)
		}
	}
}
