package kernels

import (
	"cmp"
	"math"
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// A list is the immutable content of a TensorList variant.
type list struct {
	dtype    spec.DType
	shape    partialShape
	items    *items
	length   int
	capacity int // bounds pushing alone, unless it is negative
}

const unbounded = -1

func (l list) tensor() spec.Tensor { return spec.Opaque(spec.Variant, &l) }

func (l *list) checkIndex(index int) error {
	if index < 0 || index >= l.length {
		return invalid("a list of %d items has no index %d", l.length, index)
	}
	return nil
}

// set stores an item, and lengthens the list as far as that needs.
func (l *list) set(index int, item spec.Tensor) error {
	if index < 0 || index >= math.MaxInt32 {
		return invalid("a list has no index %d", index)
	}
	l.items, l.length = l.items.with(index, item), max(l.length, index+1)
	return l.shape.check(exactly(item.Shape()))
}

func (l *list) setRows(indices []int, rows []spec.Tensor) error {
	for i, row := range rows {
		if err := l.set(indices[i], row); err != nil {
			return err
		}
	}
	return nil
}

// itemShape completes the list's element shape from a hint and then, if need be,
// from the items that are set among these.
func (l *list) itemShape(hint spec.Tensor, among func(visit func(spec.Tensor) error) error) ([]int, error) {
	shape, err := shapeFromTensor(hint)
	if err != nil {
		return nil, err
	}
	if shape, err = l.shape.merge(shape); err == nil && !shape.isComplete() && among != nil {
		err = among(func(item spec.Tensor) (err error) {
			shape, err = shape.merge(exactly(item.Shape()))
			return err
		})
	}
	if err == nil && !shape.isComplete() {
		err = invalid("the shape of the list's items is not known")
	}
	return shape.sizes, err
}

// rowShape completes the shape of the items' rows from the element shape, a hint and, if need be, the items
// that are set. It also returns the number of rows that these agree on, or unknownSize.
func (l *list) rowShape(hint spec.Tensor) (sizes []int, rows int, err error) {
	shape, err := shapeFromTensor(hint)
	if err != nil {
		return nil, 0, err
	}
	if merged, err := l.shape.merge(shape); err == nil {
		shape = merged
	}
	if shape.ranked && len(shape.sizes) == 0 {
		return nil, 0, invalid("the items are scalars, which have no rows")
	}
	row, rows := partialShape{}, unknownSize
	if shape.ranked {
		row, rows = partialShape{true, shape.sizes[1:]}, shape.sizes[0]
	}
	if !row.isComplete() {
		isUneven := false
		err = l.items.each(func(item spec.Tensor) (err error) {
			if item.IsScalar() {
				return invalid("an item is a scalar, which has no rows")
			}
			isUneven = isUneven || rows != unknownSize && rows != item.Shape()[0]
			if rows = item.Shape()[0]; isUneven {
				rows = unknownSize
			}
			row, err = row.merge(exactly(item.Shape()[1:]))
			return err
		})
	}
	if err == nil && !row.isComplete() {
		err = invalid("the shape of the items' rows is not known")
	}
	return row.sizes, rows, err
}

// read returns an item, or zeros if it is not set. Those take their shape from
// the hint and the witnesses.
func (l *list) read(index int, hint spec.Tensor, witnesses *items) (spec.Tensor, error) {
	if err := l.checkIndex(index); err != nil {
		return spec.Dead, err
	}
	if item := l.items.get(index); !item.IsDead() {
		return item, nil
	}
	shape, err := l.itemShape(hint, witnesses.each)
	if err != nil {
		return spec.Dead, err
	}
	return zeros(l.dtype, shape)
}

// stack joins count items, of which the i-th is at index(i).
func (l *list) stack(count int, index func(i int) int, hint spec.Tensor) (spec.Tensor, error) {
	if _, err := spec.CountElements([]int{count}); err != nil {
		return spec.Dead, err
	}
	rows := make([]spec.Tensor, count)
	// As in GatherV2, indices are not looked at if they select no element.
	selectsNothing := l.shape.isComplete() && slices.Contains(l.shape.sizes, 0)
	for i := 0; i < count && !selectsNothing; i++ {
		if err := l.checkIndex(index(i)); err != nil {
			return spec.Dead, err
		}
		rows[i] = l.items.get(index(i))
	}
	shape, err := l.itemShape(hint, func(visit func(spec.Tensor) error) error { return itemsOf(rows, 0, 1).each(visit) })
	var blank spec.Tensor
	for i := 0; i < count && err == nil; i++ {
		if !rows[i].IsDead() {
			continue
		}
		if blank.IsDead() {
			blank, err = zeros(l.dtype, shape)
		}
		rows[i] = blank
	}
	if err != nil {
		return spec.Dead, err
	}
	return arith.Stack(l.dtype, shape, rows)
}

// ZerosLike implements arith.Addend.
func (l *list) ZerosLike() (spec.Tensor, error) {
	zeroed, err := l.items.combine(l.items, func(item, _ spec.Tensor) (spec.Tensor, error) { return zeroOfItem(item) })
	return list{l.dtype, l.shape, zeroed, l.length, unbounded}.tensor(), err
}

// zeroOfItem is ZerosLike within a variant, where strings have none.
func zeroOfItem(item spec.Tensor) (spec.Tensor, error) {
	if item.DType() == spec.String {
		return spec.Dead, invalid("a string within a variant has no zero")
	}
	return arith.ZerosLike(item)
}

// Add implements arith.Addend.
func (l *list) Add(term any) (spec.Tensor, error) {
	other, ok := term.(*list)
	if !ok {
		return spec.Dead, spec.Errorf(spec.Internal, "only a list can be added to a list")
	}
	if l.length != other.length {
		return spec.Dead, invalid("lists of %d and %d items cannot be added", l.length, other.length)
	}
	shape, shapeErr := l.shape.merge(other.shape)
	if err := cmp.Or(checkDType("list", l.dtype, other.dtype), shapeErr); err != nil {
		return spec.Dead, err
	}
	sums, err := l.items.combine(other.items, arith.Add)
	return list{l.dtype, shape, sums, l.length, unbounded}.tensor(), err
}
