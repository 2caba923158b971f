// Package function builds, compares, hashes and shows function definitions, and
// has the library and the call frame. Package graph instantiates definitions.
package function

import (
	"bytes"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/tfconform/conform/impl/internal/names"
	"github.com/tfconform/conform/spec/pb"
)

// Equal reports whether a and b define the same function. Every field counts,
// descriptions and unknown fields included. These do not: the order of nodes, of a
// node's control inputs, of declared attrs and of control outputs; how a tensor is
// encoded; and function attrs that hold no value. Floats compare by their bits.
func Equal(a, b *pb.FunctionDef) bool {
	e := encoders.Get().(*encoder)
	defer e.release()
	nodesA, nodesB := a.GetNodeDef(), b.GetNodeDef()
	if len(nodesA) != len(nodesB) || !encodeAlike(e, a, b, appendHeader) {
		return false
	}
	e.index.Reset(len(nodesA))
	defer e.index.Reset(0)
	namesRepeat := false
	for _, node := range nodesA {
		namesRepeat = !e.index.Add(node.GetName()) || namesRepeat
	}
	if namesRepeat {
		return bytes.Equal(appendUnordered(nil, nodesA, e.appendNode), appendUnordered(nil, nodesB, e.appendNode))
	}
	// Pairing is a pass of its own, so that the index stays in the processor's cache.
	e.partners = slices.Grow(e.partners[:0], len(nodesA))[:len(nodesA)]
	clear(e.partners)
	for i, node := range nodesB {
		at, ok := e.index.Find(node.GetName())
		if !ok || e.partners[at] != 0 {
			return false
		}
		e.partners[at] = int32(i + 1)
	}
	for at, partner := range e.partners {
		if x, y := nodesA[at], nodesB[partner-1]; !e.areTwins(x, y) && !encodeAlike(e, x, y, e.appendNode) {
			return false
		}
	}
	return true
}

// Hash returns one value for functions that are Equal. It may change between
// releases, so do not store it.
func Hash(f *pb.FunctionDef) uint64 {
	e := encoders.Get().(*encoder)
	defer e.release()
	e.one = appendHeader(e.one[:0], f)
	sum := xxh3.Hash(e.one)
	for _, node := range f.GetNodeDef() {
		e.one = e.appendNode(e.one[:0], node)
		sum += xxh3.Hash(e.one)
	}
	return sum
}

// An encoder holds the buffers of one call.
type encoder struct {
	one, other []byte
	index      names.Index
	partners   []int32        // by node of one function: its position in the other, plus one
	lastAttrs  [8][]attrEntry // of the last node that had so many
}

type attrEntry = entry[string, *pb.AttrValue]

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// release keeps the memory for another call, but nothing of the messages.
func (e *encoder) release() {
	for i, entries := range e.lastAttrs {
		if len(entries) > 0 {
			clear(entries)
			e.lastAttrs[i] = entries[:0]
		}
	}
	encoders.Put(e)
}

// usualAttrs has the first guess at the names of so many attrs: an elementwise op's, or a constant's.
var usualAttrs = [...][]attrEntry{1: {{key: "T"}}, 2: {{key: "dtype"}, {key: "value"}}}

// sortedAttrs is good until the next call. It first tries the names of an earlier
// node, because looking those up is much quicker than iterating over a map.
func (e *encoder) sortedAttrs(attrs pb.Attrs) []attrEntry {
	last := &e.lastAttrs[len(attrs)%len(e.lastAttrs)]
	if len(*last) == 0 && len(attrs) < len(usualAttrs) {
		*last = append(*last, usualAttrs[len(attrs)]...)
	}
	entries, fits := *last, len(*last) == len(attrs)
	for i := 0; fits && i < len(entries); i++ {
		entries[i].value, fits = attrs[entries[i].key]
	}
	if !fits {
		*last = appendSorted(entries[:0], attrs)
	}
	return *last
}

func encodeAlike[M any](e *encoder, a, b M, encode func([]byte, M) []byte) bool {
	e.one, e.other = encode(e.one[:0], a), encode(e.other[:0], b)
	return bytes.Equal(e.one, e.other)
}

// areTwins spares most pairs of nodes of one name their encoding. True means that they
// would encode alike; false means nothing.
func (e *encoder) areTwins(a, b *pb.NodeDef) bool {
	if a == nil || b == nil || a.Op != b.Op || a.Device != b.Device || !slices.Equal(a.Input, b.Input) || len(a.Attr) != len(b.Attr) {
		return false
	}
	for _, attr := range e.sortedAttrs(a.Attr) {
		if other, ok := b.Attr[attr.key]; !ok || !areSameType(attr.value, other) && !encodeAlike(e, attr.value, other, appendAttr) {
			return false
		}
	}
	return !isAnnotated(a) && !isAnnotated(b) || encodeAlike(e, a, b, appendAnnotations)
}

// areSameType is areTwins for the commonest attrs: a dtype or its placeholder.
func areSameType(a, b *pb.AttrValue) bool {
	if len(a.UnknownFields())+len(b.UnknownFields()) > 0 {
		return false
	}
	if dtype := a.GetType(); dtype != 0 {
		return dtype == b.GetType()
	}
	return a.GetPlaceholder() != "" && a.GetPlaceholder() == b.GetPlaceholder()
}
