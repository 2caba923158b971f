package program

import (
	"maps"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/tfconform/conform/internal/core/slab"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A desk is what the renderers of one program share.
type desk struct {
	library *pb.FunctionDefLibrary
	names   strings.Builder // end to end
	attrs   []attrSet

	// Scratch space, of which nothing ends up in the graph.
	tensors slab.Slab[tensor]
	dtypes  slab.Slab[spec.DType]
}

var desks = sync.Pool{New: func() any { return new(desk) }}

func newDesk() *desk {
	d := desks.Get().(*desk)
	d.library = &pb.FunctionDefLibrary{}
	d.names.Grow(512)
	return d
}

func (d *desk) release() {
	clear(d.attrs)
	d.library, d.attrs = nil, d.attrs[:0]
	d.names.Reset()
	d.tensors.Reset()
	d.dtypes.Reset()
	desks.Put(d)
}

func (d *desk) join(first, second []tensor) []tensor {
	return append(append(d.tensors.Take(len(first) + len(second))[:0], first...), second...)
}

// name concatenates its parts.
func (d *desk) name(parts ...string) string {
	start := d.names.Len()
	for _, part := range parts {
		d.names.WriteString(part)
	}
	return d.names.String()[start:]
}

// nodeName gives "switchn_3" for the _SwitchN at position 3.
func (d *desk) nodeName(op string, position int) string {
	start := d.names.Len()
	for _, letter := range strings.TrimPrefix(op, "_") {
		d.names.WriteByte(byte(unicode.ToLower(letter)))
	}
	d.name("_", strconv.Itoa(position))
	return d.names.String()[start:]
}

type namedAttr struct {
	value *pb.AttrValue
	name  string
}

type attrSet struct {
	key   [2]namedAttr
	attrs pb.Attrs
}

// attrsOf returns the given attrs together with the implied ones.
func (d *desk) attrsOf(implied []namedAttr, given pb.Attrs) pb.Attrs {
	if len(implied) == 1 && len(given) == 0 {
		return d.sharedAttrs([2]namedAttr{implied[0]})
	}
	attrs := newAttrs(implied)
	maps.Copy(attrs, given)
	return attrs
}

// sharedAttrs gives one map to the nodes that have these attrs, since a map costs more
// than all the rest of a node.
func (d *desk) sharedAttrs(key [2]namedAttr) pb.Attrs {
	for i := range d.attrs {
		if set := &d.attrs[i]; set.key[0].value == key[0].value && set.key == key {
			return set.attrs
		}
	}
	attrs := newAttrs(key[:])
	d.attrs = append(d.attrs, attrSet{key, attrs})
	return attrs
}

func newAttrs(list []namedAttr) pb.Attrs {
	attrs := pb.Attrs{}
	for _, attr := range list {
		if attr.value != nil {
			attrs[attr.name] = attr.value
		}
	}
	return attrs
}
