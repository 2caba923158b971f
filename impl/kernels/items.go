package kernels

import (
	"cmp"

	"github.com/tfconform/conform/spec"
)

const fanOut = 8

// An items is an immutable map from positions to tensors, Dead where none is set.
// Nil is empty. A change copies one path of a tree and shares the rest, so a loop
// that fills a list is not quadratic, whoever else holds its earlier versions.
//
// Position 0 is at the root, and position i in child (i-1)%fanOut, at (i-1)/fanOut.
type items struct {
	item     spec.Tensor
	children [fanOut]*items
}

func (t *items) get(i int) spec.Tensor {
	for ; t != nil; t, i = t.children[(i-1)%fanOut], (i-1)/fanOut {
		if i == 0 {
			return t.item
		}
	}
	return spec.Dead
}

func (t *items) with(i int, item spec.Tensor) *items {
	changed := new(items)
	if t != nil {
		*changed = *t
	}
	if i == 0 {
		changed.item = item
	} else {
		child := &changed.children[(i-1)%fanOut]
		*child = (*child).with((i-1)/fanOut, item)
	}
	return changed
}

// itemsOf holds every stride-th element of list, from first on.
func itemsOf(list []spec.Tensor, first, stride int) *items {
	if first >= len(list) {
		return nil
	}
	t := &items{item: list[first]}
	for i := range t.children {
		t.children[i] = itemsOf(list, first+(i+1)*stride, stride*fanOut)
	}
	return t
}

// below returns the items at positions under length.
func (t *items) below(length int) *items {
	if t == nil || length <= 0 {
		return nil
	}
	kept := &items{item: t.item}
	for i, child := range t.children {
		kept.children[i] = child.below((length - 1 - i + fanOut - 1) / fanOut)
	}
	return kept
}

// combine applies f where both have an item, and elsewhere takes whichever has one.
func (t *items) combine(other *items, f func(a, b spec.Tensor) (spec.Tensor, error)) (_ *items, err error) {
	if t == nil || other == nil {
		return cmp.Or(t, other), nil
	}
	both := &items{item: cmp.Or(t.item, other.item)}
	if !t.item.IsDead() && !other.item.IsDead() {
		both.item, err = f(t.item, other.item)
	}
	for i := 0; i < fanOut && err == nil; i++ {
		both.children[i], err = t.children[i].combine(other.children[i], f)
	}
	return both, err
}

// each calls visit on the items that are set, in no useful order, until it fails.
func (t *items) each(visit func(spec.Tensor) error) (err error) {
	if t == nil {
		return nil
	}
	if !t.item.IsDead() {
		err = visit(t.item)
	}
	for i := 0; i < fanOut && err == nil; i++ {
		err = t.children[i].each(visit)
	}
	return err
}
