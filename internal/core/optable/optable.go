// Package optable has one row for each stateless op. The generators, the bounds on
// rounding, the models, the titles and the list of harmless ops all read it.
package optable

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Row says what is true of an op. To have one, an op must be harmless.
type Row struct {
	Name     string
	Family   Family
	DTypes   []spec.DType // those for which TensorFlow has a CPU kernel
	Domain   Domain
	Rounding Rounding
	Is       Traits
	// Kin is the same for ops that are easily mistaken for one another.
	Kin string
}

// A Family says how the shapes of operands and result go together.
type Family int

// The families.
const (
	Peculiar      Family = iota // in a way of the op's own
	Unary                       // element by element
	Broadcasting                // two operands, element by element
	Paired                      // the same, but both have one shape
	Rowwise                     // along the last axis of the first operand
	Reduction                   // along some axes
	MatrixProduct               // of two matrices, or batches of them

	// The rest go together in a way of the op's own.

	Moving   // it only copies elements, or fills in zeros
	Ranking  // it copies elements that it chooses by their order
	Linear   // it gives weighted sums of elements
	Bilinear // it gives sums of products of two operands' elements
)

// A Domain holds the values on which an op is checked. It includes all narrower ones.
type Domain int

// The domains, the widest first.
const (
	AnyValue Domain = iota
	Modest          // fractions with every digit in use, but nothing that overflows in some orders only
	Tame            // NaN, the infinities and negative zero
	Small           // small integers, or quarters
)

// A Rounding says where the error of an op's floats comes from. docs/ops.md has the bounds.
type Rounding int

// The ways to round.
const (
	Exact      Rounding = iota
	Multiplied          // every bit is fixed, and the error goes by the size of the result
	Added               // every bit is fixed, and the error goes by the size of the operands
	Truncated           // a quotient, made whole
	Regrouped           // a few products and quotients, in any order
	Factors             // any number of factors, in any order
	Terms               // any number of terms, in any order

	// The rest are approximate.

	Average      // terms, over their number
	Quotient     // which may be a product with a reciprocal
	Function     // from a library
	Wave         // a function of an angle
	Exponential  // a function that magnifies the error of its exponent
	Power        // the exponential of a product with a logarithm
	Normalised   // exponentials, over their sum
	NearOne      // exponentials or logarithms that are added to a number near one, or taken from it
	Standardised // a deviation from a mean, over the root of a variance
)

// IsApproximate reports whether right implementations may miss even a result that a float holds exactly.
func (r Rounding) IsApproximate() bool { return r >= Average }

// FunctionEpsilons is the relative error, in units of spec.Epsilon, that a Function may have.
const FunctionEpsilons = 4

// Traits are the facts that hold of some ops only.
type Traits int

// The traits.
const (
	Flat            Traits = 1 << iota // it takes floats, yet has no gradient
	NeedsPositive                      // its gradient needs positive operands
	SmoothAtZero                       // its gradient is checked at zero, where many an op has a kink or a pole
	SureOfNonFinite                    // its answer on NaN and infinities is beyond doubt, even within a program
	MultiOutput                        // it need not have exactly one output
)

// Has reports whether the op has a trait.
func (r Row) Has(trait Traits) bool { return r.Is&trait != 0 }

// HasGradient reports whether the op can be differentiated.
func (r Row) HasGradient() bool { return slices.Contains(r.DTypes, spec.Float32) && !r.Has(Flat) }

// MayBendAtZero reports whether the op may have a kink or a pole where an operand is zero.
func (r Row) MayBendAtZero() bool {
	return slices.Contains([]Family{Unary, Broadcasting, Paired, Reduction}, r.Family) && !r.Has(SmoothAtZero)
}

var byName = func() map[string]Row {
	index := make(map[string]Row, len(Rows))
	for _, row := range Rows {
		index[row.Name] = row
	}
	return index
}()

// Of returns the row of an op, or the zero Row if it has none.
func Of(op string) Row { return byName[op] }

// Similar lists the other ops of op's family that can take its place in a node, as
// they have the same arguments and attrs. They need not take the same dtypes.
func Similar(op string) (similar []string) {
	own := Of(op)
	for _, row := range Rows {
		if own.Name != "" && row.Name != op && row.Family == own.Family && haveOneSignature(op, row.Name) {
			similar = append(similar, row.Name)
		}
	}
	return similar
}

func haveOneSignature(op, other string) bool {
	sameArg := func(a, b *pb.OpDef_ArgDef) bool {
		return a.Type == b.Type && a.TypeAttr == b.TypeAttr && a.NumberAttr == b.NumberAttr
	}
	sameAttr := func(a, b *pb.OpDef_AttrDef) bool { return a.Name == b.Name }
	a, b := ops.Lookup(op).Def, ops.Lookup(other).Def
	return slices.EqualFunc(a.InputArg, b.InputArg, sameArg) && slices.EqualFunc(a.OutputArg, b.OutputArg, sameArg) &&
		slices.EqualFunc(a.Attr, b.Attr, sameAttr)
}
