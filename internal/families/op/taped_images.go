package op

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A window is the geometry of a convolution or pooling, of size 2 on each axis
// of space. Its shapes have one or two channels, last.
type window struct{ image, filter, result []int }

// window sets the attrs that convolutions and poolings share.
func (d *drawer) window(axes int) window {
	stride, channels, size := d.Between(1, 2), d.Between(1, 2), d.Between(2, 3)
	around := func(middle, last int) []int {
		return slices.Concat([]int{1}, slices.Repeat([]int{middle}, axes), []int{last})
	}
	padding, resultSize := "VALID", (size-2)/stride+1
	if d.OneIn(2) {
		padding, resultSize = "SAME", (size+stride-1)/stride
	}
	d.setText("padding", padding)
	d.setInts("strides", around(stride, 1)...)
	return window{around(size, channels), append(around(2, channels)[1:], 1), around(resultSize, channels)}
}

func (d *drawer) pooling(axes int) window {
	d.setInts("ksize", slices.Concat([]int{1}, slices.Repeat([]int{2}, axes), []int{1})...)
	return d.window(axes)
}

// convolution3D draws the operands that one of the three ops of a convolution takes:
// image, filter and result, or in upper case their shapes.
func convolution3D(operands string) func(*drawer) []Input {
	return func(d *drawer) []Input {
		w := d.window(3)
		w.result[len(w.result)-1] = 1
		return w.operands(d, operands)
	}
}

func pooling(axes int, operands string) func(*drawer) []Input {
	return func(d *drawer) []Input { return d.pooling(axes).operands(d, operands) }
}

// poolingByOperands is pooling for the ops that take ksize and strides as operands.
func poolingByOperands(operands string) func(*drawer) []Input {
	return func(d *drawer) []Input {
		inputs, stride := d.window(2).operands(d, operands), int(d.attrs["strides"].GetList().I[1])
		delete(d.attrs, "strides")
		return append(inputs, int32s(1, 2, 2, 1), int32s(1, stride, stride, 1))
	}
}

// projection draws an image, a transform that shifts it, and the size of the result.
func (d *drawer) projection() []Input {
	d.setText("interpolation", "NEAREST", "BILINEAR")
	shift := Input{DType: d.dtype, shape: []int{1, 8}, codes: []int{4, 0, d.side(), 0, 4, d.side(), 0, 0}}
	return []Input{d.image(), shift, int32s(d.box(2)...)}
}

func (w window) operands(d *drawer, letters string) []Input {
	return lists.Map([]rune(letters), func(letter rune) Input {
		shape := map[rune][]int{'i': w.image, 'f': w.filter, 'r': w.result}[letter|' ']
		if letter < 'a' {
			return int32s(shape...)
		}
		return d.data(shape...)
	})
}

func (d *drawer) image() Input { return d.data(1, d.Between(2, 3), d.Between(2, 3), d.Between(1, 2)) }

// normalizing draws so many images, and then vectors with an element per channel.
func normalizing(images, vectors int) func(*drawer) []Input {
	return func(d *drawer) []Input {
		d.flag("is_training")
		inputs := d.alike(images, d.image().shape)
		for range vectors {
			inputs = append(inputs, d.fraction(inputs[0].shape[3]))
		}
		return inputs
	}
}

var tapedImages = []tapedRow{
	{"Conv3D", convolution3D("if")},
	{"Conv3DBackpropInputV2", convolution3D("Ifr")},
	{"Conv3DBackpropFilterV2", convolution3D("iFr")},
	{"Dilation2D", func(d *drawer) []Input {
		d.setInts("rates", 1, 1, 1, 1)
		w := d.window(2)
		return []Input{d.data(w.image...), d.data(w.filter[:3]...)}
	}},
	{"MaxPoolWithArgmax", pooling(2, "i")},
	{"AvgPool3D MaxPool3D", pooling(3, "i")},
	{"AvgPool3DGrad", pooling(3, "Ir")},
	{"MaxPool3DGrad", pooling(3, "irr")},
	{"MaxPool3DGradGrad", pooling(3, "iri")},
	{"MaxPoolV2", poolingByOperands("i")},
	{"MaxPoolGradV2", poolingByOperands("irr")},
	{"FractionalAvgPool FractionalMaxPool", func(d *drawer) []Input {
		d.flag("overlapping")
		d.set("deterministic", pb.BoolAttr(true))
		d.set("seed", pb.IntAttr(d.side()))
		d.set("seed2", pb.IntAttr(1))
		d.set("pooling_ratio", pb.ListAttr(&pb.AttrValue_ListValue{F: []float32{1, 1.5, 1.5, 1}}))
		return []Input{d.image()}
	}},
	{"ExtractImagePatches", func(d *drawer) []Input {
		d.setInts("rates", 1, 1, 1, 1)
		d.setInts("ksizes", 1, 2, 2, 1)
		return d.window(2).operands(d, "i")
	}},
	{"ImageProjectiveTransformV2", (*drawer).projection},
	{"ImageProjectiveTransformV3", func(d *drawer) []Input { return append(d.projection(), d.data()) }},
	{"LRN", func(d *drawer) []Input { return []Input{d.image()} }},
	{"ResizeBilinear ResizeBicubic ResizeNearestNeighbor", func(d *drawer) []Input {
		d.flag("half_pixel_centers")
		return []Input{d.image(), int32s(d.box(2)...)}
	}},
	{"ScaleAndTranslate", func(d *drawer) []Input {
		return []Input{d.image(), int32s(d.box(2)...), d.fraction(2), d.fraction(2)}
	}},
	{"CropAndResize", func(d *drawer) []Input {
		d.setText("method", "bilinear", "nearest")
		return []Input{d.image(), d.fraction(1, 4), int32s(0), int32s(d.box(2)...)}
	}},
	{"FusedBatchNorm FusedBatchNormV2", normalizing(1, 4)},
	{"FusedBatchNormGrad FusedBatchNormGradV2", normalizing(2, 3)},
	{"FusedBatchNormGradV3", normalizing(2, 4)},
}

// sparse draws the indices, values and shape of a matrix that is not all zeros.
func (d *drawer) sparse(rows, columns int) []Input {
	var places []int
	for i := range rows * columns {
		if d.OneIn(2) || len(places) == 0 && i == rows*columns-1 {
			places = append(places, i/columns, i%columns)
		}
	}
	return []Input{indexInput(spec.Int64, []int{len(places) / 2, 2}, places), d.data(len(places) / 2), int64s(rows, columns)}
}

func (d *drawer) anySparse() []Input { return d.sparse(d.side(), d.side()) }

func (d *drawer) sparseSegments() []Input {
	x, count := d.solid(), d.side()
	return []Input{x, d.positions(d.index, []int{count}, 0, x.shape[0]), d.ascending(count)}
}

var tapedSparse = []tapedRow{
	{"SparseReorder SparseSoftmax", (*drawer).anySparse},
	{"SparseFillEmptyRows", func(d *drawer) []Input { return append(d.anySparse(), d.data()) }},
	{"SparseReduceSum", func(d *drawer) []Input { d.flag("keep_dims"); return append(d.anySparse(), int32s(d.Below(2))) }},
	{"SparseSlice", func(d *drawer) []Input { return append(d.sparse(3, 3), int64s(d.Below(2), 0), int64s(2, d.side())) }},
	{"SparseAdd", func(d *drawer) []Input {
		return slices.Concat(d.sparse(2, 3), d.sparse(2, 3), []Input{d.quarters(0)})
	}},
	{"SparseTensorDenseAdd SparseDenseCwiseMul SparseDenseCwiseDiv", nonZero(func(d *drawer) []Input {
		shape := d.box(2)
		return append(d.sparse(shape[0], shape[1]), d.data(shape...))
	})},
	{"SparseTensorDenseMatMul", func(d *drawer) []Input {
		d.flag("adjoint_a")
		d.flag("adjoint_b")
		size := d.side()
		return append(d.sparse(size, size), d.data(size, size))
	}},
	{"SparseToDense", func(d *drawer) []Input { in := d.anySparse(); return []Input{in[0], in[2], in[1], d.data()} }},
	{"SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", (*drawer).sparseSegments},
	{"SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments", func(d *drawer) []Input {
		return append(d.sparseSegments(), int32Input(4))
	}},
	{"RaggedFillEmptyRows", func(d *drawer) []Input {
		count := d.side()
		return []Input{int64s(d.ascending(count).codes...), d.data(count), indexInput(spec.Int64, nil, []int{4}), d.data()}
	}},
	{"CTCLoss", func(d *drawer) []Input {
		d.set("ctc_merge_repeated", pb.BoolAttr(!d.OneIn(2)))
		return []Input{d.data(3, 1, 3), indexInput(spec.Int64, []int{1, 2}, []int{0, 0}), int32s(1), int32s(d.side())}
	}},
}
