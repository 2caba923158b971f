package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A shape is a kind of graph.
type shape struct {
	name  string
	grow  part
	sizes []int
	// growth, if it is set, says that the graph is lowered beforehand, and about how
	// many times larger that makes it.
	growth int
}

// At 100,000 nodes some shapes would take TensorFlow minutes, or pass limits.Functions.
var (
	allSizes   = []int{10, 1000, 100_000}
	smallSizes = allSizes[:2]

	randomShape    = shape{name: "random", grow: random, sizes: allSizes}
	mixedShape     = shape{name: "mixed", grow: mixed, sizes: allSizes}
	diamondsShape  = shape{name: "diamonds", grow: diamonds, sizes: allSizes}
	arithmeticRows = []shape{
		randomShape,
		{name: "chain", grow: chain, sizes: allSizes},
		{name: "wide", grow: wide, sizes: allSizes},
		{name: "shuffled", grow: shuffled, sizes: allSizes},
		{name: "controls", grow: controls, sizes: allSizes},
		{name: "scoped", grow: scoped, sizes: allSizes},
		{name: "attrs", grow: attrs, sizes: allSizes},
	}
	functionRows = append(slices.Clip(arithmeticRows), mixedShape)
	calleeRows   = []shape{
		{name: "functions", grow: functions, sizes: smallSizes},
		{name: "nested", grow: nested, sizes: smallSizes},
		{name: "loops", grow: loops, sizes: smallSizes},
	}
	graphRows = slices.Concat(functionRows, calleeRows)
)

// A row is one operation on one shape.
type row struct {
	op string
	shape
}

func (r row) String() string { return r.op + "-" + r.name }

func rowsOf(op string, shapes ...shape) (rows []row) {
	for _, s := range shapes {
		rows = append(rows, row{op, s})
	}
	return rows
}

// operationRows make the geometric mean. Their sizes count nodes.
var operationRows = slices.Concat(
	rowsOf("hash", functionRows...),
	rowsOf("equal", functionRows...),
	rowsOf("instantiate", functionRows...),
	rowsOf("import", graphRows...),
	rowsOf("lower", mixedShape), rowsOf("lower", calleeRows...),
	rowsOf("deadness", diamondsShape,
		shape{name: "deep-diamonds", grow: deepDiamonds, sizes: smallSizes},
		shape{name: "mixed-lowered", grow: mixed, sizes: allSizes, growth: 2},
		shape{name: "nested-lowered", grow: nested, sizes: smallSizes, growth: 4},
		shape{name: "loops-lowered", grow: loops, sizes: allSizes, growth: 6}),
	rowsOf("oneshot", graphRows...),
	rowsOf("call", graphRows...),
)

// The sizes of otherRows count iterations, or the rows and columns of a matrix.
var otherRows = rowsOf("call",
	shape{name: "while", grow: count, sizes: []int{100_000}},
	shape{name: "while-lowered", grow: count, sizes: []int{100_000}, growth: 1},
	shape{name: "matmul", grow: onMatrices("MatMul"), sizes: []int{1000}},
	shape{name: "add", grow: onMatrices("AddV2"), sizes: []int{1000}},
)

var memoryRows = []row{{"import", randomShape}, {"lower", mixedShape}, {"deadness", diamondsShape}}

// graph returns the input of the row at one size. Its result is the node out.
func (r row) graph(ctx context.Context, size int, seed uint64) (*pb.GraphDef, error) {
	b := &builder{
		Rand: rand.New(rand.NewPCG(seed, 0)), library: &pb.FunctionDefLibrary{},
		size: max(2, size/max(1, r.growth)), float: pb.TypeAttr(spec.Float32),
	}
	x := b.scalar()
	if r.op == "hash" || r.op == "equal" || r.op == "instantiate" {
		r.defineF(b)
		b.apply("f", x)
	} else {
		b.apply("Identity", r.grow(b, x))
	}
	b.last().Name = "out"
	g := &pb.GraphDef{Node: b.nodes, Library: b.library, Versions: &pb.VersionDef{Producer: 27}}
	if r.growth == 0 {
		return g, nil
	}
	g, err := lowering.Lower(ctx, g, spec.LowerOptions{})
	if err != nil {
		return nil, fmt.Errorf("%v: %w", r, err)
	}
	g.Library = nil
	return g, nil
}

// defineF grows the shape in a function f that has a type attr.
func (s shape) defineF(b *builder) {
	f := &builder{Rand: b.Rand, library: b.library, size: b.size, inFunction: true, float: pb.PlaceholderAttr("T")}
	result := s.grow(f, "x")
	b.library.Function = append(b.library.Function, &pb.FunctionDef{
		Signature: &pb.OpDef{
			Name: "f", Attr: []*pb.OpDef_AttrDef{{Name: "T", Type: "type"}},
			InputArg: []*pb.OpDef_ArgDef{{Name: "x", TypeAttr: "T"}}, OutputArg: []*pb.OpDef_ArgDef{{Name: "r", TypeAttr: "T"}},
		},
		NodeDef: f.nodes, Ret: map[string]string{"r": result},
	})
}
