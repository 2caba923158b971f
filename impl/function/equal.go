// Package function builds, compares, hashes and shows function definitions, and
// has the library and the call frame. Package graph instantiates definitions.
package function

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/tfconform/conform/spec/pb"
)

// Equal reports whether a and b define the same function. Every field counts,
// descriptions and unknown fields included. These do not:
// the order of nodes, of a node's control
// inputs, of declared attrs and of control outputs; how a tensor is encoded; and
// function attrs that hold no value. Floats compare by their bits.
func Equal(a, b *pb.FunctionDef) bool {
	nodesA, nodesB := a.GetNodeDef(), b.GetNodeDef()
	if len(nodesA) != len(nodesB) || !bytes.Equal(appendHeader(nil, a), appendHeader(nil, b)) {
		return false
	}
	// Nodes are matched by content, so a repeated name needs no special care.
	var encoded []byte
	ends := make([]int, len(nodesA)+1)
	for i, node := range nodesA {
		encoded = appendNode(encoded, node)
		ends[i+1] = len(encoded)
	}
	all, unmatched := string(encoded), make([]int, len(nodesA))
	slotOf := make(map[string]int, len(nodesA))
	for i := range nodesA {
		key := all[ends[i]:ends[i+1]]
		slot, seen := slotOf[key]
		if !seen {
			slot, slotOf[key] = i, i
		}
		unmatched[slot]++
	}
	for _, node := range nodesB {
		encoded = appendNode(encoded[:0], node)
		slot, found := slotOf[string(encoded)]
		if !found || unmatched[slot] == 0 {
			return false
		}
		unmatched[slot]--
	}
	return true
}

// Hash returns one value for functions that are Equal. It may change between
// releases, so do not store it.
func Hash(f *pb.FunctionDef) uint64 {
	encoded := appendHeader(make([]byte, 0, 256), f)
	sum := xxh3.Hash(encoded)
	for _, node := range f.GetNodeDef() {
		encoded = appendNode(encoded[:0], node)
		sum += xxh3.Hash(encoded)
	}
	return sum
}
