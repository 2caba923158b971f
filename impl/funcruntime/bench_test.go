package funcruntime_test

import (
	"fmt"
	"testing"

	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// runtimeOf has a function f of so many nodes, among others.
func runtimeOf(nodes, others int) *funcruntime.Runtime {
	def := graphtext.Library(others)
	def.Function = append(def.Function, graphtext.Negations("f", nodes))
	return must(funcruntime.NewProcess(funcruntime.Config{Library: must(function.NewLibrary(def))})).Runtime(funcruntime.DefaultDevice)
}

func BenchmarkInstantiateAndRelease(b *testing.B) {
	for _, size := range [][2]int{{10, 0}, {10_000, 0}, {10, 9000}} {
		b.Run(fmt.Sprintf("%d-nodes/%d-others", size[0], size[1]), func(b *testing.B) {
			r := runtimeOf(size[0], size[1])
			for b.Loop() {
				h := must(r.Instantiate(b.Context(), &pb.NameAttrList{Name: "f"}, funcruntime.InstantiateOptions{}))
				if err := r.Release(b.Context(), h); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCall(b *testing.B) {
	for _, nodes := range []int{10, 10_000} {
		r, args := runtimeOf(nodes, 0), []spec.Tensor{spec.Scalar[float32](3)}
		h := must(r.Instantiate(b.Context(), &pb.NameAttrList{Name: "f"}, funcruntime.InstantiateOptions{}))
		b.Run(fmt.Sprint("plain/", nodes), func(b *testing.B) {
			for b.Loop() {
				must(r.Call(b.Context(), h, args, funcruntime.RunOptions{}))
			}
		})
		b.Run(fmt.Sprint("with-stats/", nodes), func(b *testing.B) {
			for b.Loop() {
				must(r.Call(b.Context(), h, args, funcruntime.RunOptions{Stats: new(funcruntime.Stats)}))
			}
		})
	}
}
