package kernels

import (
	"cmp"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

func init() {
	registerAll(map[string]Factory{
		"TensorArrayV3":        newArray,
		"TensorArrayGradV3":    arrayGradient,
		"TensorArrayReadV3":    readArray,
		"TensorArrayGatherV3":  gatherArray,
		"TensorArrayWriteV3":   fixed(onOpenArray(writeArray)),
		"TensorArrayScatterV3": fixed(onOpenArray(scatterArray)),
		"TensorArraySizeV3":    fixed(onOpenArray(arraySize)),
		"TensorArrayCloseV3":   fixed(locking("a TensorArray", closeArray)),
	})
}

// newFlow is the value of a flow output, which only orders the ops on an array.
var newFlow = spec.Scalar[float32](0)

func newArray(n graph.Node) (Kernel, error) {
	options := arrayOptions{
		dtype: n.Attr("dtype").GetType(), shape: shapeFromProto(n.Attr("element_shape").GetShape()),
		grows:           n.Attr("dynamic_size").GetB(),
		clearsAfterRead: n.Attr("clear_after_read").GetB(),
		sameShapes:      n.Attr("identical_element_shapes").GetB(),
	}
	return func(_ *Step, in, out []spec.Tensor) error {
		size, err := scalarLength(in[0])
		out[0], out[1] = spec.Opaque(spec.Resource, options.newArray(size)), newFlow
		return err
	}, nil
}

func onOpenArray(op func(a *array, in, out []spec.Tensor) error) Kernel {
	return locking("a TensorArray", func(a *array, in, out []spec.Tensor) error {
		if a.closed {
			return invalid("the array is closed")
		}
		return op(a, in, out)
	})
}

func closeArray(a *array, _, _ []spec.Tensor) error {
	a.cells, a.closed = nil, true
	return nil
}

func arraySize(a *array, _, out []spec.Tensor) error {
	out[0] = spec.Scalar(int32(a.size))
	return nil
}

func arrayGradient(n graph.Node) (Kernel, error) {
	source := string(n.Attr("source").GetS())
	return onOpenArray(func(a *array, _, out []spec.Tensor) error {
		gradient, err := a.gradient(source)
		out[0], out[1] = spec.Opaque(spec.Resource, gradient), newFlow
		return err
	}), nil
}

func writeArray(a *array, in, out []spec.Tensor) error {
	index, err := scalarInt(in[0], "index")
	if err != nil {
		return err
	}
	out[0] = in[2]
	return a.write(index, in[1])
}

func scatterArray(a *array, in, out []spec.Tensor) error {
	indices, rows, err := indexedRows(in[0], in[1])
	err = cmp.Or(err, checkVector(in[0]), checkDType("array", a.dtype, in[1].DType()))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = a.write(indices[i], rows[i])
	}
	out[0] = in[2]
	return err
}

func readArray(n graph.Node) (Kernel, error) {
	dtype := n.Attr("dtype").GetType()
	return onOpenArray(func(a *array, in, out []spec.Tensor) error {
		index, err := scalarInt(in[0], "index")
		if err = cmp.Or(err, checkDType("array", a.dtype, dtype)); err == nil {
			out[0], err = a.read(index)
		}
		return err
	}), nil
}

func gatherArray(n graph.Node) (Kernel, error) {
	dtype, hint := n.Attr("dtype").GetType(), shapeFromProto(n.Attr("element_shape").GetShape())
	return locking("a TensorArray", func(a *array, in, out []spec.Tensor) (err error) {
		a.shape, err = a.shape.merge(hint)
		if err = cmp.Or(err, checkDType("array", a.dtype, dtype), checkVector(in[0])); err != nil {
			return err
		}
		if in[0].Size() == 0 {
			if !hint.isComplete() {
				return spec.Errorf(spec.Unimplemented, "gathering nothing needs a complete element_shape")
			}
			out[0], err = arith.Stack(dtype, hint.sizes, nil)
			return err
		}
		if a.closed {
			return invalid("the array is closed")
		}
		rows := make([]spec.Tensor, in[0].Size())
		for i, index := range arith.Indices(in[0]) {
			if rows[i], err = a.read(index); err != nil {
				return err
			}
		}
		if rows[0].Size() == 0 {
			out[0], err = arith.Zeros(dtype, append([]int{len(rows)}, rows[0].Shape()...))
		} else {
			out[0], err = arith.Stack(dtype, rows[0].Shape(), rows)
		}
		return cmp.Or(err, hint.check(exactly(rows[0].Shape())))
	}), nil
}
