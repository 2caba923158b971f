// Package function builds, compares, hashes and shows function definitions, and
// has the library and the call frame. Package graph instantiates definitions.
package function

import (
	"bytes"
	"math/bits"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/tfconform/conform/spec/pb"
)

// Equal reports whether a and b define the same function. Every field counts,
// descriptions and unknown fields included. These do not: the order of nodes, of a
// node's control inputs, of declared attrs and of control outputs; how a tensor is
// encoded; and function attrs that hold no value. Floats compare by their bits.
func Equal(a, b *pb.FunctionDef) bool {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	nodesA, nodesB := a.GetNodeDef(), b.GetNodeDef()
	e.all, e.one = appendHeader(e.all[:0], a), appendHeader(e.one[:0], b)
	if len(nodesA) != len(nodesB) || !bytes.Equal(e.all, e.one) {
		return false
	}
	// Nodes are matched by content, so a repeated name needs no special care.
	size := 2 << bits.Len(uint(len(nodesA)))
	e.table = slices.Grow(e.table[:0], size)[:size]
	clear(e.table)
	for _, node := range nodesA {
		start := len(e.all)
		e.all = e.appendNode(e.all, node)
		found := e.find(e.all[start:])
		found.start, found.end = start, len(e.all)
		found.unmatched++
	}
	for _, node := range nodesB {
		e.one = e.appendNode(e.one[:0], node)
		found := e.find(e.one)
		if found.unmatched--; found.unmatched < 0 {
			return false
		}
	}
	return true
}

// Hash returns one value for functions that are Equal. It may change between
// releases, so do not store it.
func Hash(f *pb.FunctionDef) uint64 {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.one = appendHeader(e.one[:0], f)
	sum := xxh3.Hash(e.one)
	for _, node := range f.GetNodeDef() {
		e.one = e.appendNode(e.one[:0], node)
		sum += xxh3.Hash(e.one)
	}
	return sum
}

// An encoder holds what is worth keeping from one node, and one call, to the next.
type encoder struct {
	one, all []byte
	table    []nodeEntry // of the nodes in all; a built-in map takes twice as long
	// attrNames has the sorted names of the last node with so many attrs. Looking
	// those up is much quicker than iterating over a map.
	attrNames [6][]string
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

type nodeEntry struct {
	start, end int
	hash       uint32
	unmatched  int32
}

// find returns the entry of an encoded node, which is empty if it is new.
func (e *encoder) find(node []byte) *nodeEntry {
	hash := uint32(xxh3.Hash(node))
	for at := int(hash); ; at++ {
		entry := &e.table[at&(len(e.table)-1)]
		if entry.end == 0 || entry.hash == hash && bytes.Equal(e.all[entry.start:entry.end], node) {
			entry.hash = hash
			return entry
		}
	}
}
