package kernels

import (
	"cmp"
	"slices"

	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

func init() {
	registerAll(map[string]Factory{
		"EmptyTensorList":      newList(0, emptyList),
		"TensorListReserve":    newList(0, reserveList),
		"TensorListFromTensor": newList(1, listFromTensor),
		"TensorListScatter":    newList(2, scatterList),
		"TensorListScatterV2":  newList(2, scatterList),
		"TensorListSplit":      newList(1, splitIntoList),

		"TensorListLength":       onList(listLength),
		"TensorListElementShape": onList(listElementShape),
		"TensorListGetItem":      onList(getItem),
		"TensorListGather":       onList(gatherList),
		"TensorListStack":        onList(stackList),
		"TensorListConcatV2":     onList(concatList),

		"TensorListPushBack":                onList(pushBack),
		"TensorListPopBack":                 onList(popBack),
		"TensorListSetItem":                 onList(setItem),
		"TensorListResize":                  onList(resizeList),
		"TensorListScatterIntoExistingList": onList(scatterIntoList),
	})
}

// newList makes a list whose element shape is the input at shapeAt, and lets fill
// complete it.
func newList(shapeAt int, fill func(l *list, in []spec.Tensor) error) Factory {
	return func(n graph.Node) (Kernel, error) {
		dtype := n.Attr("element_dtype").GetType()
		return func(_ *Step, in, out []spec.Tensor) error {
			shape, err := shapeFromTensor(in[shapeAt])
			if err != nil {
				return err
			}
			l := &list{dtype: dtype, shape: shape, capacity: unbounded}
			out[0] = spec.Opaque(spec.Variant, l)
			return fill(l, in)
		}, nil
	}
}

func emptyList(l *list, in []spec.Tensor) (err error) {
	l.capacity, err = scalarInt(in[1], "greatest length")
	return err
}

func reserveList(l *list, in []spec.Tensor) (err error) {
	l.length, err = scalarLength(in[1])
	return err
}

func listFromTensor(l *list, in []spec.Tensor) error {
	rows, err := arith.Rows(in[0])
	if err != nil {
		return err
	}
	l.items, l.length = itemsOf(rows, 0, 1), len(rows)
	return l.shape.check(exactly(in[0].Shape()[1:]))
}

func scatterList(l *list, in []spec.Tensor) error {
	indices, rows, err := indexedRows(in[1], in[0])
	if err != nil {
		return err
	}
	if len(in) > 3 && !in[3].Equal(spec.Scalar[int32](unbounded)) {
		if l.length, err = scalarLength(in[3]); err == nil && len(indices) > 0 {
			err = l.checkIndex(slices.Max(indices))
		}
	}
	return cmp.Or(err, l.shape.check(exactly(in[0].Shape()[1:])), l.setRows(indices, rows))
}

func splitIntoList(l *list, in []spec.Tensor) error {
	parts, err := arith.SplitRows(in[0], arith.Indices(in[2]))
	if err = cmp.Or(err, checkVector(in[2])); err != nil {
		return err
	}
	l.items, l.length = itemsOf(parts, 0, 1), len(parts)
	return l.shape.check(anyNumberOf(in[0].Shape()[1:]))
}

// listAttrs holds the attrs of all ops on a list; each reads those that it has.
type listAttrs struct {
	shapeType   spec.DType
	numElements int
	resizes     bool
}

// A listOp gets a copy of the list, and inputs that lack it.
type listOp func(attrs *listAttrs, l list, in, out []spec.Tensor) error

func onList(op listOp) Factory {
	return func(n graph.Node) (Kernel, error) {
		dtype := n.Attr("element_dtype").GetType()
		attrs := &listAttrs{n.Attr("shape_type").GetType(), int(n.Attr("num_elements").GetI()), n.Attr("resize_if_index_out_of_bounds").GetB()}
		return func(_ *Step, in, out []spec.Tensor) error {
			l, err := content[*list](in[0], "a list")
			if err == nil && dtype != 0 {
				err = checkDType("list", l.dtype, dtype)
			}
			if err != nil {
				return err
			}
			return op(attrs, *l, in[1:], out)
		}, nil
	}
}

func listLength(_ *listAttrs, l list, _, out []spec.Tensor) error {
	out[0] = spec.Scalar(int32(l.length))
	return nil
}

func listElementShape(attrs *listAttrs, l list, _, out []spec.Tensor) (err error) {
	if l.shape.ranked {
		out[0], err = arith.IndexVector(attrs.shapeType, l.shape.sizes)
	} else {
		out[0], err = arith.IndexTensor(attrs.shapeType, nil, []int{unknownSize})
	}
	return err
}

func getItem(_ *listAttrs, l list, in, out []spec.Tensor) error {
	index, err := scalarInt(in[0], "index")
	if err == nil {
		out[0], err = l.read(index, in[1], l.items)
	}
	return err
}

func gatherList(_ *listAttrs, l list, in, out []spec.Tensor) (err error) {
	indices := arith.Indices(in[0])
	out[0], err = l.stack(len(indices), func(i int) int { return indices[i] }, in[1])
	return err
}

func stackList(attrs *listAttrs, l list, in, out []spec.Tensor) (err error) {
	if attrs.numElements != unbounded && attrs.numElements != l.length {
		return invalid("the list has %d items, not %d", l.length, attrs.numElements)
	}
	out[0], err = l.stack(l.length, func(i int) int { return i }, in[0])
	return err
}

// concatList gives the joined items, and the number of rows of each.
func concatList(_ *listAttrs, l list, in, out []spec.Tensor) error {
	rowShape, itemRows, err := l.rowShape(in[0])
	if err != nil {
		return err
	}
	if _, err := spec.CountElements([]int{l.length}); err != nil {
		return err
	}
	parts, lengths, givenRows := make([]spec.Tensor, l.length), make([]int, l.length), arith.Indices(in[1])
	for i := range parts {
		switch parts[i] = l.items.get(i); {
		case !parts[i].IsDead():
		case i < len(givenRows):
			parts[i], err = zeros(l.dtype, append([]int{givenRows[i]}, rowShape...))
		case itemRows != unknownSize:
			parts[i], err = zeros(l.dtype, append([]int{itemRows}, rowShape...))
		default:
			err = invalid("item %d is not set, and its number of rows is not known", i)
		}
		if err != nil {
			return err
		}
		if parts[i].IsScalar() {
			return invalid("item %d is a scalar, which has no rows", i)
		}
		lengths[i] = parts[i].Shape()[0]
	}
	out[1], _ = arith.IndexVector(spec.Int64, lengths) // which holds any
	out[0], err = arith.Concat(l.dtype, rowShape, parts)
	return err
}

func pushBack(_ *listAttrs, l list, in, out []spec.Tensor) error {
	if l.capacity >= 0 && l.length >= l.capacity {
		return invalid("the list is full at %d items", l.capacity)
	}
	err := l.set(l.length, in[0])
	out[0] = l.tensor()
	return err
}

func popBack(_ *listAttrs, l list, in, out []spec.Tensor) (err error) {
	if l.length == 0 {
		return invalid("the list is empty")
	}
	out[1], err = l.read(l.length-1, in[0], nil)
	l.length--
	l.items = l.items.with(l.length, spec.Dead)
	out[0] = l.tensor()
	return err
}

func setItem(attrs *listAttrs, l list, in, out []spec.Tensor) error {
	index, err := scalarInt(in[0], "index")
	if err == nil && !attrs.resizes {
		err = l.checkIndex(index)
	}
	if err == nil {
		err = l.set(index, in[1])
	}
	out[0] = l.tensor()
	return err
}

func resizeList(_ *listAttrs, l list, in, out []spec.Tensor) error {
	length, err := scalarLength(in[0])
	if length < l.length {
		l.items = l.items.below(length)
	}
	l.length = length
	out[0] = l.tensor()
	return err
}

func scatterIntoList(_ *listAttrs, l list, in, out []spec.Tensor) error {
	indices, rows, err := indexedRows(in[1], in[0])
	if err = cmp.Or(err, checkVector(in[1])); err == nil {
		err = l.setRows(indices, rows)
	}
	out[0] = l.tensor()
	return err
}
