package wrong

// HighRankBroadcastTiles repeats the whole second operand from rank 4 on, which suits only its leading axes.
func HighRankBroadcastTiles(n *node) {
	if !n.broadcasts() {
		return
	}
	n.onResults(func(c *call) {
		if rank(c.out[0]) < 4 {
			return
		}
		if tiled := c.ask(n.op, c.in[0], refit(c.in[1], c.out[0].Shape())); !tiled.IsDead() {
			c.out[0] = tiled
		}
	})
}

// NinthOperandWraps keeps the operands of a variadic op in a ring of 8.
func NinthOperandWraps(n *node) {
	const ring = 8
	count := int(n.attrs["N"].GetI())
	if !n.is("AddN", "Pack", "ConcatV2") || count <= ring {
		return
	}
	n.onOperands(func(c *call) {
		for i := ring; i < count; i++ {
			c.in[i] = c.in[i%ring]
		}
	})
}

// LongSumLosesTail adds over 256 elements in blocks of 16, and leaves out those that fill no block.
func LongSumLosesTail(n *node) {
	if !n.is("Sum", "Mean") {
		return
	}
	n.onOperands(func(c *call) {
		if size := c.in[0].Size(); size > 256 {
			c.in[0] = clone(c.in[0])
			buffer(c.in[0]).Slice(size-size%16, size).Clear()
		}
	})
}

// ShardsStartOver splits a broadcast into shards of 4,096 elements, each of which reads from the beginning.
func ShardsStartOver(n *node) {
	const shard = 4096
	if !n.broadcasts() {
		return
	}
	n.onResults(func(c *call) {
		if c.out[0].Size() > shard && !haveOneShape(c.in[0], c.in[1]) {
			c.out[0] = refitPart(c.out[0], 0, shard, c.out[0].Shape())
		}
	})
}
