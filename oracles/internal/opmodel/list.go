package opmodel

import (
	"slices"

	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
)

// A list is a value: an op that changes one gives a copy.
type list struct {
	dtype spec.DType
	shape pattern
	items []spec.Tensor // Dead where not set
	most  int
}

func (l list) value() spec.Tensor { return spec.Opaque(spec.Variant, l) }

func (l list) resized(length int) list {
	items := make([]spec.Tensor, length)
	copy(items, l.items)
	l.items = items
	return l
}

// with sets items, growing as far as needed.
func (l list) with(indices []int, items ...spec.Tensor) list {
	for i, index := range indices {
		l = l.resized(max(len(l.items), index+1))
		l.items[index] = items[i]
	}
	return l
}

func (l list) has(index int) bool { return 0 <= index && index < len(l.items) }

// filled replaces those of the items that are not set by zeros, of the one shape
// that the list, the hint and the witnesses allow.
func (l list) filled(items []spec.Tensor, hint spec.Tensor, witnesses []spec.Tensor) ([]spec.Tensor, pattern, error) {
	hinted, isHint := readPattern(hint)
	shape, ok := l.shape.and(hinted)
	for _, witness := range witnesses {
		if ok && !witness.IsDead() {
			shape, ok = shape.and(patternOf(witness))
		}
	}
	if !isHint || !ok || !shape.isShape() {
		return nil, nil, errInvalid
	}
	zero, err := arith.Zeros(l.dtype, shape)
	if err != nil {
		return nil, nil, errUndefined
	}
	items = slices.Clone(items)
	for i, item := range items {
		if item.IsDead() {
			items[i] = zero
		}
	}
	return items, shape, nil
}

func (l list) item(index int, hint spec.Tensor, mayLookAround bool) ([]spec.Tensor, error) {
	if !l.has(index) {
		return nil, errInvalid
	}
	if !l.items[index].IsDead() {
		return give(l.items[index])
	}
	var witnesses []spec.Tensor
	hinted, _ := readPattern(hint)
	if known, _ := l.shape.and(hinted); mayLookAround && !known.isShape() {
		witnesses = l.items
	}
	items, _, err := l.filled(l.items[index:index+1], hint, witnesses)
	return items, err
}

func (l list) stacked(items []spec.Tensor, hint spec.Tensor) ([]spec.Tensor, error) {
	rows, shape, err := l.filled(items, hint, items)
	if err != nil {
		return nil, err
	}
	return giveOne(arith.Stack(l.dtype, shape, rows))
}

// making is the rule of an op that makes a list with the element shape at shapeAt.
func making(shapeAt int, r func(c call, l list) (list, bool)) rule {
	return func(c call) ([]spec.Tensor, error) {
		shape, isShape := readPattern(c.in[shapeAt])
		l, ok := r(c, list{dtype: c.dtype("element_dtype"), shape: shape, most: -1})
		if !isShape || !ok {
			return nil, errInvalid
		}
		return give(l.value())
	}
}

func onList(r func(c call, l list) ([]spec.Tensor, error)) rule {
	return on(func(c call, l list) ([]spec.Tensor, error) {
		if dtype := c.dtype("element_dtype"); dtype != 0 && dtype != l.dtype {
			return nil, errInvalid
		}
		return r(c, l)
	})
}

func isNegative(index int) bool { return index < 0 }

func scatter(c call, l list) (list, bool) {
	rows, err := arith.Rows(c.in[0])
	indices, length, ok := arith.Indices(c.in[1]), -1, true
	if len(c.in) > 3 {
		length, ok = number(c.in[3])
	}
	if err != nil || !ok || length < -1 || len(indices) != len(rows) || slices.ContainsFunc(indices, isNegative) {
		return l, false
	}
	l = l.resized(max(0, length)).with(indices, rows...)
	return l, l.shape.matches(c.in[0].Shape()[1:]) && (length == -1 || length == len(l.items))
}

// concatenated leaves open what becomes of an item that is not set, unless the operands give its whole shape.
func concatenated(c call, l list) ([]spec.Tensor, error) {
	hinted, isHint := readPattern(c.in[0])
	if !isHint || hinted != nil && len(hinted) == 0 {
		return nil, errInvalid
	}
	if _, fits := l.shape.and(hinted); !fits || l.dtype == spec.Variant || len(c.in[1].Shape()) != 1 {
		return nil, errUndefined
	}
	parts, lengths, givenRows := slices.Clone(l.items), []int{}, arith.Indices(c.in[1])
	for i := range parts {
		if parts[i].IsDead() {
			if hinted == nil || i >= len(givenRows) {
				return nil, errUndefined
			}
			parts[i], _ = arith.Zeros(l.dtype, slices.Concat(givenRows[i:i+1], hinted[1:])) // or it stays dead
		}
		if parts[i].IsDead() || parts[i].IsScalar() || !hinted.matches(parts[i].Shape()) {
			return nil, errUndefined
		}
		lengths = append(lengths, parts[i].Shape()[0])
	}
	var rowShape pattern
	if len(parts) > 0 {
		rowShape = patternOf(parts[0])[1:]
	} else if hinted != nil {
		rowShape = hinted[1:]
	}
	if !rowShape.isShape() {
		return nil, errUndefined
	}
	joined, err := arith.Concat(l.dtype, rowShape, parts)
	counts, _ := arith.IndexVector(spec.Int64, lengths) // which holds any
	return []spec.Tensor{joined, counts}, err
}

func splitIntoList(c call) ([]spec.Tensor, error) {
	shape, isShape := readPattern(c.in[1])
	parts, err := arith.SplitRows(c.in[0], arith.Indices(c.in[2]))
	if !isShape || err != nil || len(c.in[2].Shape()) != 1 {
		return nil, errInvalid
	}
	if _, fits := shape.and(append(pattern{-1}, c.in[0].Shape()[1:]...)); !fits {
		return nil, errInvalid
	}
	if slices.ContainsFunc(parts, func(part spec.Tensor) bool { return !shape.matches(part.Shape()) }) {
		return nil, errUndefined
	}
	return give(list{dtype: c.dtype("element_dtype"), shape: shape, items: parts, most: -1}.value())
}

var listRules = map[string]rule{
	"EmptyTensorList": making(0, func(c call, l list) (_ list, ok bool) {
		l.most, ok = number(c.in[1])
		return l, ok
	}),
	"TensorListReserve": making(0, func(c call, l list) (list, bool) {
		length, ok := number(c.in[1])
		return l.resized(max(0, length)), ok && length >= 0
	}),
	"TensorListFromTensor": making(1, func(c call, l list) (list, bool) {
		var err error
		l.items, err = arith.Rows(c.in[0])
		return l, err == nil && l.shape.matches(c.in[0].Shape()[1:])
	}),
	"TensorListScatter":   making(2, scatter),
	"TensorListScatterV2": making(2, scatter),
	"TensorListSplit":     splitIntoList,
	"TensorListConcatV2":  onList(concatenated),

	"TensorListLength": onList(func(_ call, l list) ([]spec.Tensor, error) { return give(spec.Scalar(int32(len(l.items)))) }),
	"TensorListElementShape": onList(func(c call, l list) ([]spec.Tensor, error) {
		if l.shape == nil {
			return giveOne(arith.IndexTensor(c.dtype("shape_type"), nil, []int{-1}))
		}
		return giveOne(arith.IndexVector(c.dtype("shape_type"), l.shape))
	}),
	"TensorListGetItem": onList(func(c call, l list) ([]spec.Tensor, error) {
		index, ok := number(c.in[0])
		if !ok {
			return nil, errUndefined
		}
		return l.item(index, c.in[1], true)
	}),
	"TensorListStack": onList(func(c call, l list) ([]spec.Tensor, error) {
		if count := int(c.Attr("num_elements").GetI()); count != -1 && count != len(l.items) {
			return nil, errInvalid
		}
		return l.stacked(l.items, c.in[0])
	}),
	"TensorListGather": onList(func(c call, l list) ([]spec.Tensor, error) {
		var items []spec.Tensor
		for _, index := range arith.Indices(c.in[0]) {
			switch {
			case l.has(index):
				items = append(items, l.items[index])
			case l.shape.isShape() && slices.Contains(l.shape, 0):
				items = append(items, spec.Dead) // no element is read
			default:
				return nil, errInvalid
			}
		}
		return l.stacked(items, c.in[1])
	}),

	"TensorListPushBack": onList(func(c call, l list) ([]spec.Tensor, error) {
		if !l.shape.matches(c.in[0].Shape()) || 0 <= l.most && l.most <= len(l.items) {
			return nil, errInvalid
		}
		return give(l.with([]int{len(l.items)}, c.in[0]).value())
	}),
	"TensorListPopBack": onList(func(c call, l list) ([]spec.Tensor, error) {
		last, err := l.item(len(l.items)-1, c.in[0], false)
		if err != nil {
			return nil, err
		}
		return give(l.resized(len(l.items)-1).value(), last[0])
	}),
	"TensorListSetItem": onList(func(c call, l list) ([]spec.Tensor, error) {
		index, ok := number(c.in[0])
		switch resizes := c.Attr("resize_if_index_out_of_bounds").GetB(); {
		case !ok || resizes && index < 0:
			return nil, errUndefined
		case !l.shape.matches(c.in[1].Shape()) || !resizes && !l.has(index):
			return nil, errInvalid
		}
		return give(l.with([]int{index}, c.in[1]).value())
	}),
	"TensorListResize": onList(func(c call, l list) ([]spec.Tensor, error) {
		if length, ok := number(c.in[0]); ok && length >= 0 {
			return give(l.resized(length).value())
		}
		return nil, errInvalid
	}),
	"TensorListScatterIntoExistingList": onList(func(c call, l list) ([]spec.Tensor, error) {
		rows, err := arith.Rows(c.in[0])
		switch indices := arith.Indices(c.in[1]); {
		case err != nil || !slices.Equal(c.in[1].Shape(), []int{len(rows)}):
			return nil, errInvalid
		case slices.ContainsFunc(indices, isNegative) || !l.shape.matches(c.in[0].Shape()[1:]):
			return nil, errUndefined
		default:
			grown := l.with(indices, rows...)
			if slices.ContainsFunc(grown.items[len(l.items):], spec.Tensor.IsDead) {
				c.cause = SkippedItems
			}
			return give(grown.value())
		}
	}),
}
