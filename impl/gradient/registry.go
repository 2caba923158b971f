// Package gradient differentiates ops and functions.
//
// The gradient of each op is written once, as a rule over the op's inputs, its
// outputs and the gradients of those. Three things are made from the rules: the
// registry's functions, which recompute the outputs; the backward functions of a
// tape, with the table of what they leave unread; and the bodies of SymbolicGradient.
package gradient

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A Creator returns the gradient function of an op that has these attrs. The
// function takes the op's inputs and a gradient for each output, and returns a
// gradient for each input. It is instantiated with the same attrs.
type Creator func(attrs pb.Attrs) (*pb.FunctionDef, error)

// A Registry maps ops to their creators. Its zero value has the built-in ones. It
// is safe for concurrent use.
type Registry struct {
	added sync.Map // op to Creator
}

// Default is the registry that SymbolicGradient uses.
var Default Registry

// Register gives an op its creator or, if that is nil, declares that it has no
// gradient. An op that is already registered gives AlreadyExists.
func (r *Registry) Register(op string, create Creator) error {
	if _, taken := rules[op]; !taken {
		if _, taken = r.added.LoadOrStore(op, create); !taken {
			return nil
		}
	}
	return spec.Errorf(spec.AlreadyExists, "op %s is already in the gradient registry", op)
}

// Lookup returns an op's creator, or nil if it has no gradient. An op that is not
// registered gives NotFound.
func (r *Registry) Lookup(op string) (Creator, error) {
	if differentiate, isBuiltIn := rules[op]; isBuiltIn {
		if differentiate == nil {
			return nil, nil
		}
		return func(attrs pb.Attrs) (*pb.FunctionDef, error) {
			return recomputing(&pb.NameAttrList{Name: op, Attr: attrs})
		}, nil
	}
	if create, isAdded := r.added.Load(op); isAdded {
		return create.(Creator), nil
	}
	return nil, spec.Errorf(spec.NotFound, "no gradient is registered for op %s", op)
}

// Ops returns the ops that are registered from the start, sorted.
func Ops() []string { return slices.Sorted(maps.Keys(rules)) }

// A rule adds the nodes that compute the gradient of each input of n. It may
// leave out, or give none for, those that are zero.
type rule func(b *builder, n forward) []tensor

// rules has nil for the ops without a gradient.
var rules = func() map[string]rule {
	constant := map[string]rule{`Const StopGradient ZerosLike OnesLike Shape ShapeN Size Rank Range
		Floor Ceil Round FloorDiv TruncateDiv ArgMax ArgMin
		Less LessEqual Greater GreaterEqual Equal NotEqual IsNan IsInf IsFinite LogicalAnd LogicalOr LogicalNot All Any ToBool
		BroadcastArgs BroadcastGradientArgs ConcatOffset InvertPermutation OneHot Where
		NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5`: nil}
	byOp := map[string]rule{}
	tables := []map[string]rule{constant, unaryRules, binaryRules, reductionRules, layoutRules, layerRules, scatterRules}
	for _, table := range tables {
		for ops, differentiate := range table {
			for op := range strings.FieldsSeq(ops) {
				byOp[op] = differentiate
			}
		}
	}
	return byOp
}()

// recomputing returns the registry's form of an op's rule.
func recomputing(op *pb.NameAttrList) (*pb.FunctionDef, error) {
	b, n, err := applyRule(op)
	if err != nil {
		return nil, err
	}
	for i, input := range n.in {
		b.result(b.orZeros(n.gradient(i), input))
	}
	if len(b.readAmong(n.out)) > 0 {
		node := &pb.NodeDef{Name: forwardName, Op: op.Name, Input: names(n.in), Attr: n.attrs}
		b.def.NodeDef = slices.Insert(b.def.NodeDef, 0, node)
	}
	b.declare(slices.Concat(n.in, n.dy)...)
	return b.def, nil
}
