package main

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// The shapes are parts that fill a builder's room, so that every node leads to the result.

// random is scalar arithmetic whose operands come from near and far.
func random(b *builder, x string) string { return randomWith(b, x, (*builder).unary) }

// randomWith uses special for one node in nine.
func randomWith(b *builder, x string, special part) string {
	tensors := []string{x}
	for b.room() > 0 {
		switch roll := b.IntN(9); {
		case roll == 0 || len(tensors) == 1:
			x = special(b, x)
		case roll == 1:
			x = b.binary(x, b.scalar())
		case roll < 4:
			x = b.unary(x)
		default:
			reach := min(len(tensors), pick(b, 4, 64, 4096))
			x = b.binary(x, tensors[len(tensors)-1-b.IntN(reach)])
		}
		tensors = append(tensors, x)
	}
	return x
}

func chain(b *builder, x string) string {
	for b.room() > 0 {
		x = b.unary(x)
	}
	return x
}

// wide fans out to as many as 1,000 nodes, and back in to one.
func wide(b *builder, x string) string {
	for b.room() > 1 {
		terms := make([]string, min(1000, b.room()-1))
		for i := range terms {
			terms[i] = b.unary(x)
		}
		x = b.counted("AddN", terms...)
	}
	return x
}

// shuffled is random, with the nodes in no order.
func shuffled(b *builder, x string) string {
	x = random(b, x)
	b.Shuffle(len(b.nodes), func(i, j int) { b.nodes[i], b.nodes[j] = b.nodes[j], b.nodes[i] })
	return x
}

// controls is random, with up to four control inputs a node.
func controls(b *builder, x string) string {
	x = random(b, x)
	for i, n := range b.nodes[1:] {
		for range 4 {
			if control := "^" + b.nodes[i-b.IntN(min(i+1, 64))].Name; !slices.Contains(n.Input, control) {
				n.Input = append(n.Input, control)
			}
		}
	}
	return x
}

// scoped is random, with the names and devices that an exported model has.
func scoped(b *builder, x string) string {
	b.isScoped = true
	return random(b, x)
}

// attrs computes on small matrices, by nodes that carry shapes, strings and flags.
func attrs(b *builder, x string) string {
	const side = 8
	for x = b.binary(x, b.matrix(side)); b.room() > 0; {
		switch b.IntN(4) {
		case 0:
			x = b.add("MatMul", pb.Attrs{"T": b.float, "transpose_a": pb.BoolAttr(false), "transpose_b": pb.BoolAttr(b.IntN(2) == 0)}, x, b.matrix(side))
		case 1:
			x = b.add("Reshape", pb.Attrs{"T": b.float, "Tshape": pb.TypeAttr(spec.Int32)}, x, b.constant(spec.Vector[int32](side, side)))
		case 2:
			x = b.apply("Minimum", x, b.scalar())
		default:
			x = b.binary(x, b.unary(x))
		}
		b.last().Attr["_output_shapes"] = pb.ListAttr(&pb.AttrValue_ListValue{Shape: []*pb.TensorShapeProto{pb.NewShape(side, side)}})
		b.last().Attr["_user_specified_name"] = pb.StringAttr("layer_" + b.last().Name)
	}
	return x
}

// mixed is random, with conditionals, loops and calls over a few functions.
func mixed(b *builder, x string) string {
	f, g := b.function((*builder).unary), b.function((*builder).unary)
	loop := b.defineLoop(2, 1, (*builder).unary)
	b.inCallees = 0 // or there would be no room among ten nodes
	turn := 0
	return randomWith(b, x, func(b *builder, x string) string {
		switch turn++; turn % 3 {
		case 1:
			return b.branch(f, g, x)
		case 2:
			return b.loop(loop, x)[0]
		}
		return b.call(f, x)
	})
}

// functions calls each of many small functions once.
func functions(b *builder, x string) string {
	for b.room() > 0 {
		x = b.call(b.function(func(f *builder, x string) string {
			f.size = min(12, b.room())
			return random(f, x)
		}), x)
	}
	return x
}

// nested has calls, conditionals and loops within one another, up to 24 deep.
func nested(b *builder, x string) string {
	for b.room() > 0 {
		x = nest(min(24, 1+b.room()/5))(b, x)
	}
	return x
}

func nest(depth int) part {
	if depth == 0 {
		return (*builder).unary
	}
	return func(b *builder, x string) string {
		switch inner := nest(depth - 1); depth % 3 {
		case 0:
			return b.loop(b.defineLoop(1, 1, inner), x)[0]
		case 1:
			return b.branch(b.function(inner), b.function(nest(0)), x)
		default:
			return b.call(b.function(inner), x)
		}
	}
}

// loops has loops of up to 100 variables, one after another.
func loops(b *builder, x string) string {
	for b.room() > 0 {
		x = b.counted("AddN", b.loop(b.defineLoop(3, max(1, min(100, b.room()-7)), (*builder).unary), x)...)
	}
	return x
}

func (b *builder) predicate() string {
	return b.add("Placeholder", pb.Attrs{"dtype": pb.TypeAttr(spec.Bool)})
}

// diamonds has Switch and Merge up to three deep, over at most 64 predicates.
func diamonds(b *builder, x string) string {
	predicates := make([]string, max(1, min(64, b.size/20)))
	for i := range predicates {
		predicates[i] = b.predicate()
	}
	var diamond func(x string, depth int) string
	diamond = func(x string, depth int) string {
		b.apply("Switch", x, pick(b, predicates...))
		sides := []string{b.output(0), b.output(1)}
		for i, side := range sides {
			if sides[i] = b.unary(side); depth > 1 && b.room() > 20 && b.IntN(5) < 2 {
				sides[i] = b.binary(diamond(sides[i], depth-1), side)
			}
		}
		return b.counted("Merge", sides...)
	}
	for b.room() > 0 {
		x = b.binary(diamond(x, 3), x)
	}
	return x
}

// deepDiamonds nests Switch and Merge up to 1,000 deep, each on its own predicate.
func deepDiamonds(b *builder, x string) string {
	for b.room() > 3 {
		others := make([]string, min(1000, b.room()/4))
		for i := range others {
			b.apply("Switch", x, b.predicate())
			side := b.IntN(2)
			x = b.output(side)
			others[i] = b.unary(b.output(1 - side))
		}
		for _, other := range slices.Backward(others) {
			x = b.counted("Merge", x, other)
		}
	}
	return x
}

// count is a loop of as many iterations as the builder's size.
func count(b *builder, x string) string {
	return b.loop(b.defineLoop(int32(b.size), 1, func(_ *builder, x string) string { return x }), x)[0]
}

// onMatrices applies op to two square matrices whose side is the builder's size.
func onMatrices(op string) part {
	return func(b *builder, _ string) string { return b.apply(op, b.matrix(b.size), b.matrix(b.size)) }
}
