package arith

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"

	"github.com/tfconform/conform/spec"
)

func matMul[T spec.Number](attrs Attrs) *Kernel {
	transposeA, transposeB := attrs.Attr("transpose_a").GetB(), attrs.Attr("transpose_b").GetB()
	return stoppableBinary(func(ctx context.Context, x, y spec.Tensor) (spec.Tensor, error) {
		if len(x.Shape()) != 2 || len(y.Shape()) != 2 {
			return invalid("needs two matrices, not shapes %v and %v", x.Shape(), y.Shape())
		}
		return multiplyBatches(ctx, asMatrices[T](x, transposeA), asMatrices[T](y, transposeB))
	})
}

// batchMatMul takes operands whose leading axes fit.
func batchMatMul[T spec.Number](fit func(a, b []int) bool) maker {
	return func(attrs Attrs) *Kernel {
		transposeA, transposeB := attrs.Attr("adj_x").GetB(), attrs.Attr("adj_y").GetB()
		return stoppableBinary(func(ctx context.Context, x, y spec.Tensor) (spec.Tensor, error) {
			if len(x.Shape()) < 2 || len(y.Shape()) < 2 {
				return invalid("needs two batches of matrices, not shapes %v and %v", x.Shape(), y.Shape())
			}
			a, b := asMatrices[T](x, transposeA), asMatrices[T](y, transposeB)
			if !fit(a.batch, b.batch) {
				return invalid("batches of shapes %v and %v do not fit", a.batch, b.batch)
			}
			return multiplyBatches(ctx, a, b)
		})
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

func multiplyBatches[T spec.Number](ctx context.Context, a, b matrices[T]) (spec.Tensor, error) {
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
		if err := multiply(ctx, a.at(inA.next()), b.at(inB.next()), out[first:][:a.rows*b.cols]); err != nil {
			return spec.Dead, err
		}
	}
	return spec.NewTensor(shape, out), nil
}

// tileSize makes the product of two tiles take tens of milliseconds.
const tileSize = 512

// multiply works tile by tile, so that it can stop. Each sum keeps the order of its terms.
func multiply[T spec.Number](ctx context.Context, a, b matrix[T], out []T) error {
	m, k, n := a.rows, a.cols, b.cols
	isFinite := !slices.ContainsFunc(b.values, func(v T) bool { return v*0 != 0 })
	for row := 0; row < m; row += tileSize {
		for col := 0; col < n; col += tileSize {
			for term := 0; term < k; term += tileSize {
				if err := ctx.Err(); err != nil {
					return err
				}
				tiles[T]{
					rows: min(tileSize, m-row), cols: min(tileSize, n-col), terms: min(tileSize, k-term),
					a: a.values[row*k+term:], b: b.values[term*n+col:], out: out[row*n+col:],
					strideA: k, stride: n,
				}.addProduct(isFinite)
			}
		}
	}
	return nil
}

// tiles are parts of two matrices and of their product, each from its first element on.
type tiles[T spec.Number] struct {
	rows, cols, terms int
	a, b, out         []T
	strideA, stride   int // between the rows of a, and of the other two
}

func (t tiles[T]) addProduct(bIsFinite bool) {
	// gonum skips the zeros of a, which would lose the NaN of zero times infinity.
	if bIsFinite {
		switch out := any(t.out).(type) {
		case []float32:
			gonum.Implementation{}.Sgemm(blas.NoTrans, blas.NoTrans, t.rows, t.cols, t.terms,
				1, any(t.a).([]float32), t.strideA, any(t.b).([]float32), t.stride, 1, out, t.stride)
			return
		case []float64:
			gonum.Implementation{}.Dgemm(blas.NoTrans, blas.NoTrans, t.rows, t.cols, t.terms,
				1, any(t.a).([]float64), t.strideA, any(t.b).([]float64), t.stride, 1, out, t.stride)
			return
		}
	}
	for i := range t.rows {
		row := t.out[i*t.stride:][:t.cols]
		for term, factor := range t.a[i*t.strideA:][:t.terms] {
			addScaled(row, factor, t.b[term*t.stride:])
		}
	}
}
