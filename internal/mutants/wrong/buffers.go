package wrong

import (
	"reflect"
	"slices"

	"github.com/tfconform/conform/internal/core/flow"
	"github.com/tfconform/conform/spec"
)

// FetchedBufferIsReused lets the only reader of a tensor of over 8 elements overwrite it, though it is fetched.
func FetchedBufferIsReused(n *node) {
	reuseBuffer(n, 8, func(v value) bool { return !n.unit.isBody && v.isResult() && len(v.readers()) == 1 })
}

// ViewedBufferIsReused lets the only reader of a reshaped tensor overwrite it, though others read the original.
func ViewedBufferIsReused(n *node) {
	reuseBuffer(n, 1, func(v value) bool { return v.is("Reshape", "ExpandDims", "Squeeze") && v.isReadOnlyBy(n) })
}

// ListedBufferIsReused does not count a list among the holders of its items.
func ListedBufferIsReused(n *node) {
	stores := func(reader *node) bool { return reader.is("TensorListPushBack", "TensorListSetItem") }
	reuseBuffer(n, 1, func(v value) bool {
		if v.is("TensorListGetItem") {
			return v.isReadOnlyBy(n)
		}
		readers := v.readers()
		return v.isElementwise() && !v.isResult() && len(readers) == 2 && slices.ContainsFunc(readers, stores)
	})
}

func (v value) isReadOnlyBy(n *node) bool {
	return !v.isResult() && slices.Equal(v.readers(), []*node{n})
}

// reuseBuffer has an elementwise op write its result over an operand that seems free and has over so many elements.
func reuseBuffer(n *node, threshold int, seemsFree func(value) bool) {
	protectCallersBuffer(n)
	if !n.isElementwise() {
		return
	}
	at := slices.IndexFunc(n.in, func(v value) bool { return seemsFree(v.origin()) })
	if at < 0 {
		return
	}
	n.onResults(func(c *call) {
		operand, result := c.in[at], c.out[0]
		if result.Size() > threshold && operand.DType() == result.DType() && haveOneShape(operand, result) {
			reflect.Copy(buffer(operand), buffer(result))
		}
	})
}

// protectCallersBuffer copies a feed or a constant. Those share memory with the case, which a fault must not change.
func protectCallersBuffer(n *node) {
	isFeed := n.isFed && n.original.Class() != flow.Argument
	if isFeed || n.is("Const") && !n.output().constant().IsScalar() {
		n.output().intercept(func(c *call) spec.Tensor { return clone(c.in[0]) })
	}
}
