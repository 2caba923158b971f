package distributed_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	const device = "/job:worker/replica:0/task:0/device:CPU:0"

	// This is what `conform worker` does in a process of its own.
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	worker := distributed.NewWorker(must(funcruntime.NewProcess(funcruntime.Config{Devices: []string{device}})))
	go func() { _ = worker.Serve(listener) }()

	cluster := must(distributed.NewCluster(distributed.Options{Addresses: map[string]string{device: listener.Addr().String()}}))
	defer cluster.Close()
	negate := must(function.Define(function.Definition{
		Name: "Negate", Args: []string{"x: float"}, Results: []string{"y: float"},
		Nodes: []function.Node{{Outputs: []string{"y"}, Op: "Neg", Inputs: []string{"x"}, Attrs: pb.Attrs{"T": pb.TypeAttr(spec.Float32)}}},
	}))
	library := must(function.NewLibrary(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{negate}}))
	r := must(funcruntime.NewProcess(funcruntime.Config{Library: library, Distributed: cluster})).Runtime(funcruntime.DefaultDevice)

	ctx, args := context.Background(), []spec.Tensor{spec.Scalar[float32](1.5)}
	h := must(r.Instantiate(ctx, &pb.NameAttrList{Name: "Negate"}, funcruntime.InstantiateOptions{Target: device}))
	remote := funcruntime.RunOptions{RemoteExecution: true, SourceDevice: r.Device().Name}
	fmt.Println(r.Call(ctx, h, args, remote))

	worker.Stop()
	_, err := r.Call(ctx, h, args, remote)
	fmt.Println(spec.CodeOf(err))
	// Output:
	// [float32 -1.5] <nil>
	// UNAVAILABLE
}
