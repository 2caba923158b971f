package funcruntime_test

import (
	"context"
	"fmt"
	"log"
	"sync/atomic"

	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func squareLibrary() *function.Library {
	square := must(function.Define(function.Definition{
		Name: "Squared", Args: []string{"x: T"}, Results: []string{"y: T"}, Attrs: []string{"T: {float, int32}"},
		Nodes: []function.Node{{Outputs: []string{"y"}, Op: "Mul", Inputs: []string{"x", "x"}, Attrs: pb.Attrs{"T": function.Attr("$T")}}},
	}))
	return must(function.NewLibrary(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{square}}))
}

var squareOfInt32 = &pb.NameAttrList{Name: "Squared", Attr: pb.Attrs{"T": pb.TypeAttr(spec.Int32)}}

func Example() {
	ctx := context.Background()
	r := must(funcruntime.NewProcess(funcruntime.Config{Library: squareLibrary()})).Runtime(funcruntime.DefaultDevice)
	h := must(r.Instantiate(ctx, squareOfInt32, funcruntime.InstantiateOptions{}))

	finished := make(chan struct{})
	r.Run(ctx, h, []spec.Tensor{spec.Vector[int32](3, 4)}, funcruntime.RunOptions{}, func(results []spec.Tensor, err error) {
		fmt.Println(results, err)
		close(finished)
	})
	<-finished

	fmt.Println(r.Release(ctx, h))
	fmt.Println(spec.CodeOf(r.Release(ctx, h)))
	// Output:
	// [int32[2] [9 16]] <nil>
	// <nil>
	// NOT_FOUND
}

// This creator turns Mul into a counter, whose state belongs to the state handle.
func ExampleKernelCreator() {
	counter := func(_ *funcruntime.Runtime, n graph.Node) (kernels.Kernel, error) {
		if n.Op() != "Mul" {
			return nil, nil
		}
		var count atomic.Int32
		return func(_ *kernels.Step, _, out []spec.Tensor) error {
			out[0] = spec.Scalar(count.Add(1))
			return nil
		}, nil
	}
	ctx := context.Background()
	r := must(funcruntime.NewProcess(funcruntime.Config{Library: squareLibrary(), KernelCreator: counter})).Runtime(funcruntime.DefaultDevice)
	for _, state := range []string{"a", "a", "b"} {
		h := must(r.Instantiate(ctx, squareOfInt32, funcruntime.InstantiateOptions{StateHandle: state}))
		fmt.Println(state, must(r.Call(ctx, h, []spec.Tensor{spec.Scalar[int32](0)}, funcruntime.RunOptions{})))
	}
	// Output:
	// a [int32 1]
	// a [int32 2]
	// b [int32 1]
}
