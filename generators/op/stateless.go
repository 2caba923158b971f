package op

import (
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/generators/internal/dice"
	"github.com/tfconform/conform/generators/internal/lists"
	"github.com/tfconform/conform/generators/internal/literal"
	"github.com/tfconform/conform/generators/internal/steering"
	"github.com/tfconform/conform/spec"
)

// An operationRow says how to draw calls of some stateless ops.
type operationRow struct {
	ops    string       // separated by spaces
	dtypes []spec.DType // those for which TensorFlow has a CPU kernel
	edges  int
	inputs func(*drawer) []Input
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
	{"Neg Abs Sign", signedDTypes, literal.AllEdges, (*drawer).one},
	{"Square Relu", numberDTypes, literal.AllEdges, (*drawer).one},
	{"Round", wideDTypes, literal.AllEdges, (*drawer).one},
	{"Exp Log Log1p Sqrt Rsqrt Reciprocal Sin Cos Tanh Sigmoid Floor Ceil IsNan IsInf IsFinite", floatDTypes, literal.AllEdges, (*drawer).one},
	{"Softmax", floatDTypes, literal.TameEdges, (*drawer).one},
	{"LogicalNot", boolDTypes, 0, (*drawer).one},
	{"OnesLike", plainDTypes, literal.AllEdges, (*drawer).one},
	{"ZerosLike ToBool Rank", elementDTypes, literal.AllEdges, (*drawer).one},
	{"Cast", plainDTypes, literal.AllEdges, (*drawer).cast},

	{"Add", slices.Concat(signedDTypes, []spec.DType{spec.Uint8, spec.String}), literal.AllEdges, (*drawer).two},
	{"AddV2 Sub Mul Div FloorDiv FloorMod TruncateDiv Maximum Minimum Less LessEqual Greater GreaterEqual", numberDTypes, literal.AllEdges, (*drawer).two},
	{"Mod TruncateMod SquaredDifference", wideDTypes, literal.AllEdges, (*drawer).two},
	{"Pow", signedDTypes, literal.AllEdges, (*drawer).two},
	{"RealDiv DivNoNan MulNoNan", floatDTypes, literal.AllEdges, (*drawer).two},
	{"LogicalAnd LogicalOr", boolDTypes, 0, (*drawer).two},
	{"Equal NotEqual", elementDTypes, literal.AllEdges, (*drawer).equal},
	{"TanhGrad SigmoidGrad SqrtGrad RsqrtGrad ReciprocalGrad", floatDTypes, literal.TameEdges, (*drawer).pair},
	{"ReluGrad", numberDTypes, literal.AllEdges, (*drawer).pair},
	{"AddN", numberDTypes, literal.SumEdges, (*drawer).terms},
	{"BiasAdd", numberDTypes, literal.AllEdges, (*drawer).biasAdd},
	{"BiasAddGrad", numberDTypes, literal.SumEdges, (*drawer).biasAddGrad},

	{"Sum Prod Mean", numberDTypes, literal.SumEdges, (*drawer).reduce},
	{"Max Min", numberDTypes, literal.AllEdges, (*drawer).reduce},
	{"All Any", boolDTypes, 0, (*drawer).reduce},
	{"ArgMax", plainDTypes, literal.TameEdges, (*drawer).argMax},
	{"ArgMin", plainDTypes, literal.TameEdges, (*drawer).argExtreme},
	{"UnsortedSegmentSum", numberDTypes, literal.SumEdges, (*drawer).segmentSum},
	{"MatMul", wideDTypes, literal.SumEdges, (*drawer).matMul},
	{"BatchMatMul", wideDTypes, literal.SumEdges, (*drawer).batchMatMul},
	{"BatchMatMulV2", slices.Concat(wideDTypes, []spec.DType{spec.Int16}), literal.SumEdges, (*drawer).broadcastMatMul},
	{"Range", wideDTypes, 0, (*drawer).rangeBounds},

	{"Shape Size", elementDTypes, 0, (*drawer).measure},
	{"ShapeN", elementDTypes, 0, (*drawer).measureSeveral},
	{"BroadcastArgs BroadcastGradientArgs", indexDTypes, 0, (*drawer).twoShapes},
	{"InvertPermutation", indexDTypes, 0, (*drawer).invertPermutation},
	{"ConcatOffset", indexDTypes, 0, (*drawer).concatOffset},

	{"Reshape", elementDTypes, literal.AllEdges, (*drawer).reshape},
	{"ExpandDims", elementDTypes, literal.AllEdges, (*drawer).expandDims},
	{"Squeeze", elementDTypes, literal.AllEdges, (*drawer).squeeze},
	{"Fill", elementDTypes, literal.AllEdges, (*drawer).fill},
	{"Tile", lists.Without(elementDTypes, slices.Index(elementDTypes, spec.Uint16)), literal.AllEdges, (*drawer).tile},
	{"BroadcastTo", elementDTypes, literal.AllEdges, (*drawer).broadcastTo},
	{"Transpose", elementDTypes, literal.AllEdges, (*drawer).transpose},
	{"ReverseV2", elementDTypes, literal.AllEdges, (*drawer).reverse},
	{"Pad", elementDTypes, literal.AllEdges, (*drawer).pad},
	{"ConcatV2", elementDTypes, literal.AllEdges, (*drawer).concat},
	{"Split", elementDTypes, literal.AllEdges, (*drawer).split},
	{"Pack", elementDTypes, literal.AllEdges, (*drawer).pack},
	{"Unpack", elementDTypes, literal.AllEdges, (*drawer).unpack},
	{"Slice", elementDTypes, literal.AllEdges, (*drawer).slice},
	{"StridedSlice", elementDTypes, literal.AllEdges, (*drawer).anyStridedSlice},
	{"StridedSliceGrad", elementDTypes, literal.AllEdges, (*drawer).stridedSliceGrad},
	{"GatherV2", elementDTypes, literal.AllEdges, (*drawer).gather},
	{"DynamicStitch", elementDTypes, literal.AllEdges, (*drawer).stitch},
	{"Select", elementDTypes, literal.AllEdges, (*drawer).selectRows},
	{"SelectV2", elementDTypes, literal.AllEdges, (*drawer).selectElements},
}

// Stateless generates scripts of one stateless call, which may be invalid.
func Stateless(settings steering.Settings) *rapid.Generator[Script] {
	all := oneOpEach(operationRows)
	taken := slices.DeleteFunc(slices.Clone(all), func(row operationRow) bool {
		return !settings.Subject.TakesOps(row.ops) || !slices.ContainsFunc(row.dtypes, settings.Subject.TakesDType)
	})
	if len(taken) == 0 {
		taken = all // which the subject then declines
	}
	return rapid.Custom(func(t *rapid.T) (s Script) {
		const attempts = 50 // at an op whose other operands and results suit as well
		for range attempts {
			d := &drawer{Dice: dice.New(t), subject: settings.Subject}
			row := dice.Pick(d.Dice, taken...)
			d.dtype, d.index, d.edges = d.dtypeAmong(row.dtypes...), d.dtypeAmong(indexDTypes...), row.edges
			c := d.call(row.ops, row.inputs(d)...)
			if d.OneIn(5) {
				c = d.spoiled(c)
			}
			feeding := dice.Pick(d.Dice,
				feedNone, feedAll, feedAll, feedData, feedData, feedData, feedFirst, feedOthers)
			if s = (Script{Calls: []Call{c}, About: c.Op, MayFail: true, feeding: feeding}); c.suits(d.subject) {
				break
			}
		}
		return s
	})
}

func oneOpEach(rows []operationRow) (split []operationRow) {
	for _, row := range rows {
		for _, row.ops = range strings.Fields(row.ops) {
			split = append(split, row)
		}
	}
	return split
}
