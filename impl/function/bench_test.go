package function_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func BenchmarkLibrary(b *testing.B) {
	extra := graphtext.Negations("extra", 1)
	for _, size := range []int{10, 9000} {
		def := graphtext.Library(size)
		library, err := function.NewLibrary(def)
		if err != nil {
			b.Fatal(err)
		}
		for _, c := range []struct {
			name string
			do   func() error
		}{
			{"new", func() error { _, err := function.NewLibrary(def); return err }},
			{"merge-equal", func() error { return library.Merge(library) }},
			{"clone", func() error { return library.Clone().Add(extra) }},
			{"add-remove", func() error { return errors.Join(library.Add(extra), library.Remove("extra")) }},
			{"look-up", func() error { _, err := library.LookUp("f0"); return err }},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, size), func(b *testing.B) {
				for b.Loop() {
					if err := c.do(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkDefine(b *testing.B) {
	for _, size := range []int{10, 10_000} {
		definition := function.Definition{Name: "F", Args: []string{"n0: float"}, Results: []string{fmt.Sprintf("n%d: float", size)}}
		for i := range size {
			definition.Nodes = append(definition.Nodes, function.Node{
				Outputs: []string{fmt.Sprint("n", i+1)}, Op: "Neg", Inputs: []string{fmt.Sprint("n", i)}, Attrs: pb.Attrs{"T": pb.TypeAttr(spec.Float32)},
			})
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := function.Define(definition); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkDebugString(b *testing.B) {
	for _, size := range []int{10, 10_000} {
		def := graphtext.Negations("f", size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				function.DebugString(def)
			}
		})
	}
}
