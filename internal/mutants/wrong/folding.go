package wrong

import (
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// AddingZerosKeepsShape folds x + 0 to x if their ranks agree, though the zeros may stretch an axis of x.
func AddingZerosKeepsShape(n *node) {
	if !n.is("Add", "AddV2", "Sub") {
		return
	}
	zeros, x, ok := n.withConstant()
	if !ok || !isAll(n.in[zeros].constant(), 0) || n.is("Sub") && zeros == 0 {
		return
	}
	n.onResults(func(c *call) {
		if rank(c.in[x]) == rank(c.in[zeros]) {
			c.out[0] = c.in[x]
		}
	})
}

// UnitFactorKeepsRank folds x * 1 to x and x * -1 to -x if that keeps the size, though the factor may add axes.
func UnitFactorKeepsRank(n *node) {
	if !n.is("Mul") {
		return
	}
	factor, x, _ := n.withConstant()
	if units := n.in[factor].constant(); !isAll(units, 1) && !isAll(units, -1) {
		return
	}
	n.onResults(func(c *call) {
		if c.out[0].Size() == c.in[x].Size() {
			c.out[0] = refit(c.out[0], c.in[x].Shape())
		}
	})
}

// scaling matches the product of a value and several constant factors.
func (n *node) scaling() (x, factors value, ok bool) {
	if !n.is("Mul") {
		return x, factors, false
	}
	constant, other, ok := n.withConstant()
	return n.operand(other), n.in[constant], ok && n.in[constant].constant().Size() > 1
}

// ScaleFoldsIntoWeights turns (x W) * c into x (W * c), even if W is transposed or c scales the rows.
func ScaleFoldsIntoWeights(n *node) {
	product, factors, ok := n.scaling()
	if ok && product.is("MatMul") && product.in[1].isConstant() {
		weights := n.unit.addLike(n, product.in[1], factors)
		n.forward(n.unit.addLike(product.node, product.in[0], weights.output()).output())
	}
}

// ScaleCrossesConvolution turns conv(x * c) into conv(x) * c, which is right only for a single factor.
func ScaleCrossesConvolution(n *node) {
	if !n.is("Conv2D", "DepthwiseConv2dNative") || !n.in[1].isConstant() {
		return
	}
	if x, factors, ok := n.operand(0).scaling(); ok {
		unscaled := n.unit.addLike(n, x, n.in[1])
		n.forward(n.unit.addLike(n.operand(0).node, unscaled.output(), factors).output())
	}
}

// ArgMaxSkipsSteps looks through an op that never decreases, though its flat parts make ties.
func ArgMaxSkipsSteps(n *node) {
	if n.is("ArgMax", "ArgMin") && n.operand(0).is("Floor", "Ceil", "Round", "Sign", "Relu", "Relu6") {
		n.rewire(0, n.operand(0).in[0])
	}
}

var bits = map[spec.DType]int{
	spec.Int8: 8, spec.Int16: 16, spec.Int32: 32, spec.Int64: 64,
	spec.Uint8: 8, spec.Uint16: 16, spec.Uint32: 32, spec.Uint64: 64,
	spec.Float32: 32, spec.Float64: 64,
}

// CastsMergeByWidth drops the first of two casts if it loses no bits, though it may lose a fraction or a sign.
func CastsMergeByWidth(n *node) {
	if !n.is("Cast") || !n.operand(0).is("Cast") {
		return
	}
	if x := n.operand(0).in[0]; bits[n.in[0].dtype()] >= bits[x.dtype()] {
		n.rewire(0, x)
		n.setAttr("SrcT", pb.TypeAttr(x.dtype()))
	}
}

// TransposesComposeBackwards merges two constant permutations in the wrong order.
func TransposesComposeBackwards(n *node) {
	if !n.is("Transpose") || !n.in[1].isConstant() {
		return
	}
	if inner := n.operand(0); inner.is("Transpose") && inner.in[1].isConstant() {
		first := n.unit.addLike(n, inner.in[0], n.in[1])
		n.forward(n.unit.addLike(inner.node, first.output(), inner.in[1]).output())
	}
}

// WholeSliceIsDropped removes a constant slice that keeps the shape, though it may run backwards.
func WholeSliceIsDropped(n *node) {
	if !n.is("StridedSlice") || !n.in[1].isConstant() || !n.in[2].isConstant() || !n.in[3].isConstant() {
		return
	}
	n.onResults(func(c *call) {
		if haveOneShape(c.in[0], c.out[0]) {
			c.out[0] = c.in[0]
		}
	})
}

// PadsShareOuterFill merges two pads, and fills both margins as the outer one does.
func PadsShareOuterFill(n *node) {
	if n.is("Pad", "PadV2") && n.operand(0).is("Pad", "PadV2", "MirrorPad") {
		operands := append([]value{n.operand(0).in[0], n.operand(0).in[1]}, n.in[2:]...)
		n.rewire(0, n.unit.addLike(n, operands...).output())
	}
}
