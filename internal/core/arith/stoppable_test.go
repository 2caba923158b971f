package arith_test

import (
	"math"
	"testing"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

type ofDoubles struct{}

func (ofDoubles) Attr(name string) *pb.AttrValue {
	if name == "T" {
		return pb.TypeAttr(spec.Float64)
	}
	return nil
}

func smallNumbers(rows, cols int) spec.Tensor {
	values := make([]float64, rows*cols)
	for i := range values {
		values[i] = float64(i*i%7 + 1)
	}
	return spec.NewTensor([]int{rows, cols}, values)
}

func TestAStoppableKernelGivesWhatThePlainOneGives(t *testing.T) {
	in := []spec.Tensor{smallNumbers(300, 2), smallNumbers(300, 1)}
	for _, op := range []string{"Exp", "Pow", "FloorMod"} {
		kernel := must(arith.New(op, ofDoubles{}))
		if got, want := must(kernel.Stoppable(t.Context(), in)), must(kernel.Apply(in)); !got.Equal(want) {
			t.Errorf("%s: got %v, want %v", op, got, want)
		}
	}
}

func TestProductsOfSeveralTiles(t *testing.T) {
	for _, size := range [][3]int{{520, 3, 530}, {3, 1030, 520}, {520, 530, 2}} {
		for _, corner := range []float64{1, math.Inf(1)} { // an infinity takes the plain loops
			m, k, n := size[0], size[1], size[2]
			x, y := smallNumbers(m, k), smallNumbers(k, n)
			a, b, want := spec.Values[float64](x), spec.Values[float64](y), make([]float64, m*n)
			b[0] = corner
			for i := range want {
				for term := range k {
					want[i] += a[i/n*k+term] * b[term*n+i%n]
				}
			}
			if got := must(must(arith.New("MatMul", ofDoubles{})).Binary(x, y)); !got.Equal(spec.NewTensor([]int{m, n}, want)) {
				t.Errorf("sizes %v with a corner of %v give %v", size, corner, got)
			}
		}
	}
}
