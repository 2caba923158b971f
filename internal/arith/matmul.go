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
		return multiplyBatches(asMatrices[T](x, transposeA), asMatrices[T](y, transposeB))
	}}
}

// batchMatMul takes operands whose leading axes fit.
func batchMatMul[T spec.Number](fit func(a, b []int) bool) maker {
	return func(attrs Attrs) *Kernel {
		transposeA, transposeB := attrs.Attr("adj_x").GetB(), attrs.Attr("adj_y").GetB()
		return &Kernel{Binary: func(x, y spec.Tensor) (spec.Tensor, error) {
			if len(x.Shape()) < 2 || len(y.Shape()) < 2 {
				return invalid("needs two batches of matrices, not shapes %v and %v", x.Shape(), y.Shape())
			}
			a, b := asMatrices[T](x, transposeA), asMatrices[T](y, transposeB)
			if !fit(a.batch, b.batch) {
				return invalid("batches of shapes %v and %v do not fit", a.batch, b.batch)
			}
			return multiplyBatches(a, b)
		}}
	}
}

type matrix[T spec.Number] struct {
	rows, cols int
	values     []T
}

type matrices[T spec.Number] struct {
	matrix[T] // with the values of all
	batch     []int
}

func (m matrices[T]) at(i int) matrix[T] {
	return matrix[T]{m.rows, m.cols, m.values[i*m.rows*m.cols:][:m.rows*m.cols]}
}

func asMatrices[T spec.Number](t spec.Tensor, transpose bool) matrices[T] {
	shape, values := t.Shape(), spec.Values[T](t)
	batch, rows, cols := shape[:len(shape)-2], shape[len(shape)-2], shape[len(shape)-1]
	if !transpose {
		return matrices[T]{matrix[T]{rows, cols, values}, batch}
	}
	transposed := make([]T, len(values))
	for first := 0; first < len(values); first += rows * cols {
		for row := range rows {
			for col, v := range values[first+row*cols:][:cols] {
				transposed[first+col*rows+row] = v
			}
		}
	}
	return matrices[T]{matrix[T]{cols, rows, transposed}, batch}
}

func multiplyBatches[T spec.Number](a, b matrices[T]) (spec.Tensor, error) {
	if a.cols != b.rows {
		return invalid("a %dx%d matrix cannot multiply a %dx%d one", a.rows, a.cols, b.rows, b.cols)
	}
	batch, _ := broadcastShape(a.batch, b.batch)
	shape := append(slices.Clip(batch), a.rows, b.cols)
	count, err := spec.CountElements(shape)
	if err != nil {
		return spec.Dead, err
	}
	out, inA, inB := make([]T, count), newCursor(batch, a.batch), newCursor(batch, b.batch)
	for first := 0; first < count && a.cols > 0; first += a.rows * b.cols {
		multiply(a.at(inA.next()), b.at(inB.next()), out[first:][:a.rows*b.cols])
	}
	return spec.NewTensor(shape, out), nil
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
