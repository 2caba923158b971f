// Package names numbers the nodes of a graph. It takes a third of the time and the
// memory of a built-in map, whose look-ups would be most of an import.
package names

import (
	"hash/maphash"
	"math/bits"
	"slices"
)

var seed = maphash.MakeSeed()

// An Index is a list of names that also finds a name's position. Call Reset first.
type Index struct {
	names []string
	// slots is an open hash table, at most half full. The bits of a slot that its mask
	// covers hold a position plus one, and the others are those of the name's hash.
	slots []uint32
}

// Reset empties the index, and makes room for so many names.
func (x *Index) Reset(room int) {
	clear(x.names)
	x.names = slices.Grow(x.names[:0], room)
	x.resetSlots(room)
}

func (x *Index) resetSlots(room int) {
	if size := 2 << bits.Len(uint(room)); size > cap(x.slots) {
		x.slots = make([]uint32, size)
	} else {
		x.slots = x.slots[:size]
		clear(x.slots)
	}
}

// Name returns the name at a position.
func (x *Index) Name(position int32) string { return x.names[position] }

// Add appends a name, and reports whether it is the first of its kind.
func (x *Index) Add(name string) (isNew bool) {
	if 2*len(x.names) >= len(x.slots) {
		x.grow()
	}
	x.names = append(x.names, name)
	slot, tag := x.probe(name)
	if isNew = *slot == 0; isNew {
		*slot = tag | uint32(len(x.names))
	}
	return isNew
}

func (x *Index) grow() {
	all := x.names
	x.names = all[:0]
	x.resetSlots(len(all))
	for _, name := range all {
		x.Add(name)
	}
}

// Find returns the first position of a name.
func (x *Index) Find(name string) (position int32, ok bool) {
	slot, tag := x.probe(name)
	return int32(*slot^tag) - 1, *slot != 0
}

// probe returns the slot that holds name, or else the empty one that would.
func (x *Index) probe(name string) (slot *uint32, tag uint32) {
	hash, mask := uint32(maphash.String(seed, name)), uint32(len(x.slots)-1)
	tag = hash &^ mask
	for at := hash; ; at++ {
		slot = &x.slots[at&mask]
		if *slot == 0 || *slot&^mask == tag && x.names[*slot&mask-1] == name {
			return slot, tag
		}
	}
}
