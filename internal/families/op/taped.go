package op

// The ops that a tape is given. No model computes them, so they go far beyond the
// reference's. A row must draw valid operands only, since an error on them is a finding.

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/internal/literal"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Taped generates calls of the ops with gradients that the subject's tape runs.
func Taped(settings steering.Settings) *rapid.Generator[Sample] {
	return samples(settings, tapedRows(), settings.Tapes)
}

// TapedSmooth is Taped for the ops that the model differentiates.
func TapedSmooth(settings steering.Settings) *rapid.Generator[Sample] {
	return samples(settings, tapedSmoothRows(), settings.Tapes)
}

func tapedSmoothRows() []operationRow {
	rows := smoothRows()
	for i, row := range rows {
		if row.Name == "Transpose" {
			rows[i].inputs = (*drawer).permuted // TensorFlow aborts on a negative axis
		}
	}
	return rows
}

func tapedRows() []operationRow {
	rows := tapedSmoothRows()
	for _, row := range slices.Concat(tapedMath, tapedLayout, tapedImages, tapedSparse) {
		rows = append(rows, rowsOf(row.ops, row.inputs, spec.Float32)...)
	}
	return rows
}

type tapedRow struct {
	ops    string
	inputs func(*drawer) []Input
}

func (d *drawer) permuted() []Input {
	shape := d.shape(0)
	return []Input{d.data(shape...), d.vector(d.Permutation(len(shape))...)}
}

// side is a size that is not zero.
func (d *drawer) side() int { return d.Between(1, 3) }

func (d *drawer) box(rank int) []int { return d.list(rank, d.side) }

func (d *drawer) solid() Input { return d.data(d.box(d.side())...) }

// fraction draws floats between zero and one.
func (d *drawer) fraction(shape ...int) Input {
	return Input{DType: d.dtype, shape: shape, codes: d.list(literal.Size(shape), d.side)}
}

// quarters is a float scalar.
func (d *drawer) quarters(count int) Input { return Input{DType: d.dtype, codes: []int{count}} }

// regular draws a symmetric matrix that is positive definite.
func (d *drawer) regular(size int) Input {
	m := d.fraction(size, size)
	for i := range m.codes {
		if row, column := i/size, i%size; row == column {
			m.codes[i] += 8
		} else if row > column {
			m.codes[i] = m.codes[column*size+row]
		}
	}
	return m
}

func int32s(values ...int) Input { return indexInput(spec.Int32, []int{len(values)}, values) }
func int64s(values ...int) Input { return indexInput(spec.Int64, []int{len(values)}, values) }

func (d *drawer) setInts(name string, values ...int) {
	d.set(name, pb.ListAttr(&pb.AttrValue_ListValue{I: lists.Map(values, func(v int) int64 { return int64(v) })}))
}

func (d *drawer) setText(name string, choices ...string) {
	d.set(name, pb.StringAttr(dice.Pick(d.Dice, choices...)))
}

// ascending draws count segment ids, the first of which is zero.
func (d *drawer) ascending(count int) Input {
	ids := make([]int, count)
	for i := 1; i < count; i++ {
		ids[i] = ids[i-1] + d.Below(2)
	}
	return int32s(ids...)
}

func (d *drawer) logits() []Input { return []Input{d.data(d.box(2)...)} }

var tapedMath = []tapedRow{
	{`Tan Sinh Cosh Atan Asinh Inv L2Loss
		BesselI0 BesselI1 BesselI0e BesselI1e BesselJ0 BesselJ1 Dawsn FresnelCos FresnelSin FakeQuantWithMinMaxArgs`, nonZero((*drawer).one)},
	{"Lgamma Digamma Expint Spence BesselK0 BesselK1 BesselK0e BesselK1e BesselY0 BesselY1", positive((*drawer).one)},
	{"Asin Acos Atanh Erfinv Ndtri", func(d *drawer) []Input { return []Input{d.fraction(d.shape(0)...)} }},
	{"Acosh", recoded((*drawer).one, func(code int) int { return code + 12 })},
	{"Atan2 NextAfter", nonZero((*drawer).two)},
	{"Xdivy Xlogy Xlog1py Igamma Igammac", positive((*drawer).two)},
	{"Zeta Polygamma", recoded((*drawer).two, func(code int) int { return 8 + code&4 })},
	{"InvGrad", (*drawer).pair},
	{"IdentityN", (*drawer).two},
	{"Betainc", func(d *drawer) []Input {
		size := d.side()
		return []Input{d.fraction(size), d.fraction(size), d.fraction(size)}
	}},
	{"ClipByValue FakeQuantWithMinMaxVars QuantizeAndDequantizeV2 QuantizeAndDequantizeV4", func(d *drawer) []Input {
		return []Input{d.solid(), d.quarters(-d.side()), d.quarters(d.side())}
	}},
	{"QuantizeAndDequantizeV3", func(d *drawer) []Input {
		return []Input{d.solid(), d.quarters(-d.side()), d.quarters(d.side()), int32Input(d.Between(4, 8))}
	}},
	{"Cumprod CumulativeLogsumexp", nonZero(func(d *drawer) []Input {
		d.flag("exclusive")
		d.flag("reverse")
		return []Input{d.solid(), d.scalar(-d.Below(2))}
	})},
	{"EuclideanNorm", nonZero((*drawer).reduce)},
	{"FakeQuantWithMinMaxVarsPerChannel", func(d *drawer) []Input {
		x := d.data(d.box(2)...)
		return []Input{x, d.quarters(-d.side()).reshaped(x.shape[1:]), d.fraction(x.shape[1])}
	}},
	{"IsotonicRegression", (*drawer).logits},
	{"TridiagonalMatMul", func(d *drawer) []Input {
		size := d.side()
		return append(d.alike(3, []int{1, size}), d.data(size, d.side()))
	}},
	{"MatrixSolveLs", func(d *drawer) []Input {
		size := d.side()
		return []Input{d.regular(size), d.data(size, d.side()), {DType: spec.Float64, codes: []int{d.Below(2)}}}
	}},
	{"BandedTriangularSolve", func(d *drawer) []Input { d.flag("lower"); return []Input{d.fraction(2, 3), d.data(3, d.side())} }},
	{"StatelessRandomGammaV2", func(d *drawer) []Input {
		size := d.side()
		return []Input{int32s(2, size), int32s(d.box(2)...), d.fraction(size)}
	}},
	{"StatelessParameterizedTruncatedNormal", func(d *drawer) []Input {
		return []Input{int32s(d.side()), int32s(d.box(2)...), d.quarters(0), d.fraction(), d.quarters(-d.side()), d.fraction()}
	}},
	{"Cross", func(d *drawer) []Input { return d.alike(2, []int{d.side(), 3}) }},
	{"NthElement", func(d *drawer) []Input { return []Input{d.data(d.side(), 3), int32Input(d.Between(1, 2))} }},
	{"BiasAddV1", func(d *drawer) []Input { shape := d.box(2); return []Input{d.data(shape...), d.data(shape[1])} }},
	{"BatchMatMulV3", func(d *drawer) []Input { d.set("Tout", pb.TypeAttr(d.dtype)); return d.broadcastMatMul() }},
	{"SparseMatMul", func(d *drawer) []Input { return d.factors("transpose_a", "transpose_b", nil, nil) }},
	{"Cholesky MatrixInverse MatrixDeterminant LogMatrixDeterminant MatrixSquareRoot Qr Svd SelfAdjointEigV2", func(d *drawer) []Input {
		return []Input{d.regular(d.side())}
	}},
	{"MatrixSolve MatrixTriangularSolve", func(d *drawer) []Input {
		d.flag("adjoint")
		size := d.side()
		return []Input{d.regular(size), d.data(size, d.side())}
	}},
	{"TridiagonalSolve", func(d *drawer) []Input { return []Input{d.regular(3), d.data(3, d.side())} }},
	{"SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", func(d *drawer) []Input {
		x := d.solid()
		return []Input{x, d.ascending(x.shape[0])}
	}},
	{"UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", func(d *drawer) []Input {
		x := d.solid()
		return []Input{x, d.positions(d.index, x.shape[:1], 0, 2), int32Input(2)}
	}},
}

// updates draws a matrix, indices of some of its rows, and new values for them.
func (d *drawer) updates() []Input {
	shape, count := d.box(2), d.side()
	return []Input{d.data(shape...), d.positions(d.index, []int{count, 1}, 0, shape[0]), d.data(count, shape[1])}
}

func (d *drawer) diagonal() Input { return int32Input(d.Between(-1, 1)) }

var tapedLayout = []tapedRow{
	{"Diag MatrixDiag", func(d *drawer) []Input { return []Input{d.data(d.side())} }},
	{"DiagPart", func(d *drawer) []Input { return []Input{d.regular(d.side())} }},
	{"MatrixDiagPart", (*drawer).logits},
	{"MatrixDiagV2 MatrixDiagV3", func(d *drawer) []Input {
		return []Input{d.data(d.side()), d.diagonal(), int32Input(-1), int32Input(-1), d.data()}
	}},
	{"MatrixDiagPartV2 MatrixDiagPartV3", func(d *drawer) []Input { return []Input{d.data(2, d.Between(2, 3)), d.diagonal(), d.data()} }},
	{"MatrixSetDiag", func(d *drawer) []Input { return []Input{d.data(2, d.Between(2, 3)), d.data(2)} }},
	{"MatrixSetDiagV2 MatrixSetDiagV3", func(d *drawer) []Input { return []Input{d.data(2, 3), d.data(2), int32Input(d.Below(2))} }},
	{"ConjugateTranspose", (*drawer).permuted},
	{"EnsureShape PlaceholderWithDefault", func(d *drawer) []Input {
		x := d.solid()
		d.set("shape", pb.ShapeAttr(pb.NewShape(x.shape...)))
		return []Input{x}
	}},
	{"Reverse", func(d *drawer) []Input { x := d.solid(); return []Input{x, d.dataOf(spec.Bool, len(x.shape))} }},
	{"ReverseSequence", func(d *drawer) []Input {
		d.set("seq_dim", pb.IntAttr(1))
		shape := d.box(2)
		return []Input{d.data(shape...), d.positions(d.index, shape[:1], 0, shape[1]+1)}
	}},
	{"Roll", func(d *drawer) []Input { return []Input{d.solid(), d.scalar(d.Between(-2, 2)), d.scalar(0)} }},
	{"Concat", func(d *drawer) []Input { return append([]Input{int32Input(0)}, d.alike(2, d.box(2))...) }},
	{"DynamicPartition", func(d *drawer) []Input {
		d.set("num_partitions", pb.IntAttr(2))
		x := d.solid()
		return []Input{x, d.positions(spec.Int32, x.shape[:1], 0, 2)}
	}},
	{"ParallelDynamicStitch", func(d *drawer) []Input {
		order := d.Permutation(3)
		return []Input{int32s(order...), d.data(3, d.side())}
	}},
	{"Gather", func(d *drawer) []Input { return d.updates()[:2] }},
	{"ScatterNdNonAliasingAdd", (*drawer).updates},
	{"TensorStridedSliceUpdate", func(d *drawer) []Input {
		size, width := d.side(), d.side()
		return []Input{d.data(4, width), int32s(1), int32s(1 + size), int32s(1), d.data(size, width)}
	}},
	{"SpaceToDepth DepthToSpace", func(d *drawer) []Input {
		d.set("block_size", pb.IntAttr(2))
		return []Input{d.data(1, 2, 2*d.Between(1, 2), 4)}
	}},
	{"SpaceToBatch BatchToSpace", func(d *drawer) []Input {
		d.set("block_size", pb.IntAttr(2))
		return []Input{d.data(4, 2, 2, d.Between(1, 2)), indexInput(spec.Int32, []int{2, 2}, []int{0, 2 * d.Below(2), 0, 0})}
	}},
}
