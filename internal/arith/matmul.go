package arith

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/tfconform/conform/spec"
)

func matMul[T spec.Number](attrs Attrs) *Kernel {
	transposeA, transposeB := attrs.Attr("transpose_a").GetB(), attrs.Attr("transpose_b").GetB()
	return &Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
		if len(x.Shape()) != 2 || len(y.Shape()) != 2 {
			return invalid("needs two matrices, not shapes %v and %v", x.Shape(), y.Shape())
		}
		a, b := asMatrix[T](x, transposeA), asMatrix[T](y, transposeB)
		if a.cols != b.rows {
			return invalid("a %dx%d matrix cannot multiply a %dx%d one", a.rows, a.cols, b.rows, b.cols)
		}
		shape := []int{a.rows, b.cols}
		count, err := spec.CountElements(shape)
		if err != nil {
			return spec.Dead, err
		}
		out := make([]T, count)
		if count > 0 && a.cols > 0 {
			multiply(a, b, out)
		}
		return spec.NewTensor(shape, out), nil
	}}
}

type matrix[T spec.Number] struct {
	rows, cols int
	values     []T
}

func asMatrix[T spec.Number](t spec.Tensor, transpose bool) matrix[T] {
	rows, cols, values := t.Shape()[0], t.Shape()[1], spec.Values[T](t)
	if !transpose {
		return matrix[T]{rows, cols, values}
	}
	transposed := make([]T, len(values))
	for i, v := range values {
		transposed[i%cols*rows+i/cols] = v
	}
	return matrix[T]{cols, rows, transposed}
}

func multiply[T spec.Number](a, b matrix[T], out []T) {
	m, k, n := a.rows, a.cols, b.cols
	// gonum skips the zeros of a, which would lose the NaN of zero times infinity.
	if !slices.ContainsFunc(b.values, func(v T) bool { return v*0 != 0 }) {
		switch out := any(out).(type) {
		case []float32:
			gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, m, n, k,
				1, any(a.values).([]float32), k, any(b.values).([]float32), n, 0, out, n)
			return
		case []float64:
			gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, m, n, k,
				1, any(a.values).([]float64), k, any(b.values).([]float64), n, 0, out, n)
			return
		}
	}
	for i, factor := range a.values {
		row := out[i/k*n:][:n]
		for j, v := range b.values[i%k*n:][:n] {
			row[j] += factor * v
		}
	}
}
