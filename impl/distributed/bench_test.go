package distributed_test

import (
	"fmt"
	"net"
	"testing"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// overLoopback returns a runtime of so many functions, and a way to instantiate one on a worker.
func overLoopback(b *testing.B, functions int) (r *funcruntime.Runtime, instantiate func() funcruntime.Handle) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	worker := distributed.NewWorker(must(funcruntime.NewProcess(funcruntime.Config{Devices: []string{"a"}})))
	go func() { _ = worker.Serve(listener) }()
	b.Cleanup(worker.Stop)
	cluster := must(distributed.NewCluster(distributed.Options{Addresses: map[string]string{"a": listener.Addr().String()}}))
	b.Cleanup(cluster.Close)
	library := must(function.NewLibrary(graphtext.Library(functions)))
	r = must(funcruntime.NewProcess(funcruntime.Config{Library: library, Distributed: cluster})).Runtime(funcruntime.DefaultDevice)
	return r, func() funcruntime.Handle {
		return must(r.Instantiate(b.Context(), &pb.NameAttrList{Name: "f0"}, funcruntime.InstantiateOptions{Target: "a"}))
	}
}

func BenchmarkRemoteInstantiateAndRelease(b *testing.B) {
	for _, functions := range []int{10, 9000} {
		b.Run(fmt.Sprint(functions), func(b *testing.B) {
			r, instantiate := overLoopback(b, functions)
			for b.Loop() {
				if err := r.Release(b.Context(), instantiate()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkRemoteCall(b *testing.B) {
	for _, elements := range []int{1, 1_000_000} {
		b.Run(fmt.Sprint(elements), func(b *testing.B) {
			r, instantiate := overLoopback(b, 1)
			h, args := instantiate(), []spec.Tensor{spec.Vector(make([]float32, elements)...)}
			for b.Loop() {
				must(r.Call(b.Context(), h, args, funcruntime.RunOptions{RemoteExecution: true, SourceDevice: r.Device().Name}))
			}
		})
	}
}
