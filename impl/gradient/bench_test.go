package gradient_test

import (
	"fmt"
	"testing"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec/pb"
)

func BenchmarkDifferentiate(b *testing.B) {
	for _, nodes := range []int{10, 10_000} {
		b.Run(fmt.Sprint(nodes), func(b *testing.B) {
			library, ref := new(function.Library), gradientOf("f", nil)
			if err := library.Add(graphtext.Negations("f", nodes)); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				if _, err := gradient.Instantiate(library, ref); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The gradient of a list op grows with the list.
func BenchmarkBackward(b *testing.B) {
	for _, op := range []string{"AddN", "ConcatV2", "Pack"} {
		for _, inputs := range []int{10, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", op, inputs), func(b *testing.B) {
				ref := &pb.NameAttrList{Name: op, Attr: pb.Attrs{"T": onDoubles["T"], "N": pb.IntAttr(inputs)}}
				for b.Loop() {
					if _, err := gradient.NewBackward(ref); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
