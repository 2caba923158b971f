package generators

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/spec"
)

// An operationRow says how to draw calls of some stateless ops.
type operationRow struct {
	ops    string       // separated by spaces
	dtypes []spec.DType // those for which TensorFlow has a CPU kernel
	edges  int
	inputs func(*opDrawer) []Input
}

var (
	floatDTypes   = []spec.DType{spec.Float32, spec.Float64}
	indexDTypes   = []spec.DType{spec.Int32, spec.Int64}
	wideDTypes    = slices.Concat(floatDTypes, indexDTypes)
	signedDTypes  = slices.Concat(wideDTypes, []spec.DType{spec.Int8, spec.Int16})
	numberDTypes  = slices.Concat(signedDTypes, []spec.DType{spec.Uint8, spec.Uint16, spec.Uint32, spec.Uint64})
	boolDTypes    = []spec.DType{spec.Bool}
	plainDTypes   = slices.Concat(numberDTypes, boolDTypes)
	elementDTypes = slices.Concat(plainDTypes, []spec.DType{spec.String})
)

var operationRows = []operationRow{
	{"Neg Abs Sign", signedDTypes, allEdges, (*opDrawer).one},
	{"Square Relu", numberDTypes, allEdges, (*opDrawer).one},
	{"Round", wideDTypes, allEdges, (*opDrawer).one},
	{"Exp Log Log1p Sqrt Rsqrt Reciprocal Sin Cos Tanh Sigmoid Floor Ceil IsNan IsInf IsFinite", floatDTypes, allEdges, (*opDrawer).one},
	{"Softmax", floatDTypes, tameEdges, (*opDrawer).one},
	{"LogicalNot", boolDTypes, 0, (*opDrawer).one},
	{"OnesLike", plainDTypes, allEdges, (*opDrawer).one},
	{"ZerosLike ToBool Rank", elementDTypes, allEdges, (*opDrawer).one},
	{"Cast", plainDTypes, allEdges, (*opDrawer).cast},

	{"Add", slices.Concat(signedDTypes, []spec.DType{spec.Uint8, spec.String}), allEdges, (*opDrawer).two},
	{"AddV2 Sub Mul Div FloorDiv FloorMod TruncateDiv Maximum Minimum Less LessEqual Greater GreaterEqual", numberDTypes, allEdges, (*opDrawer).two},
	{"Mod TruncateMod SquaredDifference", wideDTypes, allEdges, (*opDrawer).two},
	{"Pow", signedDTypes, allEdges, (*opDrawer).two},
	{"RealDiv DivNoNan MulNoNan", floatDTypes, allEdges, (*opDrawer).two},
	{"LogicalAnd LogicalOr", boolDTypes, 0, (*opDrawer).two},
	{"Equal NotEqual", elementDTypes, allEdges, (*opDrawer).equal},
	{"TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad", floatDTypes, tameEdges, (*opDrawer).pair},
	{"ReluGrad", numberDTypes, allEdges, (*opDrawer).pair},
	{"AddN", numberDTypes, sumEdges, (*opDrawer).terms},
	{"BiasAdd", numberDTypes, allEdges, (*opDrawer).biasAdd},
	{"BiasAddGrad", numberDTypes, sumEdges, (*opDrawer).biasAddGrad},

	{"Sum Prod Mean", numberDTypes, sumEdges, (*opDrawer).reduce},
	{"Max Min", numberDTypes, allEdges, (*opDrawer).reduce},
	{"All Any", boolDTypes, 0, (*opDrawer).reduce},
	{"ArgMax", plainDTypes, tameEdges, (*opDrawer).argMax},
	{"ArgMin", plainDTypes, tameEdges, (*opDrawer).argExtreme},
	{"UnsortedSegmentSum", numberDTypes, sumEdges, (*opDrawer).segmentSum},
	{"MatMul", wideDTypes, sumEdges, (*opDrawer).matMul},
	{"BatchMatMul", wideDTypes, sumEdges, (*opDrawer).batchMatMul},
	{"BatchMatMulV2", slices.Concat(wideDTypes, []spec.DType{spec.Int16}), sumEdges, (*opDrawer).broadcastMatMul},
	{"Range", wideDTypes, 0, (*opDrawer).rangeBounds},

	{"Shape Size", elementDTypes, 0, (*opDrawer).measure},
	{"ShapeN", elementDTypes, 0, (*opDrawer).measureSeveral},
	{"BroadcastArgs BroadcastGradientArgs", indexDTypes, 0, (*opDrawer).twoShapes},
	{"InvertPermutation", indexDTypes, 0, (*opDrawer).invertPermutation},
	{"ConcatOffset", indexDTypes, 0, (*opDrawer).concatOffset},

	{"Reshape", elementDTypes, allEdges, (*opDrawer).reshape},
	{"ExpandDims", elementDTypes, allEdges, (*opDrawer).expandDims},
	{"Squeeze", elementDTypes, allEdges, (*opDrawer).squeeze},
	{"Fill", elementDTypes, allEdges, (*opDrawer).fill},
	{"Tile", without(elementDTypes, slices.Index(elementDTypes, spec.Uint16)), allEdges, (*opDrawer).tile},
	{"BroadcastTo", elementDTypes, allEdges, (*opDrawer).broadcastTo},
	{"Transpose", elementDTypes, allEdges, (*opDrawer).transpose},
	{"ReverseV2", elementDTypes, allEdges, (*opDrawer).reverse},
	{"Pad", elementDTypes, allEdges, (*opDrawer).pad},
	{"ConcatV2", elementDTypes, allEdges, (*opDrawer).concat},
	{"Split", elementDTypes, allEdges, (*opDrawer).split},
	{"Pack", elementDTypes, allEdges, (*opDrawer).pack},
	{"Unpack", elementDTypes, allEdges, (*opDrawer).unpack},
	{"Slice", elementDTypes, allEdges, (*opDrawer).slice},
	{"StridedSlice", elementDTypes, allEdges, (*opDrawer).anyStridedSlice},
	{"StridedSliceGrad", elementDTypes, allEdges, (*opDrawer).stridedSliceGrad},
	{"GatherV2", elementDTypes, allEdges, (*opDrawer).gather},
	{"DynamicStitch", elementDTypes, allEdges, (*opDrawer).stitch},
	{"Select", elementDTypes, allEdges, (*opDrawer).selectRows},
	{"SelectV2", elementDTypes, allEdges, (*opDrawer).selectElements},
}

// Operations generates scripts of one stateless call, which may be invalid.
func Operations(settings Settings) *rapid.Generator[OpScript] {
	all := oneOpEach(operationRows)
	taken := slices.DeleteFunc(slices.Clone(all), func(row operationRow) bool {
		return !settings.Subject.TakesOps(row.ops) || !slices.ContainsFunc(row.dtypes, settings.Subject.TakesDType)
	})
	if len(taken) == 0 {
		taken = all // which the subject then declines
	}
	return rapid.Custom(func(t *rapid.T) (s OpScript) {
		const attempts = 50 // at an op whose other operands and results suit as well
		for range attempts {
			d := &opDrawer{dice: dice{t}, subject: settings.Subject}
			row := pick(d.dice, taken...)
			d.dtype, d.index, d.edges = d.dtypeAmong(row.dtypes...), d.dtypeAmong(indexDTypes...), row.edges
			c := d.call(row.ops, row.inputs(d)...)
			if d.oneIn(5) {
				c = d.spoiled(c)
			}
			feeding := pick(d.dice, feedNone, feedAll, feedAll, feedData, feedData, feedData, feedFirst, feedOthers)
			if s = (OpScript{Calls: []OpCall{c}, About: c.Op, MayFail: true, feeding: feeding}); c.suits(d.subject) {
				break
			}
		}
		return s
	})
}
