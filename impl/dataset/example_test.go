package dataset_test

import (
	"context"
	"fmt"
	"log"

	"github.com/tfconform/conform/impl/dataset"
	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func must[V any](v V, err error) V {
	if err != nil {
		log.Panic(err)
	}
	return v
}

func ExampleMakeIteratorFromInputElement() {
	// The element is where a range starts; its stop and its step are captured.
	def := must(function.Create(function.Definition{
		Name: "From", Args: []string{"start: int64", "stop: int64", "step: int64"}, Results: []string{"numbers: variant"},
		Nodes: []function.Node{{Outputs: []string{"range"}, Op: "RangeDataset", Inputs: []string{"start", "stop", "step"}, Attrs: pb.Attrs{
			"output_types":  pb.TypesAttr(spec.Int64),
			"output_shapes": pb.ListAttr(&pb.AttrValue_ListValue{Shape: []*pb.TensorShapeProto{pb.NewShape()}}),
		}}},
		Returns: map[string]string{"numbers": "range:handle:0"},
	}))
	library := must(function.NewLibrary(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{def}}))
	prepared := must(executor.PrepareFunction(library, &pb.NameAttrList{Name: "From"}, nil))
	f := must(prepared.ForDatasets()).Capture(spec.Scalar[int64](9), spec.Scalar[int64](3))

	step := &kernels.Step{Context: context.Background(), Device: &kernels.Resources{}}
	iterator := must(dataset.MakeIteratorFromInputElement(step, []spec.Tensor{spec.Scalar[int64](4)}, 2, f, "Mine"))
	fmt.Println(iterator.Prefix())
	for range 3 {
		fmt.Println(iterator.Next(step))
	}
	// Output:
	// Mine[2]::Range
	// [int64 4] <nil>
	// [int64 7] <nil>
	// [] EOF
}

func ExampleMoveVector() {
	fmt.Println(dataset.MoveVector([]int{1, 0, 1}))
	// Output: [false true true]
}
